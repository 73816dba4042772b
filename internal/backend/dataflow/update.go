package dataflow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
)

func (b *jobBackend) GetUpdateProgress(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (backend.UpdateProgress, error) {
	return retryAccessErrors(ctx, func() (backend.UpdateProgress, error) { return b.readUpdateProgress(ctx, ref, launch) })
}

func (b *jobBackend) readUpdateProgress(ctx context.Context, ref job.Ref, launch job.PendingLaunch) (backend.UpdateProgress, error) {
	progress := backend.UpdateProgress{State: job.Unknown}
	ref.ID = launch.JobID
	newJob, err := b.getJob(ctx, ref)
	if err != nil {
		return progress, err
	}
	if newJob != nil {
		progress.State = getState(newJob)
		b.session.Logf(ctx, "update job %s is %s", launch.JobID, progress.State.Describe())
		if progress.State.IsStarting() {
			return progress, nil
		}
	}
	if launch.Parallel {
		progress.Failed = newJob == nil || progress.State == job.Failed || progress.State == job.Cancelled
		progress.Succeeded = !progress.Failed
		return progress, nil
	}
	// The old job is read last, so that it shows a replacement that preceded the new job's state.
	ref.ID = launch.ReplacedJobID
	oldJob, err := b.getJob(ctx, ref)
	if err != nil {
		return progress, backend.Mark(err, backend.ErrAboutPreviousJob)
	}
	oldJob = cmp.Or(oldJob, &api.Job{})
	state, isActive := progress.State, newJob != nil && !progress.State.IsTerminal()
	switch {
	case oldJob.ReplacedByJobId == launch.JobID, state == job.Updated, state == job.Drained,
		isActive && !state.IsStopping() && getState(oldJob) != job.Running:
		progress.Succeeded = true
	case isActive:
	case getState(oldJob) == job.Updated && oldJob.ReplacedByJobId == "":
		return progress, newMissingReplacementError(oldJob.Id)
	default:
		progress.Failed = true
	}
	return progress, nil
}

// IsIncompatible matches the message text, since the compatibility check has no error code.
func (*jobBackend) IsIncompatible(messages []string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, "not compatible with") })
}
