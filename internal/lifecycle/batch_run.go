package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const streamingAdvice = "Nothing would track or stop a streaming job. Use a beam_dataflow_job or a beam_flex_template_job."

// CheckBatchRun returns the diagnostics of a launch for RunBatchJob. desired is configured with its defaults.
func (e *Executor) CheckBatchRun(ctx context.Context, configured, desired *options.Resolved) []diagnostic.Diagnostic {
	diagnostics := e.checkLaunch(ctx, Change{Configured: configured, Desired: desired}, job.BuildPlan(nil, desired), false)
	ctx, op := e.startBatchRun(ctx, desired, job.Timeout{})
	defer op.close(ctx)
	// RunBatchJob reports an error of prepareLaunch.
	if request, err := op.prepareLaunch(ctx, job.SubmitStep{}); err == nil && request.Launch.Type == job.Streaming {
		diagnostics = append(diagnostics, diagnostic.NewError("Template is not a batch template", desired.TemplateLocation()+" is a streaming template. "+streamingAdvice))
	}
	return diagnostics
}

// RunBatchJob launches a batch job that no state tracks, and waits until it satisfies wait_until. If the wait ends
// first, the launch journal entry stays open, so that the next run of the same launch continues with the job.
func (e *Executor) RunBatchJob(ctx context.Context, desired *options.Resolved, timeout job.Timeout) Result {
	ctx, op := e.startBatchRun(ctx, desired, timeout)
	record := op.record
	request, err := op.prepareLaunch(ctx, job.SubmitStep{})
	if err == nil {
		request.IsUntracked, op.preparedRequest = true, request
		err = op.runSteps(ctx, []job.Step{job.SubmitStep{}, job.PromoteStep{}})
	}
	if err == nil {
		op.startStep(ctx, "waiting for the job")
		err = op.waitUntilState(ctx, desired.Text(options.WaitUntil))
	}
	if record.IsStreaming() && record.IsActive() {
		op.startStep(ctx, "cancelling a streaming job")
		outcome := "It was cancelled. "
		if err := op.stopJob(ctx, job.StopStep{Mode: options.Cancel}); err != nil {
			outcome = fmt.Sprintf("Its cancel failed: %s\n\n  %s\n\n", op.formatCause(err), record.Platform.FormatCancelCommand(record.Ref()))
		}
		return op.finish(ctx, "run", errors.New("the template launched a streaming job"), outcome+streamingAdvice)
	}
	advice := ""
	switch {
	case err == nil:
		op.reportOutcome(ctx)
	case record.IsActive():
		op.journalToken, advice = "", "The job was not stopped. The next invocation with the same attributes continues with it."
	case record.Private.PendingLaunch != nil || errors.Is(err, backend.ErrTransient):
		op.journalToken = "" // the job may still appear
	}
	return op.finish(ctx, "run", err, advice)
}

func (e *Executor) startBatchRun(ctx context.Context, desired *options.Resolved, timeout job.Timeout) (context.Context, *operation) {
	record := &job.Record{Platform: e.SelectDriver(desired), Options: desired, State: job.Unknown, Private: job.PrivateState{NoSecrets: true}}
	return e.startOperation(ctx, record, desired, timeout)
}
