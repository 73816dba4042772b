package backend

import (
	"errors"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/job"
)

// The kinds of error. With them the executor needs no HTTP status and no message text.
var (
	// ErrTransient means that a retry may succeed, and that the request may have taken effect.
	ErrTransient = errors.New("transient error")
	// ErrThrottled means that a rate quota rejected the request.
	ErrThrottled = errors.New("rate quota exceeded")
	// ErrNameConflict means that another active job has the name.
	ErrNameConflict = errors.New("name conflict")
	// ErrUndecided means that a starting job does not yet show which launch it comes from.
	ErrUndecided = errors.New("job origin undecided")
	// ErrNotSubmitted means that a submission certainly left no job.
	ErrNotSubmitted = errors.New("job not submitted")
	// ErrUntraceable means that a launch may have left a job that no search can find. Its journal entry blocks another launch.
	ErrUntraceable = errors.New("job not traceable")
	// ErrJournalNotShared means that a journal entry was written on this machine instead of the configured location.
	ErrJournalNotShared = errors.New("journal not shared")
	// ErrAboutPreviousJob marks an error about the job that a launch replaces, whose secrets are unknown.
	ErrAboutPreviousJob = errors.New("error about the previous job")
)

type markedError struct{ cause, kind error }

func (e markedError) Error() string        { return e.cause.Error() }
func (e markedError) Unwrap() error        { return e.cause }
func (e markedError) Is(target error) bool { return target == e.kind }

// Mark returns an error with the text of err for which errors.Is(result, kind) holds. It returns nil if err is nil.
func Mark(err, kind error) error {
	if err == nil {
		return nil
	}
	return markedError{err, kind}
}

// IsRetryable reports whether err is ErrTransient, ErrThrottled or ErrUndecided.
func IsRetryable(err error) bool {
	return errors.Is(err, ErrTransient) || errors.Is(err, ErrThrottled) || errors.Is(err, ErrUndecided)
}

// ResponseError is an error response of a service. Its text can quote a job's parameters.
type ResponseError interface {
	error
	// FormatStatus returns the error without the service's text.
	FormatStatus() string
}

// JobError is an error with further paragraphs for its diagnostic.
type JobError struct {
	Cause error
	// Messages are the job's own error messages.
	Messages []string
	// JobID and State identify the job at fault, if that is not the resource's job.
	JobID string
	State job.State
	// Advice is the next step for the user.
	Advice string
}

func (e *JobError) Error() string { return e.Cause.Error() }
func (e *JobError) Unwrap() error { return e.Cause }

// WithAdvice adds the user's next step to err. It returns nil if err is nil.
func WithAdvice(err error, advice string) error {
	if err == nil {
		return nil
	}
	return &JobError{Cause: err, Advice: advice}
}

// CheckExpectedDigest fails if expected is set and differs from actual, the digest of the code at path.
func CheckExpectedDigest(path, expected, actual string) error {
	if expected == "" || expected == actual {
		return nil
	}
	return WithAdvice(fmt.Errorf("%s changed after the plan was made: its digest is %s, but triggers has %s. Nothing was stopped or launched",
		path, actual, expected), "Make a new plan. If that entry of triggers is no longer the template's digest, give it another key.")
}
