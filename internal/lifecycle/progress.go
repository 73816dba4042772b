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

// StartStep names the step that later progress messages are about.
func (r *reporter) StartStep(ctx context.Context, step string) {
	r.progress = progress{step: step, startTime: time.Now()}
	r.reportProgress(ctx)
}

// reportProgress logs the step, the job and the time until the deadline of ctx, at most once per progressInterval.
func (r *reporter) reportProgress(ctx context.Context) {
	if r.progress.step == "" || time.Since(r.progress.reportTime) < progressInterval {
		return
	}
	r.progress.reportTime = time.Now()
	message := r.progress.step
	if r.Record.ID != "" {
		if message += "; job " + r.Record.ID; r.Record.State != job.Unknown {
			message += " is " + r.Record.State.Describe()
		}
	}
	if elapsed := time.Since(r.progress.startTime).Round(time.Second); elapsed > 0 {
		message += fmt.Sprintf("; %s elapsed", wait.FormatDuration(elapsed))
	}
	if deadline, ok := ctx.Deadline(); ok {
		message += fmt.Sprintf("; %s left", wait.FormatDuration(time.Until(deadline).Round(time.Second)))
	}
	r.sendProgress(ctx, message)
}

// ReportOutcome reports the job's state at the end of an operation that writes no Terraform state.
func (r *reporter) ReportOutcome(ctx context.Context) {
	r.sendProgress(ctx, fmt.Sprintf("job %s is %s", r.Record.ID, r.Record.State.Describe()))
}

func (r *reporter) sendProgress(ctx context.Context, message string) {
	r.logf(ctx, "%s", message)
	if handle, ok := ctx.Value(progressHandlerKey{}).(func(string)); ok {
		handle(r.logPrefix + message)
	}
}
