package dataflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
)

var errBlankName = errors.New(`the job's name is blank. Set a name, such as "orders"`)

func (d *Driver) listJobsByName(ctx context.Context, ref job.Ref) ([]*api.Job, error) {
	return d.client.ListJobs(ctx, gcp.Location(ref.Location), gcp.AllJobs, ref.Name)
}

// FindJobByName returns the active job named ref.Name, or else the last one launched.
func (d *Driver) FindJobByName(ctx context.Context, ref job.Ref) (job.Status, error) {
	if ref.Name = strings.TrimSpace(ref.Name); ref.Name == "" {
		return job.Status{}, errBlankName // jobs.list would return every job
	}
	jobsWithSameName, err := d.listJobsByName(ctx, ref)
	if err != nil {
		return job.Status{}, classifyError(err)
	}
	if len(jobsWithSameName) == 0 {
		return job.Status{}, fmt.Errorf("no job is named %q in project %s, region %s", ref.Name, ref.Location.Project, ref.Location.Region)
	}
	listed := slices.MaxFunc(jobsWithSameName, compareByStateAndAge)
	ref.ID = listed.Id
	return convertStatus(ref, listed), nil
}

// compareByStateAndAge orders terminated jobs before starting ones, those before running ones, and
// then by age. During an update two jobs are active, and the running one is the pipeline.
func compareByStateAndAge(a, b *api.Job) int {
	getRank := func(listed *api.Job) int {
		switch state := getState(listed); {
		case state.IsTerminal():
			return 0
		case state.IsStarting():
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(getRank(a), getRank(b)), compareByAge(a, b))
}

// compareByAge orders jobs from the oldest to the newest.
func compareByAge(a, b *api.Job) int {
	return cmp.Or(compareTimestamps(a.CreateTime, b.CreateTime), cmp.Compare(a.Id, b.Id))
}

// compareTimestamps compares as text. Without the "Z", timestamps with any number of decimals sort correctly.
func compareTimestamps(a, b string) int {
	return cmp.Compare(strings.TrimSuffix(a, "Z"), strings.TrimSuffix(b, "Z"))
}
