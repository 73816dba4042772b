package dataflow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// MayHaveSecrets is false only if the job is seen to have no secret that the service could quote.
func (d *Driver) MayHaveSecrets(ctx context.Context, ref job.Ref) bool {
	description, err := d.client.DescribeJob(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil {
		return true
	}
	observation := observe.ReadJob(convertToFields(description), options.Program)
	return observation.MayHaveWriteOnlyValues || len(observation.SecretParameterNames) > 0
}

// haveSameSecrets compares the parameters that job.Details omits.
func (b *jobBackend) haveSameSecrets(first, second *api.Job) bool {
	return observe.ReadJob(convertToFields(first), b.kind).HasSameSecrets(observe.ReadJob(convertToFields(second), b.kind))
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
