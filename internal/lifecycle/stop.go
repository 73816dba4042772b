package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// cancelTimeout limits the cancel that follows a drain that timed out. A cancel takes minutes.
const cancelTimeout = 30 * time.Minute

// saveState stores a restore point of the running job in the record's Rollout.
func (op *Operation) saveState(ctx context.Context) error {
	saver, ok := op.backend.(backend.StateSaver)
	if !ok {
		return errors.ErrUnsupported
	}
	if err := op.PollStatus(ctx, func() bool { return true }); err != nil {
		return err
	}
	id, err := saver.SaveState(ctx, *op.Record)
	if err == nil {
		op.Record.SetRestorePoint(id)
	}
	return err
}

// stopJob stops the job, or the job that has replaced it.
func (op *Operation) stopJob(ctx context.Context, step job.StopStep) error {
	record, timeout := op.Record, op.Session.StopTimeout
	if record.ID == "" || record.IsFinished() || record.State.IsStopped() {
		return nil
	}
	op.launched = false // the job to stop is from an earlier run
	savesState := step.KeepsState && record.SavesStateOnStop()
	if savesState {
		timeout = job.Timeout{} // the stop of an update counts toward timeouts.update
	}
	mode := step.Mode
	if mode == options.DrainThenCancel {
		mode = options.Drain
	}
	err := op.StopAndWait(ctx, mode, step.SkipWait, timeout)
	if wait.IsTimeout(err) && ctx.Err() == nil && step.Mode == options.DrainThenCancel {
		op.Warn("did not drain in time", "It is cancelled after "+wait.FormatDuration(timeout.Duration)+", "+
			"which drops the data that it still holds.")
		err = op.StopAndWait(ctx, options.Cancel, step.SkipWait, job.Timeout{Duration: cancelTimeout})
	}
	switch {
	case err != nil && record.State.IsStopping():
		return op.newStillStoppingError(err)
	case err != nil:
		return err
	case savesState:
		record.SetRestorePoint(record.GetSavepointPath())
	default:
		op.diagnostics = append(op.diagnostics, record.DescribeStop(step)...)
	}
	return nil
}

// StopAndWait stops the job in mode. With skipWait it returns once the platform has accepted that.
func (op *Operation) StopAndWait(ctx context.Context, mode string, skipWait bool, timeout job.Timeout) error {
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	return op.poll(ctx, func() (bool, error) {
		result, err := op.backend.StopJob(ctx, *op.Record, mode)
		if result.Status == nil {
			return false, err
		}
		err = cmp.Or(op.applyStatus(ctx, *result.Status), err)
		return !op.Record.IsActive() || result.Status.NotFound || skipWait && result.IsAccepted, err
	})
}

func (op *Operation) newStillStoppingError(cause error) error {
	record, advice := op.Record, "Run again to continue waiting. timeouts.delete sets the limit."
	if record.State == job.Draining {
		advice += ` Or cancel the job and drop the data that it still holds, as on_delete = "drain_then_cancel" does at the timeout:` +
			"\n\n  " + record.FormatAdvice(job.AdviceCancel)
	} else {
		advice = diagnostic.JoinParagraphs(advice, record.FormatAdvice(job.AdviceForceCancel))
	}
	return backend.WithAdvice(fmt.Errorf("the job is still %s: %w", record.State.Describe(), cause), advice)
}

// refreshRetiringJobs reads the resource's other jobs, and removes those that have terminated.
func (op *Operation) refreshRetiringJobs(ctx context.Context) error {
	for _, retiring := range op.Record.RetiringJobs {
		status, err := op.backend.GetJobStatus(ctx, op.Record.FromRetiringJob(retiring).Ref(), backend.ReadOptions{})
		if err != nil {
			return backend.Mark(err, backend.ErrAboutPreviousJob)
		}
		op.Record.ApplyRetiringStatus(retiring.ID, status)
		op.otherJobIDs = slices.Concat(op.otherJobIDs, status.ReplacedJobIDs, []string{status.ID})
	}
	return nil
}

// stopRetiringJobs stops the resource's other jobs that step.Target selects.
func (op *Operation) stopRetiringJobs(ctx context.Context, step job.StopStep) error {
	for _, retiring := range op.Record.RetiringJobs {
		if step.Target == job.RetiringJobs && !retiring.NeedsStop() {
			continue
		}
		jobStep, record := step, op.Record.FromRetiringJob(retiring)
		if retiring.State == job.Queued {
			jobStep.Mode = options.Cancel // a queued job rejects a drain, and holds no data
		}
		var err error
		result := op.executor.Run(ctx, Request{Record: record, Desired: op.desired}, func(ctx context.Context, stop *Operation) error {
			stop.SetNoSecrets(op.noEarlierSecrets)
			stop.StartStep(ctx, "stopping job "+retiring.ID)
			err = stop.stopJob(ctx, jobStep)
			return nil // the outer operation reports err
		})
		op.diagnostics = append(op.diagnostics, result.Diagnostics...)
		op.Record.ApplyRetiringStatus(retiring.ID, job.Status{Ref: record.Ref(), State: record.State, NotFound: record.NotFound})
		if err != nil {
			cause := backend.Mark(fmt.Errorf("stopping job %s: %w", record.ID, err), backend.ErrAboutPreviousJob)
			return &backend.JobError{Cause: cause, JobID: record.ID, State: record.State}
		}
	}
	return nil
}

// waitUntilServiceRetires waits for the jobs that the service stops. An update finds its target by name, which they share.
func (op *Operation) waitUntilServiceRetires(ctx context.Context) error {
	isShared := func() bool {
		return slices.ContainsFunc(op.Record.RetiringJobs, func(retiring job.RetiringJob) bool { return retiring.Name == op.Record.Name() })
	}
	if !isShared() {
		return nil
	}
	op.StartStep(ctx, "waiting for the previous job to drain")
	ctx, cancel := withTimeout(ctx, op.Session.StopTimeout)
	defer cancel()
	err := op.poll(ctx, func() (bool, error) {
		err := op.refreshRetiringJobs(ctx)
		return !isShared(), err
	})
	if err != nil {
		return fmt.Errorf("the job of an earlier parallel update is still active: %w", err)
	}
	return nil
}

// restorePreviousJob fails if the previous job has stopped in the meantime, so that the new one is kept.
func (op *Operation) restorePreviousJob(ctx context.Context) error {
	if err := op.retry(ctx, func() error { return op.refreshRetiringJobs(ctx) }); err != nil {
		return err
	}
	if !op.Record.CanRestorePrevious() {
		return errors.New("the previous job is no longer running")
	}
	op.Record.RestorePrevious()
	op.status = nil
	return nil
}

// waitForOverlap lets both jobs run for duration, and fails if the new one terminates or exceeds health_check.max_error_count.
func (op *Operation) waitForOverlap(ctx context.Context, duration time.Duration) error {
	if duration == 0 {
		return nil
	}
	overlapCtx, cancel := wait.WithTimeout(ctx, options.RolloutOverlap, duration)
	defer cancel()
	hasStopped := func() bool { return !op.Record.KeepsRunning() }
	poll := op.PollStatus
	if op.health != nil {
		poll = op.pollHealth
	}
	err := poll(overlapCtx, hasStopped)
	switch {
	case err == nil && !hasStopped() && op.health != nil && op.health.hasTooManyErrors():
		return op.health.newErrorCountError(op.Record.ID)
	case err == nil:
		return op.NewTerminatedError(ctx, "the end of rollout.overlap")
	case ctx.Err() == nil && overlapCtx.Err() != nil:
		return op.waitUntilState(ctx, options.WaitRunning)
	}
	return err
}
