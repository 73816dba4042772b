package dataflow

import (
	"context"
	"maps"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (b *jobBackend) PrepareLaunch(ctx context.Context, request *backend.SubmitRequest) error {
	if launch := request.Launch; launch.Parallel && launch.ReplacedJobID == "" && launch.JobName == "" {
		name, err := b.chooseParallelName(ctx, getLaunchRef(request), request.CurrentJobID)
		if err != nil {
			return classifyError(err)
		}
		launch.JobName = name
	}
	if name := request.Launch.JobName; name != "" {
		request.Options = request.Options.With(options.Config{options.Name: name})
	}
	if b.kind == options.Program {
		return b.prepareProgram(ctx, request)
	}
	return b.prepareTemplate(ctx, request)
}

func (b *jobBackend) SubmitJob(ctx context.Context, request *backend.SubmitRequest) error {
	b.submitted = true
	if b.kind == options.Program {
		return b.submitBetweenSnapshots(ctx, request, b.submitProgram)
	}
	return b.submitBetweenSnapshots(ctx, request, b.submitTemplate)
}

// buildLaunchOptions returns what the provider adds to the configured options.
func buildLaunchOptions(request *backend.SubmitRequest) options.Launch {
	labels := map[string]string{options.LaunchLabel: request.Launch.Token, options.HashLabel: string(request.Hash)}
	maps.Copy(labels, request.Launch.Labels)
	if len(request.Options.Secrets()) > 0 {
		labels[options.SecretsLabel] = "true"
	}
	return options.Launch{
		Labels: labels, Update: request.Launch.ReplacedJobID != "", Restore: request.CurrentJobID == "" || request.SnapshotID != "",
		Async: request.Options.Text(options.WaitUntil) != options.WaitDone,
	}
}

// getLaunchRef returns the name and the location of the job that request launches.
func getLaunchRef(request *backend.SubmitRequest) job.Ref {
	return job.Ref{Name: request.Options.Text(options.Name), Location: job.GetLocation(request.Options)}
}

// getExpectedType returns the type to assume until Dataflow reports one.
func getExpectedType(streaming, batch bool) job.Type {
	switch {
	case streaming:
		return job.Streaming
	case batch:
		return job.Batch
	}
	return ""
}
