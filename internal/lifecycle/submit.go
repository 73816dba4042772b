package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// maxSubmitFailures is the number of consecutive submissions that may fail without leaving a job.
	maxSubmitFailures = 6
	// quotaRetryTimeout limits the retries of a throttled submission. Dataflow allows 60 a minute.
	quotaRetryTimeout = 30 * time.Minute
)

// The delays before each search for the job of a submission that may have taken effect. Job lists can
// lag, and no name conflict prevents a second update or a second short job, so a transient error gets
// longSearchDelays.
var (
	shortSearchDelays = []time.Duration{0, 500 * time.Millisecond, time.Second, 2 * time.Second}
	longSearchDelays  = slices.Concat(shortSearchDelays, []time.Duration{4 * time.Second, 8 * time.Second})
)

// submitJob submits a job, and leaves it as the record's PendingLaunch.
func (op *operation) submitJob(ctx context.Context, step job.SubmitStep) (err error) {
	if step.Release != nil {
		op.selectRelease(step.Release)
	}
	request := op.preparedRequest
	if op.preparedRequest = nil; request == nil {
		if request, err = op.prepareLaunch(ctx, step); err != nil {
			return backend.Mark(err, errSubmitFailed)
		}
	}
	launch := request.Launch
	if step.Rollout != nil {
		launch.Rollout = new(*step.Rollout)
	}
	switch step.Mode {
	case job.SubmitFromSnapshot, job.SubmitFromRestorePath:
		request.SnapshotID, err = op.getRestorePath(step)
		launch.Rollout.SnapshotID = request.SnapshotID
	case job.SubmitUpdate, job.SubmitServiceParallel:
		err = op.waitUntilServiceRetires(ctx)
	case job.SubmitNew:
		if step.Release == nil && !launch.Submitted {
			err = op.resumeJournaledLaunch(ctx, launch)
		}
	case job.SubmitParallel:
	}
	if err == nil && launch.JobID == "" {
		err = backend.Mark(op.submitWithRetry(ctx, request), errSubmitFailed)
	}
	if err != nil {
		return err
	}
	op.record.Private.PendingLaunch, op.launchedJobIDs = launch, append(op.launchedJobIDs, launch.JobID)
	op.logf(ctx, "launched %s", launch.JobID)
	return nil
}

// prepareLaunch builds and validates the request of step. It changes no job.
func (op *operation) prepareLaunch(ctx context.Context, step job.SubmitStep) (*backend.SubmitRequest, error) {
	record, desired, isUpdate := op.record, op.desired, step.Mode == job.SubmitUpdate
	launch := &job.PendingLaunch{
		Token: backend.NewToken(record.ID), Config: desired.PublicConfig(), Labels: op.executor.Defaults.GetEffectiveLabels(desired, record.Platform),
		PendingScalingOptions: record.ListScalingOptionsAfterLaunch(desired, isUpdate), NoSecrets: len(desired.Secrets()) == 0,
		ScalingBaseline: map[string]string{}, Parallel: step.Mode == job.SubmitParallel || step.Mode == job.SubmitServiceParallel,
	}
	if isUpdate || step.Mode == job.SubmitServiceParallel {
		launch.ReplacedJobID, launch.JobName = record.ID, record.Private.JobName
	}
	if isUpdate {
		launch.Token = backend.NewToken("") // the service links an update to the job that it replaces
	}
	for _, name := range launch.PendingScalingOptions {
		if baseline := record.Private.ScalingBaseline[name]; baseline != "" {
			launch.ScalingBaseline[name] = baseline
		}
	}
	// The request of an earlier run could still take effect. With the same token, its job is found.
	if earlier := record.Private.PendingLaunch; earlier != nil && earlier.Matches(desired) && earlier.ReplacedJobID == launch.ReplacedJobID && earlier.Parallel == launch.Parallel {
		launch.Token, launch.ExcludedJobIDs, launch.JobName, launch.Submitted = earlier.Token, earlier.ExcludedJobIDs, earlier.JobName, true
	}
	request := &backend.SubmitRequest{
		Options: desired, Launch: launch, CurrentJobID: record.ID, Current: record, NameIsGenerated: op.nameIsGenerated,
		Hash: desired.ComputeLaunchHash(), ExpectedDigest: op.expectedDigest, NeedsSource: job.GetPolicy(desired).Rollback,
	}
	if step.Release != nil {
		request.Source, launch.Labels = step.Release.Private.Source, step.Release.Labels
	}
	return request, op.backend.PrepareLaunch(ctx, request)
}

