package flink

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// Flink's statistics do not distinguish a stop from a drain, after which the state is incomplete. The
// provider therefore writes each savepoint to a subdirectory that names the mode and the job.
const (
	stoppedPrefix = "/stopped-"
	drainedPrefix = "/drained-"
)

var drainedPathPattern = regexp.MustCompile(drainedPrefix + `[0-9a-f]{32}/`)

// describeTerminatedJob returns the status of a job that is terminal, with the state that it left.
func (b *jobBackend) describeTerminatedJob(ctx context.Context, ref job.Ref) (job.Status, error) {
	var details rest.Job
	err := b.session.Poller.Until(ctx, func() (_ bool, err error) {
		details, err = b.GetJob(ctx, ref.ID)
		return details.State.IsTerminal(), err
	})
	if err != nil {
		return job.Status{}, err
	}
	var checkpoints rest.Checkpoints
	config := rest.CheckpointConfig{}
	if details.Type == rest.TypeStreaming && len(details.Vertices) > 0 {
		if checkpoints, err = b.readFinalCheckpoints(ctx, details); err == nil {
			config, err = b.GetCheckpointConfig(ctx, ref.ID)
		}
	}
	status := convertTerminatedJob(details, checkpoints, config)
	status.Ref = ref
	return status, err
}

// readFinalCheckpoints first waits until statistics from before the job's end have left Flink's cache, which is
// separate from that of the details. They would name a deleted checkpoint, or lack the savepoint of the stop.
func (b *jobBackend) readFinalCheckpoints(ctx context.Context, details rest.Job) (rest.Checkpoints, error) {
	settings, err := b.readConfig(ctx)
	if err == nil {
		err = wait.Sleep(ctx, settings.getStatisticsCacheTimeout()-details.GetTimeSinceEnd())
	}
	if err != nil {
		return rest.Checkpoints{}, err
	}
	return b.GetCheckpoints(ctx, details.ID)
}

func convertTerminatedJob(details rest.Job, checkpoints rest.Checkpoints, config rest.CheckpointConfig) job.Status {
	status := job.Status{
		State: map[rest.JobState]job.State{rest.StateFinished: job.Done, rest.StateFailed: job.Failed,
			rest.StateCanceled: job.Cancelled}[details.State],
		SavedState: &job.RestorePoint{},
	}
	if len(details.Vertices) == 0 {
		return status // it failed to initialize
	}
	if status.Type = convertType(details.Type); status.Type == job.Batch {
		status.SavedState = nil
		return status
	}
	savepoint, completed, restored := checkpoints.Latest.Savepoint, checkpoints.Latest.Completed, checkpoints.Latest.Restored
	switch saved := status.SavedState; {
	case savepoint.IsStopSavepoint() && (completed == nil || completed.ID < savepoint.ID):
		if status.State == job.Done {
			status.State = job.Cancelled
		}
		switch {
		case strings.Contains(savepoint.Path, drainedPrefix+details.ID+"/"):
			status.State, saved.ID = job.Drained, savepoint.Path
		case strings.Contains(savepoint.Path, stoppedPrefix+details.ID+"/"):
			saved.ID = savepoint.Path
		default:
			saved.LossReason = fmt.Sprintf("The job was stopped outside Terraform with savepoint %s. Flink does not report whether it was drained, "+
				"and the savepoint of a drain must not be restored.", savepoint.Path)
		}
	case status.State == job.Done:
		status.SavedState = nil
	case completed != nil && (completed.Discarded || strings.HasPrefix(completed.Path, "<")):
		saved.LossReason = "The job's last checkpoint was not retained."
	case completed != nil:
		saved.ID = completed.Path
	case !config.IsPeriodic():
		saved.LossReason = "The job took no checkpoints."
	case restored != nil:
		saved.ID = restored.Path
	}
	return status
}
