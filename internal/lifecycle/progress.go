package lifecycle

import (
	"context"
	"fmt"
	"time"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// progressInterval is the time between two progress messages during one step.
const progressInterval = 30 * time.Second

// progress is the step that an operation is running.
type progress struct {
	step                  string
	startTime, reportTime time.Time
}

type progressHandlerKey struct{}

// WithProgressHandler returns a context with which an operation also passes its progress messages to handle.
func WithProgressHandler(ctx context.Context, handle func(message string)) context.Context {
	return context.WithValue(ctx, progressHandlerKey{}, handle)
}

func (op *operation) startStep(ctx context.Context, step string) {
	op.progress = progress{step: step, startTime: time.Now()}
	op.reportProgress(ctx)
}

// reportProgress logs the step, the job and the time until the deadline of ctx, at most once per progressInterval.
func (op *operation) reportProgress(ctx context.Context) {
	if op.progress.step == "" || time.Since(op.progress.reportTime) < progressInterval {
		return
	}
	op.progress.reportTime = time.Now()
	message := op.progress.step
	if op.record.ID != "" {
		if message += "; job " + op.record.ID; op.record.State != job.Unknown {
			message += " is " + job.FormatState(op.record.State)
		}
	}
	if elapsed := time.Since(op.progress.startTime).Round(time.Second); elapsed > 0 {
		message += fmt.Sprintf("; %s elapsed", wait.FormatDuration(elapsed))
	}
	if deadline, ok := ctx.Deadline(); ok {
		message += fmt.Sprintf("; %s left", wait.FormatDuration(time.Until(deadline).Round(time.Second)))
	}
	op.sendProgress(ctx, message)
}

// reportOutcome reports the job's state at the end of an operation that writes no Terraform state.
func (op *operation) reportOutcome(ctx context.Context) {
	op.sendProgress(ctx, fmt.Sprintf("job %s is %s", op.record.ID, job.FormatState(op.record.State)))
}

func (op *operation) sendProgress(ctx context.Context, message string) {
	op.logf(ctx, "%s", message)
	if handle, ok := ctx.Value(progressHandlerKey{}).(func(string)); ok {
		handle(op.logPrefix + message)
	}
}
