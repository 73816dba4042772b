package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// usesStrategy reports whether state or the configuration has the given rollout.strategy.
func (op *Operation) usesStrategy(strategy string) bool {
	return job.GetPolicy(op.Record.Options).Strategy == strategy || op.desired != nil && job.GetPolicy(op.desired).Strategy == strategy
}

// recoverKilledApply adds to the record what an apply did before it was killed, which state does not hold: the
// snapshot that it took, and the jobs that it launched.
func (op *Operation) recoverKilledApply(ctx context.Context, searchOwnName bool) error {
	record := op.Record
	if err := op.findSavedState(ctx); err != nil {
		return err
	}
	finder, ok := op.backend.(backend.Updater)
	if !ok || record.PendingLaunch != nil && record.PendingLaunch.JobID != "" {
		return nil
	}
	names := []string{record.Options.Text(options.Name)}
	if op.desired != nil && op.desired.Text(options.Name) != names[0] {
		names = append(names, op.desired.Text(options.Name))
	}
	search := backend.SuccessorSearch{EarlierJobIDs: slices.Clone(op.otherJobIDs)}
	if !record.IsBatch() {
		search.BaseNames = names
	}
	if searchOwnName {
		search.EarlierJobIDs = append(search.EarlierJobIDs, record.ReplacedJobIDs...)
		search.Names = slices.Compact(append([]string{record.Name()}, names...))
	}
	search.EarlierJobIDs = slices.Compact(slices.Sorted(slices.Values(search.EarlierJobIDs)))
	successors, searchErr := finder.ListSuccessors(ctx, *record, search)
	for _, successor := range successors {
		status, err := op.backend.GetJobStatus(ctx, successor, backend.ReadOptions{IncludeDetails: true})
		if err != nil {
			return err
		}
		if status.Scaling = record.OmitScheduledValues(status.Scaling, time.Now()); record.AdoptLaunchedJob(status) {
			op.logf(ctx, "found %s, which an earlier apply launched", status.ID)
			op.setStatus(status)
		}
	}
	return searchErr
}

// findSavedState stores the restore point that a killed apply made before it cancelled the job.
func (op *Operation) findSavedState(ctx context.Context) error {
	record := op.Record
	saver, ok := op.backend.(backend.StateSaver)
	// A job that desired_state stopped has kept running since any restore point of an abandoned rollout.
	isCancelled := (record.State == job.Cancelling || record.State == job.Cancelled) && !job.GetPolicy(record.Options).Stopped
	if !ok || !isCancelled || !op.usesStrategy(options.StrategySnapshot) || record.Rollout.State == job.Upgrading {
		return nil
	}
	id, err := saver.FindSavedState(ctx, record.Ref())
	if id != "" {
		record.SetRestorePoint(id)
	}
	return err
}

// refreshBeforeChange reads the job and its successors. It waits while another job may be about to replace the job.
func (op *Operation) refreshBeforeChange(ctx context.Context) error {
	record := op.Record
	if record.ID == "" || record.Platform.GetCapabilities().Synchronous {
		return nil
	}
	refresh := func() error {
		if !record.State.IsTerminal() || record.SavesStateOnStop() {
			if err := op.ReadStatus(ctx); err != nil {
				return err
			}
		}
		if err := op.refreshRetiringJobs(ctx); err != nil || record.IsBatch() && record.KeepsRunning() {
			return err
		}
		return op.recoverKilledApply(ctx, true)
	}
	// Only an undecided job is waited for, so that an update against an unavailable service fails before it changes anything.
	err := refresh()
	if !errors.Is(err, backend.ErrUndecided) && (op.desired != nil || !backend.IsRetryable(err)) {
		return err
	}
	op.StartStep(ctx, "waiting for another job with the same name")
	ctx, cancel := withTimeout(ctx, op.Session.StopTimeout)
	defer cancel()
	if err := op.retry(ctx, refresh); err != nil {
		return backend.WithAdvice(fmt.Errorf("reading the job and any job that may replace it: %w", err),
			"Nothing was stopped or launched. Run again to continue waiting. timeouts.delete sets the limit.")
	}
	return nil
}
