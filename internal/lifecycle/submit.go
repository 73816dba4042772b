package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

const (
	// maxSubmitFailures is the number of consecutive submissions that may fail without leaving a job.
	maxSubmitFailures = 6
	// quotaRetryTimeout limits the retries of a throttled submission. A quota can allow as few as 60 a minute.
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
func (op *Operation) submitJob(ctx context.Context, step job.SubmitStep) (err error) {
	if step.Release != nil {
		op.selectRelease(step.Release)
	}
	request := op.preparedRequest
	if op.preparedRequest = nil; request == nil {
		request = &backend.SubmitRequest{}
		if *request, err = op.prepareLaunch(ctx, step); err != nil {
			return backend.Mark(err, errSubmitFailed)
		}
	}
	launch := &request.Launch
	switch step.Mode {
	case job.SubmitFromRestorePoint, job.SubmitFromRestorePath:
		point := op.Record.SelectRestorePoint(step, op.desired)
		if point.LossReason != "" {
			return backend.WithAdvice(errors.New(point.LossReason), op.Record.FormatAdvice(job.AdviceRestore))
		}
		request.RestorePointID, launch.Rollout.RestorePointID = point.ID, point.ID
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
	if errors.Is(err, backend.ErrUntraceable) {
		op.entry.token = "" // the entry stays open
	}
	if err != nil {
		return err
	}
	op.Record.SetPendingLaunch(*launch)
	op.launchedJobIDs = append(op.launchedJobIDs, launch.JobID)
	op.logf(ctx, "launched %s", launch.JobID)
	return nil
}

// prepareLaunch builds and validates the request of step. It changes no job.
func (op *Operation) prepareLaunch(ctx context.Context, step job.SubmitStep) (_ backend.SubmitRequest, err error) {
	request := op.launchFlags
	request.Options, request.Hash, request.ExpectedDigest = op.desired, op.desired.ComputeLaunchHash(), op.expectedDigest
	request.Current, request.Launch = *op.Record, op.Record.BuildLaunch(step, op.desired, op.executor.Defaults)
	predecessorID := op.Record.ID
	if step.Mode == job.SubmitUpdate {
		predecessorID = "" // the service links an update to the job that it replaces
	}
	request.Launch.Token = cmp.Or(request.Launch.Token, backend.NewToken(predecessorID))
	if step.Release != nil {
		request.Source = step.Release.Source
	}
	request.Launch, err = op.backend.PrepareLaunch(ctx, request)
	return request, err
}

// submitWithRetry returns nil once request.Launch has a job. A submission is not idempotent, so it is
// repeated only after a search has shown that the previous one left no job.
func (op *Operation) submitWithRetry(ctx context.Context, request *backend.SubmitRequest) error {
	attempts, delays := submitAttempts{startTime: time.Now()}, wait.NewBackOff()
	for isFirst := true; ; isFirst = false {
		result, err := op.backend.SubmitJob(ctx, *request)
		if request.Launch = result.Launch; !result.IsUnsent {
			op.launched, request.Launch.Submitted = true, true
		}
		switch {
		case request.Launch.JobID != "":
			return nil
		case result.IsUnsent && attempts.lastAmbiguousErr == nil:
			if !isFirst {
				op.Record.DropPendingLaunch() // no submission so far has left a job
			}
			return err
		}
		retries := attempts.addFailure(err)
		launch, searchErr := op.searchForJob(ctx, op.Record.GetPendingRef(request.Launch), request.Launch, getSearchDelays(err))
		request.Launch = launch
		op.Record.SetPendingLaunch(launch)
		switch {
		case searchErr != nil:
			return newUnknownOutcomeError(cmp.Or(wait.GetContextError(ctx), searchErr), err)
		case launch.JobID != "":
			return nil
		case retries:
			op.logf(ctx, "will launch again after: %s", op.formatCause(err))
			if wait.Sleep(ctx, delays.NextBackOff()) == nil {
				continue
			}
			err = fmt.Errorf("%w, after: %w", wait.GetContextError(ctx), err)
		}
		if attempts.lastAmbiguousErr != nil && ctx.Err() != nil {
			return newUnknownOutcomeError(wait.GetContextError(ctx), attempts.lastAmbiguousErr)
		}
		op.Record.DropPendingLaunch()
		return err
	}
}

// submitAttempts counts the failed submissions of one launch.
type submitAttempts struct {
	startTime    time.Time
	failureCount int
	// lastAmbiguousErr is the last error of a submission that may have taken effect.
	lastAmbiguousErr error
}

// addFailure reports whether a submission that failed with err may be repeated.
func (a *submitAttempts) addFailure(err error) bool {
	a.failureCount++
	switch {
	case errors.Is(err, backend.ErrThrottled):
		a.failureCount = 0
		return time.Since(a.startTime) < quotaRetryTimeout
	case isAmbiguous(err):
		a.lastAmbiguousErr = err
	case !errors.Is(err, backend.ErrNameConflict):
		return false
	}
	return a.failureCount < maxSubmitFailures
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
		return shortSearchDelays[:1] // a rejected request has been seen to leave a job
	}
	return shortSearchDelays
}

// searchForJob calls FindLaunchedJob after each delay, until the returned launch has a JobID.
func (op *Operation) searchForJob(
	ctx context.Context, ref job.Ref, launch job.PendingLaunch, delays []time.Duration,
) (job.PendingLaunch, error) {
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	for _, delay := range delays {
		err := wait.Sleep(ctx, delay)
		if err == nil {
			err = op.retry(ctx, func() (err error) {
				launch, err = op.backend.FindLaunchedJob(ctx, ref, launch)
				return err
			})
		}
		if err != nil || launch.JobID != "" {
			return launch, err
		}
	}
	return launch, nil
}

func newUnknownOutcomeError(cause, submitErr error) error {
	return backend.WithAdvice(fmt.Errorf("it is not known whether the launch took effect: %w. The launch ended with: %w", cause, submitErr),
		"The next run searches for the job before it launches another.")
}
