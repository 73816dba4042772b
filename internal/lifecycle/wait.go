package lifecycle

import (
	"cmp"
	"context"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// PollStatus reads the job's status until condition holds.
func (op *Operation) PollStatus(ctx context.Context, condition func() bool) error {
	return op.poll(ctx, func() (bool, error) {
		err := op.ReadStatus(ctx)
		return condition(), err
	})
}

// waitUntilState waits until the job satisfies a value of wait_until. It fails if the job terminates or pauses first.
func (op *Operation) waitUntilState(ctx context.Context, waitUntil string) error {
	record := op.Record
	hasEnded := func() bool { return record.NeedsRelaunch() || record.NotFound }
	err := op.PollStatus(ctx, func() bool {
		return hasEnded() || record.State == job.Paused || record.HasReachedState(waitUntil) || op.isCrashLooping()
	})
	switch {
	case err != nil:
		return fmt.Errorf("waiting until the job is %s: %w", waitUntil, err)
	case hasEnded():
		return op.NewTerminatedError(ctx, fmt.Sprintf("wait_until = %q", waitUntil))
	case !record.HasReachedState(waitUntil) && op.isCrashLooping():
		return op.newCrashLoopError(ctx)
	case !record.HasReachedState(waitUntil):
		return op.newPausedError(ctx)
	}
	return nil
}

// NewTerminatedError reports that the job terminated, or was not found, before it reached goal.
func (op *Operation) NewTerminatedError(ctx context.Context, goal string) error {
	record, jobErr := op.Record, &backend.JobError{}
	event := "entered state " + string(record.State)
	if record.NotFound {
		event = "was no longer found"
		if record.IsBatch() {
			jobErr.Advice = `It is not known whether the job finished. To accept that, set wait_until = "running". ` +
				`To run it again, apply with -replace on this resource.`
		}
	}
	if record.State == job.Failed {
		jobErr.Messages = op.readJobErrors(ctx, record.ID)
	}
	jobErr.Cause = backend.Mark(fmt.Errorf("job %s %s before it reached %s", record.ID, event, goal), errJobTerminated)
	return jobErr
}

func (op *Operation) isCrashLooping() bool { return op.status != nil && op.status.IsCrashLooping }

func (op *Operation) newCrashLoopError(ctx context.Context) error {
	cause := fmt.Errorf("job %s keeps failing before its first checkpoint", op.Record.ID)
	return backend.Mark(&backend.JobError{Cause: cause, Messages: op.readJobErrors(ctx, op.Record.ID)}, errUnhealthy)
}

func (op *Operation) readJobErrors(ctx context.Context, jobID string) []string {
	return backend.ReadJobErrors(ctx, op.backend, op.Record.WithJob(jobID, job.Unknown).Ref())
}

func (op *Operation) newPausedError(ctx context.Context) error {
	record := op.Record
	return &backend.JobError{
		Cause:    fmt.Errorf("job %s is paused, and makes no progress until it is resumed", record.ID),
		Messages: op.readJobErrors(ctx, record.ID), Advice: record.FormatAdvice(job.AdviceResume),
	}
}

// waitForStep waits until the job satisfies step.Until, or else its wait_until attribute.
func (op *Operation) waitForStep(ctx context.Context, step job.WaitStep) error {
	record, waitUntil := op.Record, cmp.Or(step.Until, op.Record.Options.Text(options.WaitUntil))
	if op.status == nil || !record.HasReachedState(waitUntil) {
		if err := op.waitUntilState(ctx, waitUntil); err != nil {
			return err
		}
	}
	if waitUntil == options.WaitDone && record.State != job.Done {
		op.Warn("is a streaming job", `It is never done, so the apply ended once it was running. Set wait_until = "running".`)
	}
	op.detectStreamingEngine(ctx)
	return nil
}

// WaitUntilStarted waits while a job that may be a streaming job is starting, unless it can be stopped meanwhile.
func (op *Operation) WaitUntilStarted(ctx context.Context) error {
	record := op.Record
	hasStarted := func() bool {
		return !record.IsActive() || !record.State.IsStarting() || record.IsBatch() || record.SavesStateOnStop()
	}
	if hasStarted() {
		return nil
	}
	return op.PollStatus(ctx, hasStarted)
}

// waitUntilStable waits until the job is neither starting nor stopping, since only then can it be planned.
func (op *Operation) waitUntilStable(ctx context.Context) error {
	record := op.Record
	if err := op.WaitUntilStarted(ctx); err != nil {
		return fmt.Errorf("waiting for the job to start, as only a running job can be updated: %w", err)
	}
	if record.State.IsStopping() && !record.CanRestorePrevious() {
		stopCtx, cancel := withTimeout(ctx, op.Session.StopTimeout)
		defer cancel()
		if err := op.PollStatus(stopCtx, func() bool { return !record.State.IsStopping() }); err != nil {
			return op.newStillStoppingError(err)
		}
	}
	return nil
}
