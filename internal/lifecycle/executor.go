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
)

// Executor runs the operations of one configured provider. It is safe for concurrent use.
type Executor struct {
	Defaults job.Defaults
	// SelectDriver is the only function that reads the runner.
	SelectDriver func(config *options.Resolved) backend.Driver
	Log          func(ctx context.Context, message string)

	// plannedSnapshots is the set of job.Ref, without IDs, of which this plan takes a snapshot.
	plannedSnapshots sync.Map
	// refreshedStates maps a job ID to the job.State that RefreshJob read.
	refreshedStates sync.Map
	// claimedTokens is the set of journal entries that belong to an operation of this run.
	claimedTokens sync.Map
	renames       renameDetector
}

// Result is the outcome of an operation. Its diagnostics hold no secrets.
type Result struct {
	// Record is what state must hold, also after an error. It is nil if there is no job.
	Record      *job.Record
	Diagnostics []diagnostic.Diagnostic
}

// UpdateJob makes the job match a configuration that does not replace the resource. expectedDigest may be empty.
func (e *Executor) UpdateJob(ctx context.Context, record *job.Record, desired *options.Resolved, expectedDigest string) Result {
	ctx, op := e.startOperation(ctx, record, desired, job.GetTimeout(desired.Config(), "update"))
	op.expectedDigest = expectedDigest
	launchedOptions := record.Options
	plan := job.BuildPlan(record, desired)
	err := op.runApprovedPlan(ctx, plan)
	if plan.MayChangeJob() {
		op.releaseSources(ctx, record.ListSourceDigests())
	}
	// The resource is not tainted, so no creation may continue with its job. The entry is completed last: a
	// complete entry whose token is still in state tells DeleteJob that another resource manages the job.
	if isInterrupted(ctx) {
		op.keepJournalEntryOpen()
	} else if token := record.Private.OpenLaunchToken; token != "" {
		if journal, err := op.readJournal(ctx, launchedOptions); err == nil {
			op.completeJournalEntry(ctx, journal, token)
		}
	}
	return op.finish(ctx, "update", err, op.getUpdateAdvice(ctx, err))
}

// getUpdateAdvice says which jobs run after an update that ended with err, and what the next plan shows.
func (op *operation) getUpdateAdvice(ctx context.Context, err error) string {
	if err == nil {
		return ""
	}
	if errors.Is(err, errNotReplaced) {
		_ = op.readStatus(ctx, backend.ReadOptions{}) // after an error the last state is reported
	}
	advice := strings.TrimSpace(op.describeJobs() + " The next plan shows the remaining changes.")
	if errors.Is(err, errNotReplaced) && op.record.State == job.Running {
		advice = fmt.Sprintf("The update did not stop job %s. State keeps it and its old values, so the next plan shows the change again.", op.record.ID)
	}
	if errors.Is(err, errIncompatible) {
		advice += ` Map renamed transforms with transform_name_mapping. To start without the pipeline's state, set on_incompatible_update = "drain_and_relaunch", ` +
			`or rollout.strategy = "parallel".`
	}
	return advice
}

// RefreshJob updates record from the backend.
func (e *Executor) RefreshJob(ctx context.Context, record *job.Record) Result {
	if !e.Defaults.CanCallService() {
		if record.Platform.GetCapabilities().Synchronous {
			return Result{Record: record}
		}
		return Result{Record: record, Diagnostics: []diagnostic.Diagnostic{diagnostic.NewWarning("Job not refreshed",
			"The provider's credentials or endpoints are not known until apply, so this plan uses the job as state has it.")}}
	}
	ctx, op := e.startOperation(ctx, record, nil, job.Timeout{})
	err := op.refreshRecord(ctx)
	e.refreshedStates.Store(record.ID, record.State)
	return op.finish(ctx, "read", err, "")
}
