// Package lifecycle runs the steps of a job.Plan on a backend, without losing, duplicating or
// silently stopping a job.
package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// Executor runs the operations of one configured provider. It is safe for concurrent use.
type Executor struct {
	Defaults job.Defaults
	// SelectDriver is the only function that reads the runner.
	SelectDriver func(config *options.Resolved) backend.Driver
	Log          func(ctx context.Context, message string)

	// refreshedStates maps a job ID to the job.State that RefreshJob read.
	refreshedStates sync.Map
	// claims maps each key of backend.Session.Claim to the running *Operation that holds it.
	claims  sync.Map
	renames renameDetector
}

// Result is the outcome of an operation. Its diagnostics hold no secrets.
type Result struct {
	// Record is what state must hold, also after an error. It is nil if there is no job.
	Record      *job.Record
	Diagnostics []diagnostic.Diagnostic
}

// UpdateJob makes the job match a configuration that does not replace the resource. expectedDigest may be empty.
func (e *Executor) UpdateJob(ctx context.Context, record *job.Record, desired *options.Resolved, expectedDigest string) Result {
	e.Defaults.SetMovedLocation(record, desired)
	plan := job.BuildPlan(record, desired)
	if step, _ := job.FindStep[job.RecordStep](plan.Steps); plan.IsStateOnly() && record.OpenLaunchToken == "" {
		record.SetAppliedOptions(desired, step)
		return Result{Record: record}
	}
	timeout := job.GetTimeout(desired.Config(), "update")
	request := Request{Record: record, Desired: desired, Timeout: timeout, Verb: "update", ExpectedDigest: expectedDigest}
	return e.Run(ctx, request, func(ctx context.Context, op *Operation) error {
		launchedOptions := record.Options
		err := op.runApprovedPlan(ctx, plan)
		op.outcome.ReleasesUploads = plan.MayChangeJob()
		// The resource is not tainted, so no creation may continue with its job. The entry is completed last: a
		// complete entry whose token is still in state tells DeleteJob that another resource manages the job.
		if isInterrupted(ctx) {
			op.keepJournalEntryOpen()
		} else if token := record.OpenLaunchToken; token != "" {
			if _, err := op.readJournal(ctx, launchedOptions); err == nil {
				op.completeJournalEntry(ctx, journalEntry{launchedOptions, token})
			}
		}
		return backend.WithAdvice(err, op.getUpdateAdvice(ctx, err))
	})
}

// getUpdateAdvice says which jobs run after an update that ended with err, and what the next plan shows.
func (op *Operation) getUpdateAdvice(ctx context.Context, err error) string {
	if errors.Is(err, errNotReplaced) {
		_ = op.ReadStatus(ctx) // after an error the last state is reported
	}
	advice := strings.TrimSpace(op.Record.DescribeJobs() + " The next plan shows the remaining changes.")
	if errors.Is(err, errNotReplaced) && op.Record.State == job.Running {
		advice = fmt.Sprintf("The update did not stop job %s. State keeps it and its old values, so the next plan shows the change again.",
			op.Record.ID)
	}
	if errors.Is(err, errIncompatible) {
		advice += ` Map renamed transforms with transform_name_mapping. ` +
			`To start without the pipeline's state, set on_incompatible_update = "drain_and_relaunch", ` +
			`or rollout.strategy = "parallel".`
	}
	return advice
}

// CreateJob launches a resource's first job and waits for it. expectedDigest may be empty.
func (e *Executor) CreateJob(ctx context.Context, desired *options.Resolved, expectedDigest string) Result {
	e.renames.reset()
	nameIsGenerated := !desired.Has(options.Name)
	if nameIsGenerated {
		desired = desired.With(options.Config{options.Name: desired.DefaultName()})
	}
	record := job.NewRecord(e.SelectDriver(desired), desired)
	if job.GetPolicy(desired).Stopped {
		return Result{Record: record}
	}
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
