// Package wait holds the provider's polling loop, timeouts and interrupt handling.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Poller repeats a check until it reports completion.
type Poller struct {
	// IsRetryable, unless nil, selects the errors that do not end the wait.
	IsRetryable func(error) bool
	// OnRetry, unless nil, receives each such error.
	OnRetry func(ctx context.Context, err error)
	// OnWait, unless nil, is called before each pause.
	OnWait func(ctx context.Context)
}

// Until calls check until it returns true or an error that is not retryable, or until ctx ends.
// Retryable errors have no limit, since a job that is no longer polled can be lost.
func (p Poller) Until(ctx context.Context, check func() (done bool, err error)) error {
	for start := time.Now(); ; {
		done, err := check()
		retryable := err != nil && p.IsRetryable != nil && p.IsRetryable(err)
		switch {
		case err == nil && done:
			return nil
		case ctx.Err() != nil && (err == nil || retryable || errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
			return GetContextError(ctx)
		case err != nil && !retryable:
			return err
		case err != nil && p.OnRetry != nil:
			p.OnRetry(ctx, err)
		}
		if p.OnWait != nil {
			p.OnWait(ctx)
		}
		if contextErr := Sleep(ctx, computePollInterval(time.Since(start))); contextErr != nil {
			if err != nil {
				return fmt.Errorf("%w, after: %w", contextErr, err)
			}
			return contextErr
		}
	}
}

// computePollInterval grows from 25 ms to 5 s with the elapsed time.
func computePollInterval(elapsed time.Duration) time.Duration {
	initial := min(25*time.Millisecond+elapsed/2, 250*time.Millisecond)
	return min(max(elapsed/25, initial), 5*time.Second)
}

// Sleep returns nil after duration, or GetContextError if ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return GetContextError(ctx)
	case <-timer.C:
		return nil
	}
}

// NewBackOff returns the delays between the attempts of one call. They double from 200 ms to 15 s, with jitter.
func NewBackOff() backoff.BackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 15 * time.Second,
	}
}
