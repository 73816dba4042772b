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
