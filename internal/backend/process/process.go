// Package process runs a Beam program on a runner for which the job lasts as long as the program.
package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// jobIDPrefix is part of the state format.
const jobIDPrefix = "run-"

// Driver implements backend.Driver.
type Driver struct{}

// GetCapabilities implements job.Platform.
func (Driver) GetCapabilities() job.Capabilities {
	return job.Capabilities{Name: "The program", Synchronous: true}
}

// ClassifyChange implements job.Platform. A change to what the program computes runs it again.
func (Driver) ClassifyChange(_ job.Record, _ *options.Resolved, change options.Change) options.ChangeClass {
	if change.Change == options.StateOnly || !change.AffectsResult() {
		return options.StateOnly
	}
	return options.Replace
}

// FormatConsoleURL implements job.Platform. A local run has no page.
func (Driver) FormatConsoleURL(job.Ref) string { return "" }

// FormatAdvice implements job.Platform. A local run never outlives the apply.
func (Driver) FormatAdvice(job.Ref, job.Advice) string { return "" }

// CheckPlan implements backend.Driver. The program may be built later in the same apply.
func (Driver) CheckPlan(context.Context, backend.PlanCheck) []diagnostic.Diagnostic { return nil }

// ReadSource implements backend.Driver.
func (Driver) ReadSource(_ context.Context, config *options.Resolved) (backend.Source, error) {
	digest, err := backend.HashCommandFiles(config)
	return backend.Source{Digest: digest}, err
}

// Open implements backend.Driver.
func (Driver) Open(config *options.Resolved, session backend.Session) (backend.Backend, error) {
	if cluster := config.DescribeCluster(); cluster != "" {
		return clusterBackend{processBackend{session}, cluster}, nil
	}
	return processBackend{session}, nil
}

// processBackend has a job ID only for a program that has exited with status 0.
type processBackend struct{ session backend.Session }

func (processBackend) PrepareLaunch(_ context.Context, request backend.SubmitRequest) (job.PendingLaunch, error) {
	return request.Launch, nil
}

func (b processBackend) SubmitJob(ctx context.Context, request backend.SubmitRequest) (backend.SubmitResult, error) {
	if request.NameIsGenerated {
		// A program that imports no runner's flags rejects the name flag.
		request.Options = request.Options.With(options.Config{options.Name: nil})
	}
	err := b.runProgram(ctx, request)
	if err == nil {
		request.Launch.JobID = jobIDPrefix + request.Launch.Token
	}
	return backend.SubmitResult{Launch: request.Launch}, backend.Mark(err, backend.ErrNotSubmitted)
}

func (b processBackend) runProgram(ctx context.Context, request backend.SubmitRequest) error {
	process, err := backend.Command{Options: request.Options, Launch: options.Launch{Labels: request.Launch.Labels}}.Start(ctx, b.session)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		process.Stop()
		return backend.WrapWithOutput(fmt.Errorf("%w, so the program was terminated", wait.GetContextError(ctx)), process)
	case <-process.Done():
	}
	if err := process.Err(); err != nil {
		return backend.WrapWithOutput(fmt.Errorf("the program failed: %w", err), process)
	}
	return nil
}

func (processBackend) FindLaunchedJob(_ context.Context, _ job.Ref, launch job.PendingLaunch) (job.PendingLaunch, error) {
	return launch, nil
}

func (processBackend) GetJobStatus(_ context.Context, ref job.Ref, _ backend.ReadOptions) (job.Status, error) {
	return job.Status{Ref: ref, State: job.Done}, nil
}

func (processBackend) ListJobErrors(context.Context, job.Ref) ([]string, error) { return nil, nil }

func (processBackend) StopJob(context.Context, job.Record, string) (backend.StopResult, error) {
	return backend.StopResult{}, errors.ErrUnsupported
}

func (processBackend) Close(context.Context, backend.Outcome) {}

const rerunAdvice = "Check the job on the cluster, and stop it if it still runs. " +
	"To run the program again, add or change a value in triggers."

// clusterBackend runs a program whose job can outlive it. No search finds that job, so an open journal entry blocks
// another run of the same launch.
type clusterBackend struct {
	processBackend
	cluster string
}

var _ backend.Journal = clusterBackend{}

func (b clusterBackend) SubmitJob(ctx context.Context, request backend.SubmitRequest) (backend.SubmitResult, error) {
	result, err := b.processBackend.SubmitJob(ctx, request)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok && !exitErr.Exited() || ctx.Err() != nil {
		err = backend.WithAdvice(backend.Mark(err, backend.ErrUntraceable), "Its job may still be running on "+b.cluster+". "+rerunAdvice)
	}
	return result, err
}

func (b clusterBackend) FindLaunchedJob(_ context.Context, _ job.Ref, launch job.PendingLaunch) (job.PendingLaunch, error) {
	err := errors.New("an earlier run with this configuration did not exit by itself, " +
		"so its job may be running or may have finished on " + b.cluster)
	return launch, backend.WithAdvice(backend.Mark(err, backend.ErrUntraceable), "The program was not run. "+rerunAdvice)
}

// getJournal returns the journal of config, and config without a generated name. Both are part of the state format.
func (b clusterBackend) getJournal(config *options.Resolved) (backend.FileJournal, *options.Resolved) {
	if config.Text(options.Name) == config.DefaultName() {
		config = config.With(options.Config{options.Name: nil})
	}
	// The journal's own key needs a project, which this run may lack.
	return backend.FileJournal{ServiceURL: b.cluster + " " + string(config.ComputeLaunchHash()), Logf: b.session.Logf}, config
}

func (b clusterBackend) ListJournalEntries(ctx context.Context, config *options.Resolved) (map[string]bool, error) {
	journal, config := b.getJournal(config)
	return journal.ListJournalEntries(ctx, config)
}

func (b clusterBackend) WriteJournalEntry(ctx context.Context, config *options.Resolved, token string, complete bool) error {
	journal, config := b.getJournal(config)
	return journal.WriteJournalEntry(ctx, config, token, complete)
}
