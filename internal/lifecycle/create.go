package lifecycle

import (
	"context"
	"errors"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// CreateJob launches a resource's first job and waits for it. expectedDigest may be empty.
func (e *Executor) CreateJob(ctx context.Context, desired *options.Resolved, expectedDigest string) Result {
	e.renames.reset()
	nameIsGenerated := !desired.Has(options.Name)
	if nameIsGenerated {
		desired = desired.With(options.Config{options.Name: desired.DefaultName()})
	}
	record := &job.Record{Platform: e.SelectDriver(desired), State: job.NotStarted, Private: job.PrivateState{NoSecrets: true}}
	record.SetAppliedOptions(desired)
	plan := job.BuildPlan(nil, desired)
	if plan.SubmitsJob() {
		record.State = job.Unknown
	}
	ctx, op := e.startOperation(ctx, record, desired, job.GetTimeout(desired.Config(), "create"))
	op.nameIsGenerated, op.expectedDigest = nameIsGenerated, expectedDigest

	err := op.runPlan(ctx, plan)
	verb, advice := "launch", ""
	if record.Platform.GetCapabilities().Synchronous {
		verb = "run"
	}
	switch {
	case err == nil:
	case record.ID == "" && record.Private.PendingLaunch == nil:
		if isInterrupted(ctx) || errors.Is(err, backend.ErrTransient) {
			op.journalToken = "" // the job may still appear, so its entry stays open
		}
		op.releaseSources(ctx, nil)
		return Result{Diagnostics: op.finish(ctx, verb, err, "").Diagnostics}
	case errors.Is(err, wait.ErrInterrupted), errors.Is(err, errNotScaled) && !wait.IsTimeout(err):
		// An error would taint the resource.
		op.warnAboutError("is not yet as configured", err, "The job was not stopped, and state holds it. The next apply continues with it.")
		err = nil
	case errors.Is(err, errJobTerminated) && !record.Private.NotFound:
		advice = "State holds the job, marked as tainted. The next apply launches it again."
	case op.journalToken == "":
		advice = "The job was not stopped. State holds it, marked as tainted, so the next apply would stop and replace it. " +
			"To keep it, run `terraform untaint` on this resource, and apply again to continue waiting."
	default:
		op.keepJournalEntryOpen()
		advice = "The job was not stopped, and state holds it. Terraform marks it as tainted and plans a replacement, but an apply of the same launch " +
			"continues with this job. A changed launch replaces it, and a destroy stops it."
	}
	if isInterrupted(ctx) {
		op.keepJournalEntryOpen()
	}
	return op.finish(ctx, verb, err, advice)
}
