package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// The kinds of error on which the executor branches. They are attached with backend.Mark.
var (
	// errJobTerminated means that the job ended before it satisfied wait_until.
	errJobTerminated = errors.New("job terminated")
	// errNotReplaced means that an update job terminated, and did not replace the current job.
	errNotReplaced = errors.New("job not replaced")
	// errIncompatible means that errNotReplaced was caused by the compatibility check.
	errIncompatible = errors.New("incompatible update")
	// errSubmitFailed means that a submission ended with an error.
	errSubmitFailed = errors.New("submission failed")
	// errUnhealthy means that an active job failed its health check.
	errUnhealthy = errors.New("job unhealthy")
	// errNotScaled means that an in-flight update failed, and that the job keeps running.
	errNotScaled = errors.New("job not scaled")
)

// Request describes an operation.
type Request struct {
	Record *job.Record
	// Desired is nil unless the operation applies a configuration.
	Desired *options.Resolved
	Timeout job.Timeout
	// Verb completes the summary "Unable to ... job" of an error.
	Verb string
	// ExpectedDigest is the template digest that the plan was made for, or "".
	ExpectedDigest string
}

// Operation is the state of one Terraform call on one job.
type Operation struct {
	*reporter
	Session  backend.Session
	backend  backend.Backend
	executor *Executor

	desired        *options.Resolved
	expectedDigest string
	// launchFlags holds the fields that every SubmitRequest of the operation shares.
	launchFlags backend.SubmitRequest
	// preparedRequest is the result of a PrepareStep, until its SubmitStep runs.
	preparedRequest *backend.SubmitRequest
	// entry is the journal entry that the end of the operation completes, if its token is set.
	entry journalEntry
	// isJournalLocal is true if the entry was opened on this machine only, which has been reported.
	isJournalLocal bool
	// outcome is passed to Backend.Close.
	outcome backend.Outcome
	// isFirstVerification is true if no earlier run has checked the job's health.
	isFirstVerification bool
	// health is nil until a health check starts.
	health *healthEvaluator
	// otherJobIDs are the resource's jobs other than the current one that this operation has seen.
	otherJobIDs []string
	// status is the latest status of the record's job. It is nil until this operation reads one.
	status *job.Status
}

// Run opens the job's backend and calls run, with a context that request.Timeout limits.
func (e *Executor) Run(ctx context.Context, request Request, run func(context.Context, *Operation) error) Result {
	record := request.Record
	e.Defaults.SetMovedLocation(record, request.Desired)
	config := cmp.Or(request.Desired, record.Options)
	op := &Operation{
		reporter: newReporter(record, request.Desired, e.Log), executor: e, desired: request.Desired, expectedDigest: request.ExpectedDigest,
	}
	logRetry := func(ctx context.Context, err error) { op.logf(ctx, "retrying after: %s", op.formatCause(err)) }
	op.Session = backend.Session{
		Redactor: op.redactor, Logf: op.logf, Claim: op.claim, StopTimeout: job.GetStopTimeout(config.Config()),
		Poller: wait.Poller{IsRetryable: backend.IsRetryable, OnWait: op.reportProgress, OnRetry: logRetry},
	}
	ctx, cancel := withTimeout(redact.NewContext(ctx, op.redactor), request.Timeout)
	defer cancel()
	defer e.claims.Range(func(key, _ any) bool {
		e.claims.CompareAndDelete(key, op)
		return true
	})
	var err error
	if op.backend, err = e.SelectDriver(config).Open(config, op.Session); err == nil {
		err = run(ctx, op)
		op.completeJournalEntry(ctx, op.entry)
		op.outcome.Record = *record
		op.backend.Close(ctx, op.outcome)
	}
	result := Result{Record: record, Diagnostics: op.diagnostics}
	if err != nil {
		summary := fmt.Sprintf("Unable to %s job %q", request.Verb, record.Name())
		result.Diagnostics = append(result.Diagnostics, diagnostic.NewError(summary, op.formatErrorDetail(err)))
	}
	return result
}

func (op *Operation) claim(key any) bool {
	owner, _ := op.executor.claims.LoadOrStore(key, op)
	return owner == op
}

func (op *Operation) poll(ctx context.Context, check func() (done bool, err error)) error {
	return op.Session.Poller.Until(ctx, check)
}

// retry calls call until its error is not retryable.
func (op *Operation) retry(ctx context.Context, call func() error) error {
	return op.poll(ctx, func() (bool, error) { return true, call() })
}

func withTimeout(ctx context.Context, timeout job.Timeout) (context.Context, context.CancelFunc) {
	return wait.WithTimeout(ctx, timeout.Attribute, timeout.Duration)
}
