package dataflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/program"
	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// exitGracePeriod is how long a program may keep running after its job has satisfied wait_until.
	exitGracePeriod = 3 * time.Second
	// listVisibilityTimeout is how long the job of a program that has exited may be missing from jobs.list.
	listVisibilityTimeout = 10 * time.Second
)

// programLauncher holds a program that submits a job, and the token proxy that gives it credentials.
type programLauncher struct {
	tokenProxy *gcp.TokenProxy
	// process is nil until the first submission.
	process *program.Process
	// hasOwnCredentials is true if the configuration gives the program a credentials file.
	hasOwnCredentials bool
	// earlierJobIDs are the jobs of the same name that existed when the program started.
	earlierJobIDs []string
}

// mayHaveCalledService is false if the program had no credentials with which to launch a job.
func (l *programLauncher) mayHaveCalledService() bool {
	return l.hasOwnCredentials || l.tokenProxy.HasServedToken()
}

func (l *programLauncher) close(ctx context.Context) error {
	if l.process != nil {
		select {
		case <-l.process.Done():
		case <-ctx.Done():
		case <-time.After(exitGracePeriod):
		}
		l.process.Stop()
	}
	return l.tokenProxy.Close()
}

func (b *jobBackend) prepareProgram(ctx context.Context, request *backend.SubmitRequest) error {
	b.Close(ctx, backend.Outcome{}) // an earlier launch of this operation may have left a launcher
	desired := request.Options
	request.Launch.StreamingEngine = desired.UsesStreamingEngine()
	request.Launch.Type = getExpectedType(desired.Is(options.Streaming), desired.UsesFlexRS())
	digest, err := backend.HashCommandFiles(desired)
	if err == nil {
		request.Launch.Source = &job.Source{Digest: digest}
	}
	if err := checkSourceDigest(request, digest); err != nil {
		return err
	}
	tokenProxy, err := b.client.StartTokenProxy(ctx, desired.Text(options.Project))
	if err != nil {
		return err
	}
	_, hasOwnCredentials := backend.Command{Options: desired}.BuildEnvironment()[gcp.CredentialsVariable]
	b.launcher = &programLauncher{tokenProxy: tokenProxy, hasOwnCredentials: hasOwnCredentials}
	return nil
}

// submitProgram runs the program until its job appears. It does not read the job ID from the output:
// logging may be off, and the Go SDK reports any active job of the same name as its own.
func (b *jobBackend) submitProgram(ctx context.Context, request *backend.SubmitRequest) error {
	flags, environment := buildEndpointSettings(request.Options.SDK(), b.launcher.tokenProxy)
	desired := request.Options
	if request.RestorePointID != "" {
		desired = desired.With(options.Config{options.CreateFromSnapshot: request.RestorePointID})
	}
	b.launcher.earlierJobIDs = append(slices.Clone(request.Launch.ExcludedJobIDs), request.Current.ID)
	command := backend.Command{Options: desired, Launch: buildLaunchOptions(request), DefaultFlags: flags, DefaultEnvironment: environment}
	process, err := command.Start(ctx, b.session)
	if err != nil {
		return err
	}
	b.launcher.process = process

	runningCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-process.Done():
			cancel()
		case <-runningCtx.Done():
		}
	}()
	err = b.poll(runningCtx, func() (bool, error) { return b.findProgramJob(runningCtx, request) })
	launch, exited := &request.Launch, runningCtx.Err() != nil
	if launch.JobID == "" {
		process.Stop()
	}
	if launch.JobID == "" && exited && ctx.Err() == nil {
		err = b.findJobAfterExit(ctx, request)
	}
	switch {
	case launch.JobID != "":
		return nil
	case ctx.Err() != nil && b.launcher.mayHaveCalledService():
		err = backend.Mark(errors.New("the program was terminated while it was submitting its job"), backend.ErrTransient)
	case ctx.Err() != nil:
		err = fmt.Errorf("%w before the program launched a job, so the program was terminated", wait.GetContextError(ctx))
	default:
		return err
	}
	return backend.WrapWithOutput(err, process)
}

