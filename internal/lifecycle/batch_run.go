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
	diagnostics := e.CheckChange(ctx, Change{Configured: configured, Desired: desired, IsUntracked: true}, job.BuildPlan(nil, desired))
	// RunBatchJob reports an error of prepareLaunch.
	record := job.NewRecord(e.SelectDriver(desired), desired)
	e.Run(ctx, Request{Record: record, Desired: desired}, func(ctx context.Context, op *Operation) error {
		request, err := op.prepareLaunch(ctx, job.SubmitStep{})
		if err == nil && request.Launch.Type == job.Streaming {
			detail := desired.TemplateLocation() + " is a streaming template. " + streamingAdvice
			diagnostics = append(diagnostics, diagnostic.NewError("Template is not a batch template", detail))
		}
		return err
	})
	return diagnostics
}

// RunBatchJob launches a batch job that no state tracks, and waits until it satisfies wait_until. If the wait ends
// first, the launch journal entry stays open, so that the next run of the same launch continues with the job.
func (e *Executor) RunBatchJob(ctx context.Context, desired *options.Resolved, timeout job.Timeout) Result {
	record := job.NewRecord(e.SelectDriver(desired), desired)
	request := Request{Record: record, Desired: desired, Timeout: timeout, Verb: "run"}
	return e.Run(ctx, request, func(ctx context.Context, op *Operation) error {
		op.launchFlags.IsUntracked = true
		err := op.runSteps(ctx, []job.Step{job.SubmitStep{}, job.PromoteStep{}})
		if err == nil {
			op.StartStep(ctx, job.DescribeStep(job.WaitStep{}))
			err = op.waitUntilState(ctx, desired.Text(options.WaitUntil))
		}
		switch {
		case record.IsStreaming() && record.IsActive():
			op.StartStep(ctx, "cancelling a streaming job")
			outcome := "It was cancelled. "
			if err := op.stopJob(ctx, job.StopStep{Mode: options.Cancel}); err != nil {
				outcome = fmt.Sprintf("Its cancel failed: %s\n\n  %s\n\n", op.formatCause(err), record.FormatAdvice(job.AdviceCancel))
			}
			return backend.WithAdvice(errors.New("the template launched a streaming job"), outcome+streamingAdvice)
		case err == nil:
			op.ReportOutcome(ctx)
		case record.IsActive():
			op.entry.token = ""
			return backend.WithAdvice(err, "The job was not stopped. The next invocation with the same attributes continues with it.")
		case record.Phase() == job.PhaseSubmitting || errors.Is(err, backend.ErrTransient):
			op.entry.token = "" // the job may still appear
		}
		return err
	})
}
