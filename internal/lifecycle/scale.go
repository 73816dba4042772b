package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// busyRetryTimeout limits the wait for an earlier in-flight update. Dataflow runs one at a time.
const busyRetryTimeout = time.Minute

// scaleJob sets the step's options and the pending ones to their desired values, once the job runs.
func (op *operation) scaleJob(ctx context.Context, step job.ScaleStep) error {
	record := op.record
	scaler, ok := op.backend.(backend.Scaler)
	if !ok || len(step.OptionNames)+len(record.Private.PendingScalingOptions) == 0 {
		return nil
	}
	if err := op.waitUntilState(ctx, options.WaitRunning); err != nil {
		return err
	}
	names, target := record.BuildScalingTarget(op.desired, step.OptionNames, op.status.Scaling)
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
	case record.IsBatch():
		op.warn("is a batch job", list+" can be set only on a streaming job, and has no effect.")
	case !record.IsFinished():
		if err := op.sendScalingValues(ctx, scaler, target, names); err != nil {
			return &backend.JobError{
				Cause:  backend.Mark(fmt.Errorf("%s could not be set, and the job keeps running unchanged: %w", list, err), errNotScaled),
				Advice: "Only a running job on Streaming Engine takes these options.",
			}
		}
	}
	record.SetScaled(op.desired, slices.Concat(step.OptionNames, record.Private.PendingScalingOptions))
	return nil
}

// sendScalingValues sets the named options, and then the schedules if they are named.
func (op *operation) sendScalingValues(ctx context.Context, scaler backend.Scaler, target *options.Resolved, names []string) error {
	valueNames := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == options.AutoscalingSchedules })
	if len(valueNames) > 0 {
		if err := op.scaleWithRetry(ctx, scaler, target, valueNames); err != nil {
			return err
		}
	}
	if len(valueNames) == len(names) {
		return nil
	}
	return op.setSchedules(ctx, scaler)
}

func (op *operation) scaleWithRetry(ctx context.Context, scaler backend.Scaler, target *options.Resolved, names []string) error {
	record, start := op.record, time.Now()
	return op.poller.Until(ctx, func() (bool, error) {
		err := scaler.ScaleJob(ctx, record.Ref(), target, names)
		if err == nil || errors.Is(err, backend.ErrTransient) || ctx.Err() != nil {
			record.Private.Scaled = true
		}
		if errors.Is(err, backend.ErrNotReady) && record.HasStreamingEngine() && time.Since(start) < busyRetryTimeout {
			if readErr := op.readStatus(ctx, backend.ReadOptions{}); readErr != nil || record.State == job.Running {
				return false, readErr
			}
		}
		return true, err
	})
}

// detectStreamingEngine asks the backend whether a new job can be scaled, if its options do not say.
func (op *operation) detectStreamingEngine(ctx context.Context) {
	_, canScale := op.backend.(backend.Scaler)
	if record := op.record; canScale && op.launched && record.IsStreaming() && record.State == job.Running && !record.HasStreamingEngine() {
		// After an error, later scaling changes are made by an update, which is also correct.
		if status, err := op.backend.GetJobStatus(ctx, record.Ref(), backend.ReadOptions{IncludeDetails: true}); err == nil && status.Details != nil {
			record.Private.StreamingEngine = status.Details.StreamingEngine
		}
	}
}