// findJobAfterExit searches for the job of a program that has exited, and returns why it exited.
func (b *jobBackend) findJobAfterExit(ctx context.Context, request *backend.SubmitRequest) error {
	process, deadline := b.launcher.process, time.Now()
	var exitErr error
	switch transient := findTransientError(process.Tail()); {
	case process.Err() == nil:
		deadline = deadline.Add(listVisibilityTimeout)
		exitErr = &backend.JobError{
			Cause:  errors.New("the program exited without launching a job"),
			Advice: "It must pass its arguments to Beam and run the pipeline, and must not change the job's name or labels.",
		}
	case throttledErrorPattern.MatchString(process.Tail()):
		exitErr = backend.Mark(errors.New("the program exceeded Dataflow's rate quota (HTTP 429)"), backend.ErrThrottled)
	case transient != "":
		exitErr = backend.Mark(fmt.Errorf("the program received a transient error (%s) from the Dataflow API", transient), backend.ErrTransient)
	default:
		if b.launcher.mayHaveCalledService() {
			deadline = deadline.Add(listVisibilityTimeout)
		}
		exitErr = fmt.Errorf("the program failed without launching a job: %w", process.Err())
	}
	// There is at least one search, since a name conflict may have caused the exit.
	return cmp.Or(b.poll(ctx, func() (bool, error) {
		found, err := b.findProgramJob(ctx, request)
		return found || !time.Now().Before(deadline), err
	}), backend.WrapWithOutput(exitErr, process))
}

// findProgramJob searches once for the program's job. It fails if the program can no longer launch it.
func (b *jobBackend) findProgramJob(ctx context.Context, request *backend.SubmitRequest) (found bool, err error) {
	launch := &request.Launch
	_, err = b.findJobByToken(ctx, job.GetRef(request.Options), launch)
	for _, id := range launch.ExcludedJobIDs {
		if err == nil && launch.JobID == "" && !slices.Contains(b.launcher.earlierJobIDs, id) {
			err = b.checkUnidentifiedJob(ctx, request, id)
		}
	}
	if err == nil && launch.JobID == "" && launch.ReplacedJobID != "" {
		err = b.checkUpdateTarget(ctx, request)
	}
	return launch.JobID != "", err
}

// checkUnidentifiedJob fails for a job that appeared under the launch's name, without its token, while the program
// ran. The program may have launched it, so the error is not retryable.
func (b *jobBackend) checkUnidentifiedJob(ctx context.Context, request *backend.SubmitRequest, id string) error {
	ref := job.GetRef(request.Options)
	ref.ID = id
	response, err := b.client.GetJob(ctx, gcp.Location(ref.Location), id)
	if err != nil {
		return err
	}
	status := convertStatus(ref, response)
	conflictErr := newNameConflictError(request, &status)
	switch {
	case response.Labels[options.LaunchLabel] == "":
		conflictErr.Cause = fmt.Errorf("job %s appeared with the name %q while the program ran, but lacks the label %s, "+
			"so it may not be this resource's job", id, ref.Name, options.LaunchLabel)
		conflictErr.Advice = "If the program launched it, the program replaces the labels that it is given. " +
			"It must add to them instead. " + conflictErr.Advice
	case status.State.IsTerminal():
		b.launcher.earlierJobIDs = append(b.launcher.earlierJobIDs, id) // another launch's job, which the list showed late
		return nil
	}
	return conflictErr
}

// checkUpdateTarget fails once the job to update has terminated, since Python would search for it indefinitely.
func (b *jobBackend) checkUpdateTarget(ctx context.Context, request *backend.SubmitRequest) error {
	ref := job.GetRef(request.Options)
	ref.ID = request.Launch.ReplacedJobID
	target, err := b.getJob(ctx, ref)
	if target != nil && getState(target).IsTerminal() {
		return fmt.Errorf("the job ended, as %s, before the program could update it", getState(target).Describe())
	}
	return err
}
