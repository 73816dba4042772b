package dataflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (b *jobBackend) FindLaunchedJob(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (job.PendingLaunch, error) {
	jobsWithSameName, err := b.findJobByToken(ctx, ref, &launch)
	for _, listed := range jobsWithSameName {
		if err == nil && launch.JobID == "" && getState(listed) == job.Queued && !slices.Contains(launch.ExcludedJobIDs, listed.Id) {
			err = newUndecidedError(listed)
		}
	}
	return launch, classifyError(err)
}

func newUndecidedError(response *api.Job) error {
	err := fmt.Errorf("job %s has the same name and is still %s", response.Id, getState(response).Describe())
	return backend.Mark(err, backend.ErrUndecided)
}

// findJobByToken sets launch.JobID if a job named ref.Name has launch.Token, and returns the jobs of
// that name. A list omits labels, so each job that is not in launch.ExcludedJobIDs is read.
func (b *jobBackend) findJobByToken(ctx context.Context, ref job.Ref, launch *job.PendingLaunch) ([]*api.Job, error) {
	jobsWithSameName, err := b.listJobsByName(ctx, ref)
	slices.SortFunc(jobsWithSameName, compareByAge) // an update of the launch's job can copy its token
	for _, listed := range jobsWithSameName {
		if slices.Contains(launch.ExcludedJobIDs, listed.Id) {
			continue
		}
		response, err := b.client.GetJob(ctx, gcp.Location(ref.Location), listed.Id)
		if gcp.IsNotFound(err) {
			return nil, fmt.Errorf("job %s is listed but not found: %w", listed.Id, gcp.ErrIncomplete)
		}
		if err != nil {
			return nil, err
		}
		if response.Labels[options.LaunchLabel] == launch.Token {
			launch.JobID = response.Id
			break
		}
		if !getState(response).IsStarting() || response.Labels[options.LaunchLabel] != "" {
			launch.ExcludedJobIDs = append(slices.Clip(launch.ExcludedJobIDs), listed.Id)
		}
	}
	return jobsWithSameName, err
}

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
