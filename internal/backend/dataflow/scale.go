package dataflow

import (
	"context"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (b *jobBackend) ScaleJob(ctx context.Context, ref job.Ref, desired *options.Resolved, optionNames []string) error {
	fields, mask := desired.BuildScalingUpdate(optionNames)
	params, err := convertFromFields[api.RuntimeUpdatableParams](fields)
	if err != nil {
		return err
	}
	return classifyError(b.client.UpdateInFlight(ctx, gcp.Location(ref.Location), ref.ID, params, mask))
}

func (b *jobBackend) ListSchedules(ctx context.Context, ref job.Ref) ([]any, error) {
	response, err := b.client.GetJobSchedules(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil || response.RuntimeUpdatableParams == nil {
		return nil, classifyError(err)
	}
	return options.ConvertSchedules(convertToFields(response.RuntimeUpdatableParams)), nil
}
