package dataflow

import (
	"context"
	"fmt"
	"slices"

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
	return backend.Mark(fmt.Errorf("job %s has the same name and is still %s", response.Id, getState(response).Describe()), backend.ErrUndecided)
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
