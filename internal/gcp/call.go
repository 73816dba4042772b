package gcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/googleapis/gax-go/v2/callctx"

	"terraform.local/terraform-provider-beam/internal/redact"
	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// maxConsecutiveFailures is the number of consecutive transient errors after which a call fails.
	maxConsecutiveFailures = 7
	// quotaRetryTimeout bounds the retries after HTTP 429. The quota is per minute.
	quotaRetryTimeout = 15 * time.Minute
	// MaxPageCount limits the pages of one list, so that a server that always returns a new token is not
	// followed indefinitely.
	MaxPageCount = 1000
)

// ErrTooManyPages means that a list has more pages than its limit. It is not transient.
var ErrTooManyPages = errors.New("the list has too many pages")

// getQuotaProject returns the quota project for a call to project, or "" for Google's default.
func (c *Client) getQuotaProject(ctx context.Context, s *services, project string) string {
	if c.config.UserProjectOverride {
		return cmp.Or(c.config.BillingProject, project)
	}
	credentialsProject, _ := s.credentials.QuotaProjectID(ctx) // the credentials may have none
	return credentialsProject
}

// apiCall makes one request with a context that carries its headers.
type apiCall[T any] = func(ctx context.Context, s *services) (*T, error)

// callWithoutRetry makes one attempt, for a call that is not idempotent.
func callWithoutRetry[T any](ctx context.Context, c *Client, project string, call apiCall[T]) (*T, error) {
	s, err := c.getServices()
	if err != nil {
		return nil, err
	}
	if quotaProject := c.getQuotaProject(ctx, s, project); quotaProject != "" {
		ctx = callctx.SetHeaders(ctx, "X-Goog-User-Project", quotaProject)
	}
	result, err := call(ctx, s)
	if err == nil && result == nil {
		return nil, ErrIncomplete // the body is null, which is not an empty object or list
	}
	return result, convertError(err, redact.FromContext(ctx))
}

// callWithRetry retries an idempotent call after a transient error or HTTP 429.
func callWithRetry[T any](ctx context.Context, c *Client, project string, call apiCall[T]) (*T, error) {
	failures := 0
	return backoff.Retry(ctx, func() (*T, error) {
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

// readPages calls readPage with each page token, starting with "", at most maxPageCount times.
func readPages(maxPageCount int, readPage func(token string) (nextToken string, err error)) error {
	token, seen := "", map[string]bool{}
	for range maxPageCount {
		var err error
		if token, err = readPage(token); err != nil || token == "" {
			return err
		}
		if seen[token] {
			return fmt.Errorf("%w: page token %q was returned twice", ErrIncomplete, token)
		}
		seen[token] = true
	}
	return fmt.Errorf("%w: page %d still has a nextPageToken", ErrTooManyPages, maxPageCount)
}
