package lifecycle

import (
	"context"
	"errors"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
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
	record := job.NewRecord(e.SelectDriver(desired), desired)
	timeout := job.GetTimeout(desired.Config(), "create")
	request := Request{Record: record, Desired: desired, Timeout: timeout, Verb: "launch", ExpectedDigest: expectedDigest}
	if record.Platform.GetCapabilities().Synchronous {
		request.Verb = "run"
	}
	result := e.Run(ctx, request, func(ctx context.Context, op *Operation) error {
		op.launchFlags.NameIsGenerated = nameIsGenerated
		err := op.handleCreationError(ctx, op.runPlan(ctx, job.BuildPlan(nil, desired)))
		if isInterrupted(ctx) {
			op.keepJournalEntryOpen()
		}
		return err
	})
	if record.Phase() == job.PhaseAbsent && diagnostic.HasError(result.Diagnostics) {
		result.Record = nil
	}
	return result
}

// handleCreationError settles the journal entry, and returns err with what Terraform does next. err may be nil.
func (op *Operation) handleCreationError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case op.Record.Phase() == job.PhaseAbsent:
		if errors.Is(err, backend.ErrTransient) || isInterrupted(ctx) {
			op.entry.token = "" // the job may still appear, so its entry stays open
		}
		op.outcome = backend.Outcome{ReleasesUploads: true, IsRemoved: true}
		return err
	case errors.Is(err, wait.ErrInterrupted), errors.Is(err, errNotScaled) && !wait.IsTimeout(err):
		// An error would taint the resource.
		op.warnAboutError("is not yet as configured", err, "The job was not stopped, and state holds it. The next apply continues with it.")
		return nil
	case errors.Is(err, errJobTerminated) && !op.Record.NotFound:
		return backend.WithAdvice(err, "State holds the job, marked as tainted. The next apply launches it again.")
	case op.entry.token == "":
		return backend.WithAdvice(err, "The job was not stopped. State holds it, marked as tainted, so the next apply would stop and "+
			"replace it. To keep it, run `terraform untaint` on this resource, and apply again to continue waiting.")
	}
	op.keepJournalEntryOpen()
	return backend.WithAdvice(err, "The job was not stopped, and state holds it. Terraform marks it as tainted and plans a replacement, "+
		"but an apply of the same launch continues with this job. A changed launch replaces it, and a destroy stops it.")
}
