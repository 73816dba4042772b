package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/redact"
)

// reporter writes one operation's log lines and diagnostics, without secrets.
type reporter struct {
	Record      *job.Record
	redactor    redact.Redactor
	diagnostics []diagnostic.Diagnostic
	progress    progress
	// launched is true if this operation launched the job that it now acts on, so redactor has its secrets.
	launched bool
	// noEarlierSecrets is true if no job from an earlier run has secrets.
	noEarlierSecrets bool
	// launchedJobIDs are the jobs that this operation launched.
	launchedJobIDs []string

	log       func(ctx context.Context, message string)
	logPrefix string
	// logMutex guards lastLine, since a program's output is logged concurrently.
	logMutex sync.Mutex
	lastLine string
}

func newReporter(record *job.Record, desired *options.Resolved, log func(context.Context, string)) *reporter {
	pending := record.PendingLaunch
	r := &reporter{
		Record: record, redactor: redact.New(nil), log: log, logPrefix: fmt.Sprintf("job %q: ", record.Name()),
		noEarlierSecrets: record.NoSecrets && (pending == nil || pending.NoSecrets),
	}
	r.redactor.AddSecrets(record.Options.Config().FindLikelySecrets()...)
	if pending != nil {
		r.redactor.AddSecrets(pending.Config.FindLikelySecrets()...)
	}
	if desired != nil {
		r.redactor.AddSecrets(slices.Concat(desired.Secrets(), desired.Config().FindLikelySecrets())...)
	}
	return r
}

// logf writes a line, unless it equals the previous one.
func (r *reporter) logf(ctx context.Context, format string, args ...any) {
	r.logMutex.Lock()
	defer r.logMutex.Unlock()
	if line := fmt.Sprintf(format, args...); line != r.lastLine {
		r.lastLine = line
		r.log(ctx, r.redactor.Redact(r.logPrefix+line))
	}
}

// Warn adds a warning about the job.
func (r *reporter) Warn(predicate string, paragraphs ...string) {
	r.diagnostics = append(r.diagnostics, r.Record.NewWarning(predicate, paragraphs...))
}

func (r *reporter) warnAboutError(predicate string, err error, advice string) {
	detail := r.formatErrorDetail(backend.WithAdvice(err, advice))
	r.diagnostics = append(r.diagnostics, diagnostic.NewWarning(fmt.Sprintf("Job %q %s", r.Record.Name(), predicate), detail))
}

// SetNoSecrets states whether the job is known to have no secrets, so that the service may be quoted.
func (r *reporter) SetNoSecrets(noSecrets bool) { r.noEarlierSecrets = noSecrets }

// canQuoteService reports whether redactor has every secret that the service's text about err could hold.
func (r *reporter) canQuoteService(err error) bool {
	// Until an update has replaced the earlier job, its errors can quote that job's secrets. Those may
	// differ from the configured ones even if their version is the same.
	isUpdating := r.Record.IsActive() && !slices.Contains(r.launchedJobIDs, r.Record.ID)
	return r.noEarlierSecrets || r.launched && !isUpdating && !errors.Is(err, backend.ErrAboutPreviousJob)
}

func (r *reporter) formatOmission() string {
	return "(" + r.Record.Platform.GetCapabilities().Name + "'s message is omitted, since it could quote one of the job's secrets. The console has it.)"
}

// formatCause returns the text of err without secrets.
func (r *reporter) formatCause(err error) string {
	text := err.Error()
	if response, ok := errors.AsType[backend.ResponseError](err); ok && !r.canQuoteService(err) {
		text = strings.Replace(text, response.Error(), response.FormatStatus()+" "+r.formatOmission(), 1)
	}
	return r.redactor.Redact(text)
}

// formattedError is the finished detail of a diagnostic, to which only advice is added.
type formattedError string

func (e formattedError) Error() string { return string(e) }

// formatErrorDetail returns the cause of err, the job's messages, the job's reference and the advice.
func (r *reporter) formatErrorDetail(err error) string {
	subject, messages, advice := r.Record, "", ""
	for jobErr := range backend.UnwrapJobErrors(err) {
		if messages == "" {
			messages = r.redactor.Redact(r.Record.FormatMessages(jobErr.Messages))
		}
		if jobErr.JobID != "" && subject == r.Record {
			subject = r.Record.WithJob(jobErr.JobID, jobErr.State)
		}
		advice = diagnostic.JoinParagraphs(jobErr.Advice, advice)
	}
	if detail, ok := errors.AsType[formattedError](err); ok {
		return diagnostic.JoinParagraphs(string(detail), advice)
	}
	if messages != "" && !r.canQuoteService(err) {
		messages = r.formatOmission()
		if errors.Is(err, errIncompatible) {
			messages = "The new pipeline is not compatible with the running job. " + messages
		}
	}
	return diagnostic.JoinParagraphs(diagnostic.FormatSentence(r.formatCause(err)), messages, subject.FormatReference(), advice)
}
