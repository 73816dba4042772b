package flink

import (
	"context"
	"slices"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
)

const (
	// crashLoopExceptionCount is the number of failures before the first checkpoint at which a job counts as unable
	// to start. With checkpoints, Flink restarts such a job indefinitely.
	crashLoopExceptionCount = 3
	maxErrorMessageCount    = 3
)

func convertType(jobType rest.JobType) job.Type {
	return map[rest.JobType]job.Type{rest.TypeStreaming: job.Streaming, rest.TypeBatch: job.Batch}[jobType]
}

// GetJobStatus needs only the job list if the job is still running, or still terminated.
func (b *jobBackend) GetJobStatus(ctx context.Context, ref job.Ref, read backend.ReadOptions) (job.Status, error) {
	status, err := b.readStatus(ctx, ref, read)
	return status, classifyError(err)
}

func (b *jobBackend) readStatus(ctx context.Context, ref job.Ref, read backend.ReadOptions) (status job.Status, err error) {
	var jobs []rest.JobSummary
	if read.AllowPrefetched {
		jobs, err = b.cachedJobs.getValue(ctx, b.ListJobs)
	}
	mayHaveExpired := read.AllowPrefetched && read.LastState.IsTerminal()
	if _, found := findLatestJob(jobs, ref.ID, ref.Name); err == nil && !found && !mayHaveExpired {
		jobs, err = b.ListJobs(ctx)
	}
	for err == nil {
		latest, found := findLatestJob(jobs, ref.ID, ref.Name)
		if !found {
			return b.confirmNotFound(ctx, ref, read)
		}
		if latest.ID == ref.ID {
			return b.describeJob(ctx, ref, latest.State, read.LastState)
		}
		successor := ref
		successor.ID = latest.ID
		if status, err = b.describeJob(ctx, successor, latest.State, ""); err != nil {
			break
		}
		if status.State == job.Failed && status.SavedState != nil && *status.SavedState == (job.RestorePoint{}) {
			// It failed before it restored any state, so the state is still that of an earlier job.
			jobs = slices.DeleteFunc(slices.Clone(jobs), func(other rest.JobSummary) bool { return other.ID == latest.ID })
			continue
		}
		status.Details = &job.Details{}
		status.Details.Hash, err = b.readLaunchHash(ctx, latest.ID)
		break
	}
	return status, err
}

// confirmNotFound asks for the job by ID, since the list omits a job whose JobMaster does not respond.
func (b *jobBackend) confirmNotFound(ctx context.Context, ref job.Ref, read backend.ReadOptions) (job.Status, error) {
	if read.LastState.IsTerminal() {
		return job.Status{Ref: ref}, nil // the job has expired
	}
	state, err := b.GetJobState(ctx, ref.ID)
	switch {
	case rest.IsJobNotFound(err):
		return job.Status{Ref: ref, NotFound: true}, nil
	case err != nil:
		return job.Status{}, err
	}
	return b.describeJob(ctx, ref, state, read.LastState)
}

func (b *jobBackend) describeJob(ctx context.Context, ref job.Ref, state rest.JobState, lastState job.State) (job.Status, error) {
	switch {
	case state.IsTerminal() && lastState.IsTerminal():
		return job.Status{Ref: ref}, nil
	case state.IsTerminal():
		return b.describeTerminatedJob(ctx, ref)
	case state == rest.StateCancelling:
		return job.Status{Ref: ref, State: job.Cancelling}, nil
	case lastState == job.Running:
		return job.Status{Ref: ref, State: job.Running}, nil
	}
	return b.describeStartingJob(ctx, ref)
}

// describeStartingJob reports a streaming job as running after its first checkpoint. Flink's own
// state is RUNNING before any task runs, and between the restarts of a job that cannot run.
func (b *jobBackend) describeStartingJob(ctx context.Context, ref job.Ref) (job.Status, error) {
	status := job.Status{Ref: ref, State: job.Pending}
	details, err := b.GetJob(ctx, ref.ID)
	if err != nil || len(details.Vertices) == 0 {
		return status, err
	}
	status.Type = convertType(details.Type)
	isRunning, err := b.hasStarted(ctx, details)
	if isRunning {
		status.State = job.Running
	}
	if isRunning || err != nil {
		return status, err
	}
	exceptions, err := b.ListExceptions(ctx, ref.ID)
	status.IsCrashLooping = len(exceptions) >= crashLoopExceptionCount
	return status, err
}

func (b *jobBackend) hasStarted(ctx context.Context, details rest.Job) (bool, error) {
	if details.Type == rest.TypeBatch {
		return details.State == rest.StateRunning, nil
	}
	checkpoints, err := b.GetCheckpoints(ctx, details.ID)
	if err != nil || checkpoints.Counts.Completed > 0 {
		return err == nil, err
	}
	config, err := b.GetCheckpointConfig(ctx, details.ID)
	return err == nil && !config.IsPeriodic() && areAllTasksRunning(details), err
}

func areAllTasksRunning(details rest.Job) bool {
	return details.State == rest.StateRunning && !slices.ContainsFunc(details.Vertices, func(vertex rest.Vertex) bool {
		return vertex.Tasks["RUNNING"]+vertex.Tasks["FINISHED"] < vertex.Parallelism
	})
}

func (b *jobBackend) ListJobErrors(ctx context.Context, ref job.Ref) ([]string, error) {
	exceptions, err := b.ListExceptions(ctx, ref.ID)
	if err != nil || len(exceptions) > 0 {
		return formatExceptions(exceptions), classifyError(err)
	}
	// A job that fails to restore can have an empty history.
	cause, err := b.GetFailureCause(ctx, ref.ID)
	if cause == "" {
		return nil, classifyError(err)
	}
	return []string{cause}, nil
}

// formatExceptions returns the latest distinct root causes, oldest first.
func formatExceptions(exceptions []rest.Exception) (messages []string) {
	for _, exception := range exceptions {
		if len(messages) < maxErrorMessageCount && !slices.Contains(messages, exception.Cause) {
			messages = append(messages, exception.Cause)
		}
	}
	slices.Reverse(messages)
	return messages
}

// GetJobHealth implements backend.HealthReporter. The job has completed a checkpoint, so it is ready. Each
// restart since the first call is an error.
func (b *jobBackend) GetJobHealth(ctx context.Context, ref job.Ref, metric string) (job.Health, error) {
	exceptions, err := b.ListExceptions(ctx, ref.ID)
	if err != nil {
		return job.Health{}, classifyError(err)
	}
	isFirstCall := b.exceptionTimes == nil
	if isFirstCall {
		b.exceptionTimes = map[int64]bool{}
	}
	for _, exception := range exceptions {
		if _, isKnown := b.exceptionTimes[exception.Time.UnixMilli()]; !isKnown {
			b.exceptionTimes[exception.Time.UnixMilli()] = !isFirstCall
		}
	}
	health := job.Health{Ready: true, Errors: formatExceptions(exceptions)}
	for _, isCounted := range b.exceptionTimes {
		if isCounted {
			health.ErrorCount++
		}
	}
	if metric == "" {
		return health, nil
	}
	details, err := b.GetJob(ctx, ref.ID)
	for _, vertex := range details.Vertices {
		sum, found, err := b.GetCounter(ctx, ref.ID, vertex.ID, metric)
		if err != nil {
			return health, classifyError(err)
		}
		health.MetricValue, health.HasMetric = health.MetricValue+sum, health.HasMetric || found
	}
	return health, classifyError(err)
}
