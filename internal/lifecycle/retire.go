package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// refreshRetiringJobs reads the resource's other jobs, and removes those that have terminated.
func (op *operation) refreshRetiringJobs(ctx context.Context) error {
	var active []job.RetiringJob
	for _, retiring := range op.record.Private.RetiringJobs {
		status, err := op.backend.GetJobStatus(ctx, op.record.FromRetiringJob(retiring).Ref(), backend.ReadOptions{})
		if err != nil {
			return backend.Mark(err, backend.ErrAboutPreviousJob)
		}
		op.replacedJobIDs = append(op.replacedJobIDs, status.ReplacedJobIDs...)
		if status.ID != retiring.ID {
			op.record.FollowPreviousJob(retiring.ID, status)
		}
		if status.State != "" && status.State != job.Unknown {
			retiring.State = status.State
		}
		if retiring.ID, retiring.Name = status.ID, status.Name; !status.NotFound && !retiring.State.IsTerminal() && retiring.ID != op.record.ID {
			active = append(active, retiring)
		} else {
			op.replacedJobIDs = append(op.replacedJobIDs, retiring.ID)
		}
	}
	op.record.Private.RetiringJobs = active
	return nil
}

// stopRetiringJobs stops the resource's other jobs that step.Target selects.
func (op *operation) stopRetiringJobs(ctx context.Context, step job.StopStep) error {
	private := &op.record.Private
	private.RetiringJobs = slices.Clone(private.RetiringJobs)
	defer func() {
		private.RetiringJobs = slices.DeleteFunc(private.RetiringJobs, func(retiring job.RetiringJob) bool { return retiring.State.IsTerminal() })
	}()
	for i, retiring := range private.RetiringJobs {
		if step.Target == job.RetiringJobs && !retiring.NeedsStop() {
			continue
		}
		record := op.record.FromRetiringJob(retiring)
		record.Private.NoSecrets = op.noEarlierSecrets
		stopCtx, stop := op.executor.startOperation(ctx, record, op.desired, job.Timeout{})
		stop.startStep(stopCtx, "stopping job "+retiring.ID)
		jobStep := step
		if retiring.State == job.Queued {
			jobStep.Mode = options.Cancel // a queued job rejects a drain, and holds no data
		}
		err := stop.stopJob(stopCtx, jobStep)
		stop.close(stopCtx)
		op.warnings = append(op.warnings, stop.warnings...)
		if private.RetiringJobs[i].State = record.State; record.Private.NotFound {
			private.RetiringJobs[i].State = job.Cancelled
		}
		if err != nil {
			return &backend.JobError{Cause: backend.Mark(fmt.Errorf("stopping job %s: %w", record.ID, err), backend.ErrAboutPreviousJob), JobID: record.ID, State: record.State}
		}
	}
	return nil
}

// waitUntilServiceRetires waits for the jobs that the service stops. An update finds its target by name, which they share.
func (op *operation) waitUntilServiceRetires(ctx context.Context) error {
	isShared := func() bool {
		return slices.ContainsFunc(op.record.Private.RetiringJobs, func(retiring job.RetiringJob) bool { return retiring.Name == op.record.Name() })
	}
	if !isShared() {
		return nil
	}
	op.startStep(ctx, "waiting for the previous job to drain")
	ctx, cancel := withTimeout(ctx, op.stopTimeout)
	defer cancel()
	err := op.poller.Until(ctx, func() (bool, error) {
		err := op.refreshRetiringJobs(ctx)
		return !isShared(), err
	})
	if err != nil {
		return fmt.Errorf("the job of an earlier parallel update is still active: %w", err)
	}
	return nil
}

// restorePreviousJob fails if the previous job has stopped in the meantime, so that the new one is kept.
func (op *operation) restorePreviousJob(ctx context.Context) error {
	if err := op.poller.Until(ctx, func() (bool, error) { return true, op.refreshRetiringJobs(ctx) }); err != nil {
		return err
	}
	if !op.record.CanRestorePrevious() {
		return errors.New("the previous job is no longer running")
	}
	op.record.RestorePrevious()
	op.status = nil
	return nil
}

// waitForOverlap lets both jobs run for duration, and fails if the new one terminates or exceeds health_check.max_error_count.
func (op *operation) waitForOverlap(ctx context.Context, duration time.Duration) error {
	if duration == 0 {
		return nil
	}
	overlapCtx, cancel := wait.WithTimeout(ctx, options.RolloutOverlap, duration)
	defer cancel()
	hasStopped := func() bool { return !op.record.IsActive() || op.record.NeedsRelaunch() }
	poll := op.pollStatus
	if op.health != nil {
		poll = op.pollHealth
	}
	err := poll(overlapCtx, hasStopped)
	switch {
	case err == nil && !hasStopped() && op.health != nil && op.health.hasTooManyErrors():
		return op.health.newErrorCountError(op.record.ID)
	case err == nil:
		return op.newTerminatedError(ctx, "the end of rollout.overlap")
	case ctx.Err() == nil && overlapCtx.Err() != nil:
		return op.waitUntilState(ctx, options.WaitRunning)
	}
	return err
}