// submitWithRetry returns nil once request.Launch has a job. A submission is not idempotent, so it is
// repeated only after a search has shown that the previous one left no job.
func (op *operation) submitWithRetry(ctx context.Context, request *backend.SubmitRequest) error {
	launch, private := request.Launch, &op.record.Private
	ref := job.Ref{Name: launch.GetName(op.desired.Kind), Location: job.GetLocation(op.desired)}
	delays := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 15 * time.Second}
	// lastAmbiguousErr is the last error of a submission that may have taken effect.
	var lastAmbiguousErr error
	for start, failureCount := time.Now(), 0; ; {
		var err error
		if checker, ok := op.backend.(backend.NameChecker); ok {
			err = checker.WaitUntilNameAvailable(ctx, request)
		}
		if err != nil && lastAmbiguousErr == nil {
			if private.PendingLaunch == launch {
				private.PendingLaunch = nil // no submission so far has left a job
			}
			return err
		}
		if err == nil {
			if private.PendingLaunch = launch; launch.JobID == "" {
				op.launched, launch.Submitted = true, true
				err = op.backend.SubmitJob(ctx, request)
			}
		}
		if launch.JobID != "" {
			return nil
		}

		throttled, ambiguous := errors.Is(err, backend.ErrThrottled), isAmbiguous(err)
		if failureCount++; throttled {
			failureCount = 0
		}
		if ambiguous {
			lastAmbiguousErr = err
		}
		retry := throttled && time.Since(start) < quotaRetryTimeout || (ambiguous || errors.Is(err, backend.ErrNameConflict)) && failureCount < maxSubmitFailures
		if searchErr := op.searchForJob(ctx, ref, launch, getSearchDelays(err)); searchErr != nil {
			return newUnknownOutcomeError(cmp.Or(wait.GetContextError(ctx), searchErr), err)
		}
		if launch.JobID != "" {
			return nil
		}
		if retry {
			op.logf(ctx, "will launch again after: %s", op.formatCause(err))
			if wait.Sleep(ctx, delays.NextBackOff()) == nil {
				continue
			}
			err = fmt.Errorf("%w, after: %w", wait.GetContextError(ctx), err)
		}
		if lastAmbiguousErr != nil && ctx.Err() != nil {
			return newUnknownOutcomeError(wait.GetContextError(ctx), lastAmbiguousErr)
		}
		private.PendingLaunch = nil
		return err
	}
}

// isAmbiguous reports whether a submission that failed with err may have taken effect.
func isAmbiguous(err error) bool {
	return errors.Is(err, backend.ErrTransient) || errors.Is(err, context.Canceled)
}

func getSearchDelays(submitErr error) []time.Duration {
	_, rejected := errors.AsType[backend.ResponseError](submitErr)
	switch {
	case errors.Is(submitErr, backend.ErrNotSubmitted):
		return nil
	case isAmbiguous(submitErr):
		return longSearchDelays
	case rejected:
		return shortSearchDelays[:1] // Dataflow has left a job running after HTTP 400
	}
	return shortSearchDelays
}

// searchForJob calls FindLaunchedJob after each delay, until launch.JobID is set.
func (op *operation) searchForJob(ctx context.Context, ref job.Ref, launch *job.PendingLaunch, delays []time.Duration) error {
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	for _, delay := range delays {
		if err := wait.Sleep(ctx, delay); err != nil {
			return err
		}
		err := op.poller.Until(ctx, func() (bool, error) { return true, op.backend.FindLaunchedJob(ctx, ref, launch) })
		if err != nil || launch.JobID != "" {
			return err
		}
	}
	return nil
}

func newUnknownOutcomeError(cause, submitErr error) error {
	return &backend.JobError{
		Cause:  fmt.Errorf("it is not known whether the launch took effect: %w. The launch ended with: %w", cause, submitErr),
		Advice: "The next run searches for the job before it launches another.",
	}
}
