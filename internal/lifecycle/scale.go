package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// scaleJob sets the step's options and the pending ones to their desired values, once the job runs.
func (op *Operation) scaleJob(ctx context.Context, step job.ScaleStep) error {
	record := op.Record
	scaler, ok := op.backend.(backend.Scaler)
	if !ok || len(step.OptionNames)+len(record.PendingScalingOptions) == 0 {
		return nil
	}
	if err := op.waitUntilState(ctx, options.WaitRunning); err != nil {
		return err
	}
	names, target := record.BuildScalingTarget(op.desired, step.OptionNames, op.status.Scaling)
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
	case record.IsBatch():
		op.Warn("is a batch job", list+" can be set only on a streaming job, and has no effect.")
	case !record.IsFinished():
		mayHaveScaled, err := scaler.ScaleJob(ctx, *record, target, names)
		if mayHaveScaled {
			record.MarkScaled()
		}
		if err != nil {
			return backend.Mark(fmt.Errorf("%s could not be set, and the job keeps running unchanged: %w", list, err), errNotScaled)
		}
	}
	record.CompleteScaling(op.desired, slices.Concat(step.OptionNames, record.PendingScalingOptions))
	return nil
}

// detectStreamingEngine asks the backend whether a new job can be scaled, if its options do not say.
func (op *Operation) detectStreamingEngine(ctx context.Context) {
	record := op.Record
	if _, canScale := op.backend.(backend.Scaler); !canScale || !op.launched || record.HasStreamingEngine() {
		return
	}
	if record.IsStreaming() && record.State == job.Running {
		// After an error, later scaling changes are made by an update, which is also correct.
		status, err := op.backend.GetJobStatus(ctx, record.Ref(), backend.ReadOptions{IncludeDetails: true})
		if err == nil && status.Details != nil && status.Details.StreamingEngine {
			record.MarkStreamingEngine()
		}
	}
}
