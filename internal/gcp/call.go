package gcp

import (
	"cmp"
	"context"
	"net/http"

	"terraform.local/terraform-provider-beam/internal/redact"
)

// getQuotaProject returns the quota project for a call to project, or "" for Google's default.
func (c *Client) getQuotaProject(ctx context.Context, s *services, project string) string {
	if c.config.UserProjectOverride {
		return cmp.Or(c.config.BillingProject, project)
	}
	credentialsProject, _ := s.credentials.QuotaProjectID(ctx) // the credentials may have none
	return credentialsProject
}

// request is implemented by every call type of the generated clients.
type request interface{ Header() http.Header }

// callAttempt holds the clients and the quota project for one attempt of a call.
type callAttempt struct {
	*services
	quotaProject string
}

// setQuotaProjectHeader sets X-Goog-User-Project on call, if there is a quota project.
func setQuotaProjectHeader[R request](s callAttempt, call R) R {
	if s.quotaProject != "" {
		call.Header().Set("X-Goog-User-Project", s.quotaProject)
	}
	return call
}

// callWithoutRetry makes one attempt, for a call that is not idempotent.
func callWithoutRetry[T any](ctx context.Context, c *Client, project string, call func(callAttempt) (T, error)) (T, error) {
	s, err := c.getServices()
	if err != nil {
		var zero T
		return zero, err
	}
	result, err := call(callAttempt{s, c.getQuotaProject(ctx, s, project)})
	return result, convertError(err, redact.FromContext(ctx))
}
