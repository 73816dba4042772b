package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
)

// StateFilter selects jobs by one state, or by whether they have terminated.
type StateFilter struct {
	apiFilter gcp.Filter
	// state is empty if apiFilter alone applies.
	state job.State
}

// StateFilterHelp describes the input of ParseStateFilter.
const StateFilterHelp = "`active`, `terminated`, `all`, or one state such as `running` or `JOB_STATE_FAILED`"

// ParseStateFilter parses a filter in any letter case. Its error completes "state ...".
func ParseStateFilter(text string) (StateFilter, error) {
	name := cmp.Or(strings.ToUpper(strings.TrimSpace(text)), string(gcp.AllJobs))
	if apiFilter := gcp.Filter(name); apiFilter == gcp.ActiveJobs || apiFilter == gcp.EndedJobs || apiFilter == gcp.AllJobs {
		return StateFilter{apiFilter: apiFilter}, nil
	}
	state := job.State("JOB_STATE_" + strings.TrimPrefix(name, "JOB_STATE_"))
	switch {
	case !slices.Contains(job.States, state):
		return StateFilter{}, fmt.Errorf("must be %s, but is %q", StateFilterHelp, text)
	case state == job.NotStarted || state == job.CleaningUp:
		return StateFilter{gcp.AllJobs, state}, nil // the API's documents disagree on whether these are terminal
	case state.IsTerminal():
		return StateFilter{gcp.EndedJobs, state}, nil
	}
	return StateFilter{gcp.ActiveJobs, state}, nil
}

// Query selects jobs in one location.
type Query struct {
	Location job.Location
	// State is the input of ParseStateFilter.
	State string
	// Name is empty for jobs of any name.
	Name string
}

// Summary is what the data sources show of a job.
type Summary struct {
	job.Status
	CreateTime, SDKVersion, ConsoleURL string
	// Labels and ReplacedByJobID are set only by GetJobSummary.
	Labels          map[string]string
	ReplacedByJobID string
}

// ListJobSummaries returns the jobs that match query, newest first.
func (d *Driver) ListJobSummaries(ctx context.Context, query Query) ([]Summary, error) {
	jobs, err := d.listJobs(ctx, query)
	summaries := make([]Summary, len(jobs))
	for i, listed := range jobs {
		summaries[i] = d.convertSummary(query.Location, listed)
	}
	return summaries, err
}

// GetJobSummary reads the job with ref.ID or, if that is empty, the one that FindJobByName returns.
func (d *Driver) GetJobSummary(ctx context.Context, ref job.Ref) (Summary, error) {
	if ref.ID == "" {
		status, err := d.FindJobByName(ctx, ref)
		if err != nil {
			return Summary{}, err
		}
		ref = status.Ref
	}
	response, err := d.client.GetJob(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil {
		return Summary{}, omitServiceText(err)
	}
	summary := d.convertSummary(ref.Location, response)
	summary.Labels, summary.ReplacedByJobID = FilterUserLabels(response.Labels), response.ReplacedByJobId
	return summary, nil
}

func (d *Driver) convertSummary(location job.Location, response *api.Job) Summary {
	ref := job.Ref{ID: response.Id, Name: response.Name, Location: location}
	summary := Summary{Status: convertStatus(ref, response), CreateTime: response.CreateTime, ConsoleURL: d.FormatConsoleURL(ref)}
	if response.JobMetadata != nil && response.JobMetadata.SdkVersion != nil {
		summary.SDKVersion = response.JobMetadata.SdkVersion.Version
	}
	return summary
}

func (d *Driver) listJobs(ctx context.Context, query Query) ([]*api.Job, error) {
	filter, err := ParseStateFilter(query.State)
	if err != nil {
		return nil, fmt.Errorf("the state %w", err)
	}
	name := strings.TrimSpace(query.Name)
	if name == "" && query.Name != "" {
		return nil, errBlankName
	}
	jobs, err := d.client.ListJobs(ctx, gcp.Location(query.Location), filter.apiFilter, name)
	jobs = slices.DeleteFunc(jobs, func(listed *api.Job) bool { return filter.state != "" && getState(listed) != filter.state })
	slices.SortFunc(jobs, func(a, b *api.Job) int { return compareByAge(b, a) })
	return jobs, err
}
