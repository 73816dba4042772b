package dataflow

import (
	"context"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (b *jobBackend) StopJob(ctx context.Context, ref job.Ref, mode string) error {
	requestedState := job.Drained
	if mode == options.Cancel {
		requestedState = job.Cancelled
	}
	return classifyError(b.client.RequestState(ctx, gcp.Location(ref.Location), ref.ID, string(requestedState)))
}

func (b *jobBackend) ForceCancelJob(ctx context.Context, ref job.Ref) error {
	return classifyError(b.client.ForceCancel(ctx, gcp.Location(ref.Location), ref.ID))
}

func (b *jobBackend) ResumeJob(ctx context.Context, ref job.Ref) error {
	return classifyError(b.client.RequestState(ctx, gcp.Location(ref.Location), ref.ID, string(job.Running)))
}
