package dataflow

import (
	"context"
	"maps"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (b *jobBackend) PrepareLaunch(ctx context.Context, request backend.SubmitRequest) (_ job.PendingLaunch, err error) {
	launch := &request.Launch
	if launch.Parallel && launch.ReplacedJobID == "" && launch.JobName == "" {
		if launch.JobName, err = b.chooseParallelName(ctx, job.GetRef(request.Options), request.Current.ID); err != nil {
			return *launch, classifyError(err)
		}
	}
	if launch.JobName != "" {
		request.Options = request.Options.With(options.Config{options.Name: launch.JobName})
	}
	prepare := b.prepareTemplate
	if b.kind == options.Program {
		prepare = b.prepareProgram
	}
	err = prepare(ctx, &request)
	b.launchOptions = request.Options
	return *launch, err
}

func (b *jobBackend) SubmitJob(ctx context.Context, request backend.SubmitRequest) (backend.SubmitResult, error) {
	request.Options = b.launchOptions
	if err := b.waitUntilNameAvailable(ctx, &request); err != nil || request.Launch.JobID != "" {
		return backend.SubmitResult{Launch: request.Launch, IsUnsent: true}, err
	}
	b.submitted = true
	submit := b.submitTemplate
	if b.kind == options.Program {
		submit = b.submitProgram
	}
	err := b.submitBetweenSnapshots(ctx, request.Current.Ref().Location, request.Launch.ReplacedJobID, func() error {
		return classifyError(submit(ctx, &request))
	})
	return backend.SubmitResult{Launch: request.Launch}, err
}

// buildLaunchOptions returns what the provider adds to the configured options.
func buildLaunchOptions(request *backend.SubmitRequest) options.Launch {
	labels := map[string]string{options.LaunchLabel: request.Launch.Token, options.HashLabel: string(request.Hash)}
	maps.Copy(labels, request.Launch.Labels)
	if len(request.Options.Secrets()) > 0 {
		labels[options.SecretsLabel] = "true"
	}
	return options.Launch{
		Labels: labels, Update: request.Launch.ReplacedJobID != "", Restore: request.Current.ID == "" || request.RestorePointID != "",
		Async: request.Options.Text(options.WaitUntil) != options.WaitDone,
	}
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
