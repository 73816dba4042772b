package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// RefreshJob updates record from the backend.
func (e *Executor) RefreshJob(ctx context.Context, record *job.Record) Result {
	isSettled := record.Phase() == job.PhaseAbsent || record.Phase() == job.PhaseFinished
	if record.Platform.GetCapabilities().Synchronous || isSettled && len(record.RetiringJobs) == 0 && !record.Moved {
		return Result{Record: record}
	}
	if !e.Defaults.CanCallService() {
		return Result{Record: record, Diagnostics: []diagnostic.Diagnostic{diagnostic.NewWarning("Job not refreshed",
			"The provider's credentials or endpoints are not known until apply, so this plan uses the job as state has it.")}}
	}
	return e.Run(ctx, Request{Record: record, Verb: "read"}, func(ctx context.Context, op *Operation) error {
		err := op.refreshJobs(ctx)
		if err == nil && op.status != nil {
			err = op.refreshObservations(ctx)
		}
		e.refreshedStates.Store(record.ID, record.State)
		return err
	})
}

// refreshJobs finds the resource's jobs, and reads their states.
func (op *Operation) refreshJobs(ctx context.Context) error {
	record := op.Record
	if record.Phase() == job.PhaseSubmitting {
		if _, err := op.advancePendingLaunch(ctx); err != nil && !errors.Is(err, errNotReplaced) && !errors.Is(err, backend.ErrUndecided) {
			return err
		}
	}
	if err := op.refreshRetiringJobs(ctx); err != nil || record.ID == "" || record.IsFinished() {
		return err
	}
	if !record.State.IsStopped() || record.SavesStateOnStop() { // a killed apply may have resumed it
		read := backend.GetReadOptions(*record)
		read.AllowPrefetched = true
		if err := op.readStatusWith(ctx, read); err != nil {
			return err
		}
	}
	// A running job's in-place update is linked to it, so only a parallel rollout needs a search.
	if record.NeedsRelaunch() || op.usesStrategy(options.StrategyParallel) && !record.IsBatch() {
		if err := op.recoverKilledApply(ctx, record.NeedsRelaunch()); err != nil && !errors.Is(err, backend.ErrUndecided) {
			op.warnAboutError("was not checked for newer jobs", err, "An apply that changes the job repeats the search first.")
		}
	}
	return nil
}

// refreshObservations records the drift and the errors of the job, whose status has been read.
func (op *Operation) refreshObservations(ctx context.Context) error {
	record := op.Record
	hasSchedules := record.Options.Has(options.AutoscalingSchedules) && !record.HasPendingSchedules()
	if scaler, ok := op.backend.(backend.Scaler); ok && hasSchedules && record.State == job.Running && record.IsStreaming() {
		schedules, err := scaler.ListSchedules(ctx, record.Ref())
		if err != nil {
			return err
		}
		record.ApplySchedules(schedules)
	}
	record.ApplyScalingDrift(record.OmitScheduledValues(op.status.Scaling, time.Now()))
	if record.State == job.Running && record.Rollout.State == job.Upgrading {
		record.EndRollout() // the job was not stopped, so its restore point is outdated
	}
	if record.State == job.Failed && record.NoSecrets {
		messages, _ := op.backend.ListJobErrors(ctx, record.Ref()) // only a warning quotes them
		record.SetErrors(op.redactor.RedactAll(messages))
	}
	if len(op.status.Advisories) > 0 && record.IsActive() {
		op.Warn("needs a newer Beam SDK", strings.Join(op.status.Advisories, "\n"), "Build the pipeline with a later SDK, and deploy it.")
	}
	return nil
}

// ReadStatus updates the record from the backend.
func (op *Operation) ReadStatus(ctx context.Context) error {
	return op.readStatusWith(ctx, backend.GetReadOptions(*op.Record))
}

func (op *Operation) readStatusWith(ctx context.Context, read backend.ReadOptions) error {
	status, err := op.backend.GetJobStatus(ctx, op.Record.Ref(), read)
	if err != nil {
		return err
	}
	return op.applyStatus(ctx, status)
}

func (op *Operation) applyStatus(ctx context.Context, status job.Status) error {
	record := op.Record
	if status.NotFound && record.Moved {
		return backend.WithAdvice(fmt.Errorf("the moved job is not in project %s, region %s", status.Location.Project, status.Location.Region),
			"No job is launched to replace it. If the old resource took its region from its provider, give the beam provider the same region. "+
				"If the job no longer exists, remove the old resource with `terraform state rm`, and delete the moved block.")
	}
	status.Scaling = record.OmitScheduledValues(status.Scaling, time.Now())
	record.ApplyStatus(status)
	op.setStatus(status)
	op.otherJobIDs = append(op.otherJobIDs, status.ReplacedJobIDs...)
	op.logf(ctx, "%s is %s", record.ID, record.State.Describe())
	return nil
}

func (op *Operation) setStatus(status job.Status) {
	op.status = &status
	op.noEarlierSecrets = op.noEarlierSecrets && (status.Details == nil || !status.Details.HasSecrets)
}
