package dataflow

import (
	"context"
	"fmt"
	"maps"
	"slices"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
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

// submitBetweenSnapshots calls submit when the job to update is taking no snapshot, since it rejects an
// update meanwhile. It ignores errors of snapshots.list, for which an update needs no permission.
func (b *jobBackend) submitBetweenSnapshots(ctx context.Context, jobLocation job.Location, jobID string, submit func() error) error {
	if jobID == "" {
		return submit()
	}
	location := gcp.Location(jobLocation)
	var before []*api.Snapshot
	err := b.poll(ctx, func() (bool, error) {
		before, _ = b.client.ListSnapshots(ctx, location, jobID)
		inProgress := slices.ContainsFunc(before, isSnapshotInProgress)
		if inProgress {
			b.session.Logf(ctx, "waiting for the snapshot of %s to complete", jobID)
		}
		return !inProgress, wait.GetContextError(ctx)
	})
	if err != nil {
		return backend.Mark(fmt.Errorf("waiting until job %s is taking no snapshot: %w", jobID, err), backend.ErrNotSubmitted)
	}
	if err = submit(); err == nil || backend.IsRetryable(err) {
		return err
	}
	if after, _ := b.client.ListSnapshots(ctx, location, jobID); len(removeKnownSnapshots(after, before)) > 0 {
		return backend.Mark(err, backend.ErrThrottled) // a snapshot started first, so a later request can succeed
	}
	return err
}
