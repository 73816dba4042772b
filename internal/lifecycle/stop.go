package lifecycle

import (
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

const (
	// cancelTimeout limits the cancel that follows a drain that timed out. A cancel takes minutes.
	cancelTimeout = 30 * time.Minute
	// maxNotFoundRetries limits the retries of a stop for a job that a read finds. Dataflow also
	// answers a stop with HTTP 404 if permission is missing.
	maxNotFoundRetries = 3
	// stopRetryInterval is the time between two requests for one job. Dataflow allows 60 a minute for all jobs.
	stopRetryInterval = 5 * time.Second
)

// stopJob drains or cancels the job, or the job that has replaced it.
func (op *operation) stopJob(ctx context.Context, step job.StopStep) error {
	record := op.record
	if record.ID == "" || record.State == job.Done || record.State.IsStopped() {
		return nil
	}
	op.launched = false // the job to stop is from an earlier run
	if saver, ok := op.backend.(backend.StateSaver); ok {
		return op.stopAndSaveState(ctx, saver, step)
	}
	mode := options.Drain
	if step.Mode == options.Cancel {
		mode = options.Cancel
	}
	err := op.requestStopAndWait(ctx, mode, step.SkipWait, op.stopTimeout)
	if wait.IsTimeout(err) && ctx.Err() == nil && step.Mode == options.DrainThenCancel {
		op.warn("did not drain in time", fmt.Sprintf("It is cancelled after %s, which drops the data that it still holds.", wait.FormatDuration(op.stopTimeout.Duration)))
		err = op.requestStopAndWait(ctx, options.Cancel, step.SkipWait, job.Timeout{Duration: cancelTimeout})
	}
	if err != nil && record.State.IsStopping() {
		return op.newStillStoppingError(err)
	}
	if err == nil && record.State == job.Failed && mode == options.Drain && record.IsStreaming() {
		op.warn("failed instead of draining", "It no longer runs, but may not have processed the data that it held.")
	}
	return err
}

func (op *operation) requestStopAndWait(ctx context.Context, mode string, skipWait bool, timeout job.Timeout) error {
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	record, acceptedJobID, notFoundCount := op.record, "", 0
	var nextRequestTime time.Time
	return op.poller.Until(ctx, func() (bool, error) {
		if err := op.readStatusWithRetry(ctx); err != nil || !record.IsActive() {
			return true, err
		}
		if record.IsBatch() {
			mode = options.Cancel
		}
		if acceptedJobID == record.ID || record.State == job.Cancelling || record.State == job.Draining && mode == options.Drain {
			return skipWait, nil
		}
		if record.State == job.Pending || time.Now().Before(nextRequestTime) {
			return false, nil // a pending job rejects a stop
		}
		switch err := op.backend.StopJob(ctx, record.Ref(), mode); {
		case err == nil:
			acceptedJobID, record.State = record.ID, map[string]job.State{options.Drain: job.Draining, options.Cancel: job.Cancelling}[mode]
			return skipWait, nil
		case errors.Is(err, backend.ErrNotReady):
			op.logf(ctx, "%s is not ready to stop", record.ID)
			nextRequestTime = time.Now().Add(stopRetryInterval)
		case errors.Is(err, backend.ErrNotFound) && notFoundCount < maxNotFoundRetries:
			notFoundCount++
		case errors.Is(err, backend.ErrInvalidRequest) && mode == options.Drain && record.Type == "":
			mode = options.Cancel // a drain is invalid only for a batch job
		default:
			nextRequestTime = time.Now().Add(stopRetryInterval)
			return false, err
		}
		return false, nil
	})
}

func (op *operation) newStillStoppingError(cause error) error {
	record := op.record
	advice := "Run again to continue waiting. timeouts.delete sets the limit."
	if record.State == job.Draining {
		advice += ` Or cancel the job and drop the data that it still holds, as on_delete = "drain_then_cancel" does at the timeout:` +
			"\n\n  " + record.Platform.FormatCancelCommand(record.Ref())
	}
	return &backend.JobError{Cause: fmt.Errorf("the job is still %s: %w", job.FormatState(record.State), cause), Advice: diagnostic.JoinParagraphs(advice, record.Platform.FormatStateAdvice(record.Ref(), record.State))}
}
