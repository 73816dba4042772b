package dataflow

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

const permissionAdvice = "Check that the Dataflow API is enabled, and that the provider's identity has roles/dataflow.admin " +
	"in the project and roles/iam.serviceAccountUser on the workers' service account."

// classifyError marks an error of the gcp package with its kind in the backend package. It is idempotent.
func classifyError(err error) error {
	_, hasAdvice := errors.AsType[*backend.JobError](err)
	switch {
	case gcp.IsThrottled(err):
		return backend.Mark(err, backend.ErrThrottled)
	case gcp.IsTransient(err):
		return backend.Mark(err, backend.ErrTransient)
	case gcp.HasCode(err, http.StatusConflict) && !gcp.IsFailedPrecondition(err):
		return backend.Mark(err, backend.ErrNameConflict)
	case gcp.HasCode(err, http.StatusForbidden) && !hasAdvice:
		return backend.WithAdvice(err, permissionAdvice)
	}
	return err
}

// isAccessDenied reports whether the service or a proxy rejected the caller.
func isAccessDenied(err error) bool {
	codes := []int{http.StatusForbidden, http.StatusUnauthorized, http.StatusFound, http.StatusTemporaryRedirect, http.StatusProxyAuthRequired}
	return slices.ContainsFunc(codes, func(code int) bool { return gcp.HasCode(err, code) })
}

// retryAccessErrors repeats a read that was denied, for a few seconds. A token can expire between its check and its use.
func retryAccessErrors[T any](ctx context.Context, read func() (T, error)) (T, error) {
	result, err := read()
	for _, delay := range []time.Duration{500 * time.Millisecond, time.Second, 2 * time.Second} {
		if !isAccessDenied(err) || wait.Sleep(ctx, delay) != nil {
			break
		}
		result, err = read()
	}
	return result, classifyError(err)
}

func (b *jobBackend) ListJobErrors(ctx context.Context, ref job.Ref) ([]string, error) {
	messages, err := b.client.ListErrorMessages(ctx, gcp.Location(ref.Location), ref.ID)
	return messages, classifyError(err)
}
