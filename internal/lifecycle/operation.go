package lifecycle

import (
	"cmp"
	"context"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// operation is the state of one Terraform call on one resource.
type operation struct {
	*reporter
	backend  backend.Backend
	poller   wait.Poller
	executor *Executor

	// desired is nil for a refresh or a destroy.
	desired         *options.Resolved
	stopTimeout     job.Timeout
	nameIsGenerated bool
	// expectedDigest is the template digest that the plan was made for, or "".
	expectedDigest string
	// preparedRequest is the result of a PrepareStep, until its SubmitStep runs.
	preparedRequest *backend.SubmitRequest
	// journalToken is the entry of journal that finish completes, or "".
	journal      launchJournal
	journalToken string
	// isFirstVerification is true if no earlier run has checked the job's health.
	isFirstVerification bool
	progress            progress
	// health is nil until a health check starts.
	health *healthEvaluator
	// replacedJobIDs are the resource's jobs that this operation has seen replaced or retired.
	replacedJobIDs []string
	// status is the latest status of the record's job. It is nil until this operation reads one.
	status *job.Status
	cancel context.CancelFunc
}

// startOperation returns a context that timeout limits. The caller must call finish or close.
func (e *Executor) startOperation(ctx context.Context, record *job.Record, desired *options.Resolved, timeout job.Timeout) (context.Context, *operation) {
	if record.Private.Moved {
		e.Defaults.SetMovedLocation(record, desired)
	}
	config := cmp.Or(desired, record.Options)
	op := &operation{reporter: newReporter(record, desired, e.Log), executor: e, desired: desired, stopTimeout: job.GetStopTimeout(config.Config())}
	op.poller = wait.Poller{IsRetryable: backend.IsRetryable, OnWait: op.reportProgress, OnRetry: func(ctx context.Context, err error) {
		op.logf(ctx, "retrying after: %s", op.formatCause(err))
	}}
	op.backend = e.SelectDriver(config).Open(config, backend.Session{Redactor: op.redactor, Poller: op.poller, Logf: op.logf, StopTimeout: op.stopTimeout})
	ctx, op.cancel = withTimeout(redact.NewContext(ctx, op.redactor), timeout)
	return ctx, op
}

func withTimeout(ctx context.Context, timeout job.Timeout) (context.Context, context.CancelFunc) {
	return wait.WithTimeout(ctx, timeout.Attribute, timeout.Duration)
}

func (op *operation) close(ctx context.Context) {
	op.backend.Close(ctx)
	op.cancel()
}

// finish closes the operation. It reports err, unless nil, as a failure to perform verb.
func (op *operation) finish(ctx context.Context, verb string, err error, advice string) Result {
	op.completeJournalEntry(ctx, op.journal, op.journalToken)
	op.close(ctx)
	result := Result{Record: op.record, Diagnostics: op.warnings}
	if err != nil {
		result.Diagnostics = append(result.Diagnostics, diagnostic.NewError(fmt.Sprintf("Unable to %s job %q", verb, op.record.Name()), op.formatErrorDetail(err, advice)))
	}
	return result
}
