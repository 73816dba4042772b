package gcp

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// maxConsecutiveFailures is the number of consecutive transient errors after which a call fails.
	maxConsecutiveFailures = 7
	// quotaRetryTimeout bounds the retries after HTTP 429. The quota is per minute.
	quotaRetryTimeout = 15 * time.Minute
)

// callWithRetry retries an idempotent call after a transient error or HTTP 429.
func callWithRetry[T any](ctx context.Context, c *Client, project string, call func(callAttempt) (T, error)) (T, error) {
	failures := 0
	return backoff.Retry(ctx, func() (T, error) {
		result, err := callWithoutRetry(ctx, c, project, call)
		if IsTransient(err) {
			failures++
		} else {
			// A wait for quota takes many attempts, and isolated transient errors among them must not add up.
			failures = 0
		}
		if err == nil || IsThrottled(err) || IsTransient(err) && failures < maxConsecutiveFailures {
			return result, err
		}
		return result, backoff.Permanent(err)
	}, backoff.WithBackOff(wait.NewBackOff()), backoff.WithMaxElapsedTime(quotaRetryTimeout))
}
