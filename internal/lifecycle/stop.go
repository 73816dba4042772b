package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
