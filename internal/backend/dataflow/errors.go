package dataflow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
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

// MayHaveSecrets is false only if the job is seen to have no secret that the service could quote.
func (d *Driver) MayHaveSecrets(ctx context.Context, ref job.Ref) bool {
	described, err := d.describeJob(ctx, options.Program, ref)
	return err != nil || described.observation.MayHaveWriteOnlyValues || len(described.observation.SecretParameterNames) > 0
}

// accessErrorCodes are returned before the service reads a job, so their messages cannot quote it.
var accessErrorCodes = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests}

// omitServiceText removes the service's text from the error of reading a job whose secrets are unknown.
func omitServiceText(err error) error {
	if response, ok := errors.AsType[*gcp.Error](err); ok && !slices.Contains(accessErrorCodes, response.Code) {
		return fmt.Errorf("%s (Dataflow's message is omitted, since it could quote one of the job's secrets.)", response.FormatStatus())
	}
	return err
}
