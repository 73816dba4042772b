package wait

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrInterrupted is the error of a context that a signal cancelled.
var ErrInterrupted = errors.New("the run was interrupted")

// TimeoutError is the cause of a context whose deadline expired.
type TimeoutError struct {
	// Attribute is the attribute that sets Duration. It is empty for a fixed timeout.
	Attribute string
	Duration  time.Duration
}

func (e TimeoutError) Error() string {
	if e.Attribute == "" {
		return fmt.Sprintf("the timeout of %s expired", FormatDuration(e.Duration))
	}
	return fmt.Sprintf("%s = %q expired", e.Attribute, FormatDuration(e.Duration))
}

// FormatDuration is Duration.String without trailing zero units: "1h", not "1h0m0s".
func FormatDuration(duration time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(duration.String())
}

// WithTimeout returns a context that ends with a TimeoutError after duration. Zero is no timeout.
func WithTimeout(ctx context.Context, attribute string, duration time.Duration) (context.Context, context.CancelFunc) {
	if duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, duration, TimeoutError{attribute, duration})
}

// IsTimeout reports whether err wraps a TimeoutError.
func IsTimeout(err error) bool {
	_, ok := errors.AsType[TimeoutError](err)
	return ok
}

// GetContextError returns nil if ctx is active, a TimeoutError if its deadline expired, and
// ErrInterrupted otherwise.
func GetContextError(ctx context.Context) error {
	if cause := context.Cause(ctx); cause == nil || IsTimeout(cause) {
		return cause
	}
	return ErrInterrupted
}

const gracePeriod = 10 * time.Second

// WithGracePeriod returns a context that is cancelled gracePeriod after parent, so that a launch can
// still read its job ID after SIGINT.
func WithGracePeriod(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		_ = Sleep(ctx, gracePeriod) // an error means that ctx is already cancelled
		cancel()
	})
	return ctx, func() {
		stop()
		cancel()
	}
}
