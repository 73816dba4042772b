package dataflow

import (
	"context"
	"errors"
	"net/http"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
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
	case gcp.IsFailedPrecondition(err):
		return backend.Mark(err, backend.ErrNotReady)
	case gcp.IsNotFound(err):
		return backend.Mark(err, backend.ErrNotFound)
	case gcp.HasCode(err, http.StatusBadRequest):
		return backend.Mark(err, backend.ErrInvalidRequest)
	case gcp.HasCode(err, http.StatusForbidden) && !hasAdvice:
		return &backend.JobError{Cause: backend.Mark(err, backend.ErrAccessDenied), Advice: permissionAdvice}
	case gcp.HasCode(err, http.StatusUnauthorized), gcp.HasCode(err, http.StatusFound), gcp.HasCode(err, http.StatusTemporaryRedirect),
		gcp.HasCode(err, http.StatusProxyAuthRequired):
		return backend.Mark(err, backend.ErrAccessDenied)
	}
	return err
}

func (b *jobBackend) ListJobErrors(ctx context.Context, ref job.Ref) ([]string, error) {
	messages, err := b.client.ListErrorMessages(ctx, gcp.Location(ref.Location), ref.ID)
	return messages, classifyError(err)
}
