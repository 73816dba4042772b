package lifecycle

import (
	"cmp"
	"context"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// pollStatus reads the job's status until condition holds.
func (op *operation) pollStatus(ctx context.Context, condition func() bool) error {
	return op.poller.Until(ctx, func() (bool, error) {
		err := op.readStatusWithRetry(ctx)
		return condition(), err
	})
}

// waitUntilState waits until the job satisfies a value of wait_until. It fails if the job terminates or pauses first.
func (op *operation) waitUntilState(ctx context.Context, waitUntil string) error {
	record := op.record
	err := op.pollStatus(ctx, func() bool {
		return record.NeedsRelaunch() || record.Private.NotFound || record.State == job.Paused || record.HasReachedState(waitUntil) || op.isCrashLooping()
	})
	switch {
	case err != nil:
		return fmt.Errorf("waiting until the job is %s: %w", waitUntil, err)
	case record.Private.NotFound || record.NeedsRelaunch():
		return op.newTerminatedError(ctx, fmt.Sprintf("wait_until = %q", waitUntil))
	case !record.HasReachedState(waitUntil) && op.isCrashLooping():
		return op.newCrashLoopError(ctx)
	case !record.HasReachedState(waitUntil):
		return op.newPausedError(ctx)
	}
	return nil
}

// newTerminatedError reports that the job terminated, or was not found, before it reached goal.
func (op *operation) newTerminatedError(ctx context.Context, goal string) error {
	record, jobErr := op.record, &backend.JobError{}
	event := "entered state " + string(record.State)
	if record.Private.NotFound {
		event = "was no longer found"
		if record.IsBatch() {
			jobErr.Advice = `It is not known whether the job finished. To accept that, set wait_until = "running". To run it again, apply with -replace on this resource.`
		}
	}
	if record.State == job.Failed {
		jobErr.Messages = op.readJobErrors(ctx, record.ID)
	}
	jobErr.Cause = backend.Mark(fmt.Errorf("job %s %s before it reached %s", record.ID, event, goal), errJobTerminated)
	return jobErr
}

func (op *operation) newPausedError(ctx context.Context) error {
	record := op.record
	return &backend.JobError{
		Cause:    fmt.Errorf("job %s is paused, and makes no progress until it is resumed", record.ID),
		Messages: op.readJobErrors(ctx, record.ID), Advice: record.Platform.FormatStateAdvice(record.Ref(), job.Paused),
	}
}

// waitForStep waits until the job satisfies step.Until, or else its wait_until attribute.
func (op *operation) waitForStep(ctx context.Context, step job.WaitStep) error {
	record, waitUntil := op.record, cmp.Or(step.Until, op.record.Options.Text(options.WaitUntil))
	if op.status == nil || !record.HasReachedState(waitUntil) {
		if err := op.waitUntilState(ctx, waitUntil); err != nil {
			return err
		}
	}
	if waitUntil == options.WaitDone && record.State != job.Done {
		op.warn("is a streaming job", `It is never done, so the apply ended once it was running. Set wait_until = "running".`)
	}
	op.detectStreamingEngine(ctx)
	return nil
}

// waitUntilStable waits until the job is neither starting nor stopping, since only then can it be planned.
func (op *operation) waitUntilStable(ctx context.Context) error {
	record := op.record
	if record.ID == "" || record.State.IsTerminal() {
		return nil
	}
	hasStarted := func() bool {
		return !record.IsActive() || !record.State.IsStarting() || record.IsBatch() || record.SavesStateOnStop()
	}
	if !hasStarted() {
		if err := op.pollStatus(ctx, hasStarted); err != nil {
			return fmt.Errorf("waiting for the job to start, as only a running job can be updated: %w", err)
		}
	}
	if record.State.IsStopping() && !record.CanRestorePrevious() {
		stopCtx, cancel := withTimeout(ctx, op.stopTimeout)
		defer cancel()
		if err := op.pollStatus(stopCtx, func() bool { return !record.State.IsStopping() }); err != nil {
			return op.newStillStoppingError(err)
		}
	}
	return nil
}
