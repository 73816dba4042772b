package flink

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// The pipeline is paused until the savepoint's path is known, so its result is first polled at short intervals.
	fastPollInterval = 20 * time.Millisecond
	fastPollDuration = 3 * time.Second
	// savepointRetryInterval is the time between two attempts to stop a job whose tasks are not all running.
	savepointRetryInterval = time.Second
)

var errMissingSavepointDirectory = errors.New("a stop with a savepoint needs savepoint_directory, " +
	"since the cluster does not set execution.checkpointing.savepoint-dir")

func (b *jobBackend) StopJob(ctx context.Context, current job.Record, mode string) (result backend.StopResult, err error) {
	if current.IsBatch() {
		if mode = options.Cancel; current.NotFound {
			return backend.StopResult{Status: &job.Status{Ref: current.Ref(), NotFound: true}}, nil
		}
	}
	if b.stop.ref != current.Ref() {
		b.stop = stopOperation{jobBackend: b, ref: current.Ref(), mode: mode}
	}
	status, err := b.stop.advance(ctx)
	if err == nil && status.ID != "" {
		result.Status = &status
	}
	return result, classifyError(err)
}

// stopOperation is one stop of one job.
type stopOperation struct {
	*jobBackend
	ref  job.Ref
	mode string
	// attempt numbers the trigger IDs. Flink repeats a trigger's result, also a failure.
	attempt int
}

// advance makes one attempt. It returns an empty status if the job has not yet terminated.
func (s *stopOperation) advance(ctx context.Context) (job.Status, error) {
	state, err := s.GetJobState(ctx, s.ref.ID)
	switch {
	case rest.IsJobNotFound(err):
		return job.Status{Ref: s.ref, NotFound: true}, s.waitForOrphanedTasks(ctx)
	case err != nil || state == rest.StateCancelling:
		return job.Status{}, err
	case state.IsTerminal():
		return s.describeTerminatedJob(ctx, s.ref)
	case s.mode == options.Cancel:
		return job.Status{}, s.CancelJob(ctx, s.ref.ID)
	}

	result, err := s.takeSavepoint(ctx)
	switch {
	case err != nil || result.NotFound || result.Path != "" && result.FailureCause != "":
		return job.Status{}, err // the job's state shows the outcome
	case result.Path != "":
		status := job.Status{Ref: s.ref, State: job.Cancelled, SavedState: &job.RestorePoint{ID: result.Path}}
		if s.mode == options.Drain {
			status.State = job.Drained
		}
		return status, nil
	}
	s.attempt++
	return job.Status{}, s.handleSavepointFailure(ctx, result.FailureCause)
}

// takeSavepoint requests the stop, unless a killed apply has done so, and waits for its result.
func (s *stopOperation) takeSavepoint(ctx context.Context) (result rest.SavepointResult, err error) {
	settings, err := s.readConfig(ctx)
	if err != nil {
		return result, err
	}
	directory, prefix := settings.getSavepointDirectory(s.config), stoppedPrefix
	if directory == "" {
		return result, errMissingSavepointDirectory
	}
	if s.mode == options.Drain {
		prefix = drainedPrefix
	}
	request := rest.StopRequest{Drain: s.mode == options.Drain, TargetDirectory: directory + prefix + s.ref.ID}
	for ; ; s.attempt++ {
		request.TriggerID = deriveID("stop", request.TargetDirectory, strconv.Itoa(s.attempt))
		if result, err = s.GetSavepointResult(ctx, s.ref.ID, request.TriggerID); err != nil {
			return result, err
		}
		if !result.Completed || result.Path != "" {
			break
		}
	}
	if result.NotFound {
		if err := s.Client.StopJob(ctx, s.ref.ID, request); err != nil {
			return result, err
		}
	}
	readResult := func() (_ bool, err error) {
		result, err = s.GetSavepointResult(ctx, s.ref.ID, request.TriggerID)
		return result.Completed || result.NotFound, classifyError(err)
	}
	for start := time.Now(); time.Since(start) < fastPollDuration; {
		if isDone, err := readResult(); isDone || err != nil || wait.Sleep(ctx, fastPollInterval) != nil {
			break
		}
	}
	return result, s.session.Poller.Until(ctx, readResult)
}

// handleSavepointFailure returns nil if the stop is to be tried again. A job that keeps restarting can take no
// savepoint. It is cancelled if its checkpoint is retained, since each restart returns to that checkpoint anyway.
func (s *stopOperation) handleSavepointFailure(ctx context.Context, cause string) error {
	exceptions, err := s.ListExceptions(ctx, s.ref.ID)
	if err != nil {
		return err
	}
	state, err := s.GetJobState(ctx, s.ref.ID)
	if err != nil || state.IsTerminal() {
		return err
	}
	if state == rest.StateRunning && !isCausedByRestart(cause) {
		return fmt.Errorf("the savepoint failed, so the job was not stopped: %s. Check that the cluster can write to savepoint_directory", cause)
	}
	if len(exceptions) < crashLoopExceptionCount {
		s.session.Logf(ctx, "%s is not ready to stop: %s", s.ref.ID, cause)
		return wait.Sleep(ctx, savepointRetryInterval)
	}
	checkpoints, err := s.GetCheckpoints(ctx, s.ref.ID)
	if err != nil {
		return err
	}
	config, err := s.GetCheckpointConfig(ctx, s.ref.ID)
	if err != nil {
		return err
	}
	completed := checkpoints.Latest.Completed
	if completed != nil && (!config.IsRetainedOnCancellation() || strings.HasPrefix(completed.Path, "<")) {
		return &backend.JobError{
			Cause:    errors.New("the job keeps restarting, so it can take no savepoint, and a cancel would delete its last checkpoint"),
			Messages: formatExceptions(exceptions), Advice: "Remove the cause of the restarts. " +
				"To discard the job's state instead, cancel the job in Flink.",
		}
	}
	s.session.Logf(ctx, "cancelling %s, which keeps restarting", s.ref.ID)
	s.mode = options.Cancel
	return nil
}

// isCausedByRestart reports whether a savepoint failed because a task was not running.
func isCausedByRestart(cause string) bool {
	return restartCausePattern.MatchString(cause)
}

var restartCausePattern = regexp.MustCompile(`(?i)not all required tasks|not being executed|not in state RUNNING|is not ` +
	`running|failover|coordinator is suspending|task has failed|task failure|not ready|` +
	`task is closing|JobManager is initializing|not known or in state running|received cancellation from one of its inputs`)
