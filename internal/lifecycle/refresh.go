package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

func (op *operation) refreshRecord(ctx context.Context) error {
	record := op.record
	if record.Private.PendingLaunch != nil {
		if _, err := op.advancePendingLaunch(ctx); err != nil && !errors.Is(err, errNotReplaced) && !errors.Is(err, backend.ErrUndecided) {
			return err
		}
	}
	if err := op.refreshRetiringJobs(ctx); err != nil || record.ID == "" || record.IsFinished() {
		return err
	}
	if !record.State.IsStopped() || record.SavesStateOnStop() { // a killed apply may have resumed it
		if err := op.readStatus(ctx, backend.ReadOptions{AllowPrefetched: true}); err != nil {
			return err
		}
	}
	// A running job's in-place update is linked to it, so only a parallel rollout needs a search.
	if record.NeedsRelaunch() || op.usesStrategy(options.StrategyParallel) && !record.IsBatch() {
		if err := op.recoverKilledApply(ctx, record.NeedsRelaunch()); err != nil && !errors.Is(err, backend.ErrUndecided) {
			op.warnAboutError("was not checked for newer jobs", err, "An apply that changes the job repeats the search first.")
		}
	}
	if op.status == nil {
		return nil
	}
	if err := op.refreshSchedules(ctx); err != nil {
		return err
	}
	op.applyScalingDrift()
	if record.State == job.Running && record.GetRollout().State == job.Upgrading {
		record.Private.Rollout = nil // the job was not stopped, so its snapshot is outdated
	}
	if record.State == job.Failed && record.Private.NoSecrets {
		messages, _ := op.backend.ListJobErrors(ctx, record.Ref()) // only a warning quotes them
		record.Private.Errors = op.redactor.RedactAll(messages)
	}
	if len(op.status.Advisories) > 0 && record.IsActive() {
		op.warn("needs a newer Beam SDK", strings.Join(op.status.Advisories, "\n"), "Build the pipeline with a later SDK, and deploy it.")
	}
	return nil
}

// applyScalingDrift writes the job's actual in-flight values to the record's options.
func (op *operation) applyScalingDrift() {
	if record := op.record; record.IsActive() && !record.State.IsStopping() && op.status != nil {
		drift := record.FindScalingDrift(record.Options, op.status.Scaling)
		record.Options, record.Private.Scaled = record.Options.WithActualValues(drift), record.Private.Scaled || len(drift) > 0
	}
}

// accessRetryDelays precede the retries of a read that was denied. A token can expire between its check and its use.
var accessRetryDelays = []time.Duration{500 * time.Millisecond, time.Second, 2 * time.Second}

// retryAccessErrors calls read until it returns anything but ErrAccessDenied, once more for each of accessRetryDelays.
func retryAccessErrors(ctx context.Context, read func() error) error {
	err := read()
	for _, delay := range accessRetryDelays {
		if !errors.Is(err, backend.ErrAccessDenied) || wait.Sleep(ctx, delay) != nil {
			break
		}
		err = read()
	}
	return err
}

func (op *operation) readStatusWithRetry(ctx context.Context) error {
	return retryAccessErrors(ctx, func() error { return op.readStatus(ctx, backend.ReadOptions{}) })
}

// readStatus updates the record and op.status from the backend.
func (op *operation) readStatus(ctx context.Context, read backend.ReadOptions) error {
	record := op.record
	read.IncludeDetails, read.LastState = read.IncludeDetails || record.Private.Moved || record.Private.Discarded, record.State
	status, err := op.backend.GetJobStatus(ctx, record.Ref(), read)
	if err != nil {
		return err
	}
	if status.NotFound && record.Private.Moved {
		return &backend.JobError{
			Cause: fmt.Errorf("the moved job is not in project %s, region %s", status.Location.Project, status.Location.Region),
			Advice: "No job is launched to replace it. If the old resource took its region from its provider, give the beam provider the same region. " +
				"If the job no longer exists, remove the old resource with `terraform state rm`, and delete the moved block.",
		}
	}
	status.Scaling = record.OmitScheduledValues(status.Scaling, time.Now())
	record.ApplyStatus(status)
	op.status, op.replacedJobIDs = &status, append(op.replacedJobIDs, status.ReplacedJobIDs...)
	op.logf(ctx, "%s is %s", record.ID, job.FormatState(record.State))
	return nil
}

// readJobErrors returns the error messages of a failed job. They can appear shortly after its state changes.
func (op *operation) readJobErrors(ctx context.Context, jobID string) []string {
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	ref := op.record.Ref()
	ref.ID = jobID
	for _, delay := range []time.Duration{0, time.Second} {
		if wait.Sleep(ctx, delay) != nil {
			break
		}
		if messages, err := op.backend.ListJobErrors(ctx, ref); len(messages) > 0 || err != nil {
			return messages
		}
	}
	return nil
}
