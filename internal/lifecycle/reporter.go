package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/wait"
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
	return "(" + r.Record.Platform.GetCapabilities().Name + "'s message is omitted, since it could quote one of the job's secrets. " +
		"The console has it.)"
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
	for jobErr, ok := errors.AsType[*backend.JobError](err); ok; jobErr, ok = errors.AsType[*backend.JobError](jobErr.Cause) {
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
	r.SendProgress(ctx, message)
}

// ReportOutcome reports the job's state at the end of an operation that writes no Terraform state.
func (r *reporter) ReportOutcome(ctx context.Context) {
	r.SendProgress(ctx, fmt.Sprintf("job %s is %s", r.Record.ID, r.Record.State.Describe()))
}

// SendProgress logs message, and passes it to the handler of WithProgressHandler.
func (r *reporter) SendProgress(ctx context.Context, message string) {
	r.logf(ctx, "%s", message)
	if handle, ok := ctx.Value(progressHandlerKey{}).(func(string)); ok {
		handle(r.logPrefix + message)
	}
}
