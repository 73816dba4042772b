package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// maxObservationAge limits the age of the last successful read with which a timeout shows that a job is unhealthy.
const maxObservationAge = time.Minute

// healthEvaluator applies a HealthCheck to successive readings of one job.
type healthEvaluator struct {
	check job.HealthCheck
	// ignoresEarlierErrors excludes the errors in the first reading.
	ignoresEarlierErrors bool

	latest            job.Health
	readingCount      int
	ignoredErrorCount int
	readySince        time.Time
	firstMetricValue  float64
	// observationTime is the end of the last poll without an error, and readErr is the last error of a poll.
	observationTime time.Time
	readErr         error
}

func (e *healthEvaluator) addReading(health job.Health) {
	if e.latest = health; e.readingCount == 0 {
		e.firstMetricValue = health.MetricValue
		if e.ignoresEarlierErrors {
			e.ignoredErrorCount = health.ErrorCount
		}
	}
	if e.readingCount++; health.Ready && e.readySince.IsZero() {
		e.readySince = time.Now()
	}
}

func (e *healthEvaluator) getErrorCount() int { return e.latest.ErrorCount - e.ignoredErrorCount }

// describeUnmetCondition returns the first condition that the job does not yet meet, or "".
func (e *healthEvaluator) describeUnmetCondition() string {
	switch check := e.check; {
	case !e.latest.Ready:
		return "the job has neither reported that its workers are ready nor processed an element"
	case time.Since(e.readySince) < check.StableFor:
		return fmt.Sprintf("the workers have been ready for less than health_check.stable_for = %q", wait.FormatDuration(check.StableFor))
	case check.Metric != "" && !e.latest.HasMetric:
		return fmt.Sprintf("the job reports no counter named %q", check.Metric)
	case check.Metric != "" && e.latest.MetricValue <= e.firstMetricValue:
		return fmt.Sprintf("the counter %q has not increased from %v", check.Metric, e.firstMetricValue)
	}
	return ""
}

func (e *healthEvaluator) hasTooManyErrors() bool { return e.getErrorCount() > e.check.MaxErrorCount }

func (e *healthEvaluator) newErrorCountError(jobID string) error {
	cause := fmt.Errorf("job %s is not healthy: its error count is %d, and health_check.max_error_count is %d", jobID, e.getErrorCount(),
		e.check.MaxErrorCount)
	return backend.Mark(&backend.JobError{Cause: cause, Messages: e.latest.Errors}, errUnhealthy)
}

// pollHealth adds readings to op.health until isComplete holds, the job has too many errors, or it no longer runs.
func (op *Operation) pollHealth(ctx context.Context, isComplete func() bool) error {
	reporter, ok := op.backend.(backend.HealthReporter)
	if !ok {
		return errors.ErrUnsupported
	}
	record, evaluator := op.Record, op.health
	poll := func() (bool, error) {
		if err := op.ReadStatus(ctx); err != nil || record.State.IsStarting() && record.IsActive() {
			return op.isCrashLooping(), err
		}
		if !record.KeepsRunning() || record.State == job.Paused {
			return true, nil
		}
		health, err := reporter.GetJobHealth(ctx, record.Ref(), evaluator.check.Metric)
		if err == nil {
			evaluator.addReading(health)
		}
		return evaluator.hasTooManyErrors() || isComplete(), err
	}
	return op.poll(ctx, func() (bool, error) {
		done, err := poll()
		if err == nil {
			evaluator.observationTime = time.Now()
		} else if ctx.Err() == nil {
			evaluator.readErr = err
		}
		return done, err
	})
}

// checkHealth returns nil once the job meets check, or is done. It returns errUnhealthy for a job that stays active.
func (op *Operation) checkHealth(ctx context.Context, check job.HealthCheck) error {
	// A repeated check passes a job whose cause of errors has been fixed.
	op.health = &healthEvaluator{check: check, ignoresEarlierErrors: !op.launched && !op.isFirstVerification}
	record, evaluator := op.Record, op.health
	checkCtx, cancel := withTimeout(ctx, check.Timeout)
	defer cancel()
	err := op.pollHealth(checkCtx, func() bool { return evaluator.describeUnmetCondition() == "" })
	jobErr := &backend.JobError{Messages: evaluator.latest.Errors}
	hasExpired := ctx.Err() == nil && checkCtx.Err() != nil
	switch {
	case err != nil && (!hasExpired || time.Since(evaluator.observationTime) > maxObservationAge):
		if wait.IsTimeout(err) && !backend.IsRetryable(err) && evaluator.readErr != nil {
			err = fmt.Errorf("%w, after: %w", err, evaluator.readErr)
		}
		return fmt.Errorf("checking the job's health: %w", err) // the job's health is unknown, so it is not rolled back
	case err != nil:
		jobErr.Cause = fmt.Errorf("job %s is not healthy: %w, and %s", record.ID, err, evaluator.describeUnmetCondition())
		if len(jobErr.Messages) == 0 && evaluator.latest.LastEvent != "" {
			jobErr.Messages = []string{evaluator.latest.LastEvent}
		}
	case op.isCrashLooping():
		return op.newCrashLoopError(ctx)
	case record.IsFinished():
		return nil
	case record.State == job.Paused:
		return op.newPausedError(ctx)
	case !record.KeepsRunning():
		return op.NewTerminatedError(ctx, "the end of its health check")
	case evaluator.hasTooManyErrors():
		return evaluator.newErrorCountError(record.ID)
	default:
		return nil
	}
	return backend.Mark(jobErr, errUnhealthy)
}
