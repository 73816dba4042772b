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
func (op *operation) usesStrategy(strategy string) bool {
	return job.GetPolicy(op.record.Options).Strategy == strategy || op.desired != nil && job.GetPolicy(op.desired).Strategy == strategy
}

// recoverKilledApply adds to the record what an apply did before it was killed, which state does not hold: the
// snapshot that it took, and the jobs that it launched.
func (op *operation) recoverKilledApply(ctx context.Context, searchOwnName bool) error {
	record := op.record
	if err := op.findRolloutSnapshot(ctx); err != nil {
		return err
	}
	finder, ok := op.backend.(backend.SuccessorFinder)
	if !ok || record.Private.PendingLaunch != nil && record.Private.PendingLaunch.JobID != "" {
		return nil
	}
	names := []string{record.Options.Text(options.Name)}
	if op.desired != nil && op.desired.Text(options.Name) != names[0] {
		names = append(names, op.desired.Text(options.Name))
	}
	search := backend.SuccessorSearch{EarlierJobIDs: slices.Clone(op.replacedJobIDs), AllowPrefetched: !searchOwnName}
	for _, retiring := range record.Private.RetiringJobs {
		search.EarlierJobIDs = append(search.EarlierJobIDs, retiring.ID)
	}
	if !record.IsBatch() {
		search.BaseNames = names
	}
	if searchOwnName {
		search.EarlierJobIDs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(search.EarlierJobIDs, record.Private.ReplacedJobIDs))))
		search.Names = slices.Compact(append([]string{record.Name()}, names...))
	}
	successors, err := finder.ListSuccessors(ctx, record, search)
	for _, successor := range successors {
		if adoptErr := op.adoptSuccessor(ctx, successor); adoptErr != nil {
			return adoptErr
		}
	}
	return err
}

func (op *operation) adoptSuccessor(ctx context.Context, successor job.Status) error {
	record := op.record
	status, err := op.backend.GetJobStatus(ctx, successor.Ref, backend.ReadOptions{IncludeDetails: true})
	isTracked := slices.ContainsFunc(record.Private.RetiringJobs, func(retiring job.RetiringJob) bool { return retiring.ID == status.ID })
	isRunning := record.IsActive() && !record.State.IsStopping()
	switch {
	case err != nil || status.NotFound || status.ID == record.ID || isTracked || status.State.IsStopped() || isRunning && status.State.IsTerminal():
	case isRunning && status.State.IsStopping():
		record.Private.RetiringJobs = append(record.Private.RetiringJobs, job.RetiringJob{ID: status.ID, Name: status.Name, State: status.State, Type: status.Type})
	default:
		op.logf(ctx, "found %s, which an earlier apply launched", status.ID)
		status.Scaling = record.OmitScheduledValues(status.Scaling, time.Now())
		record.AdoptLaunchedJob(status)
		op.status = &status
	}
	return err
}

// refreshBeforeChange reads the job and its successors. It waits while another job may be about to replace the job.
func (op *operation) refreshBeforeChange(ctx context.Context) error {
	record := op.record
	if record.ID == "" || record.Platform.GetCapabilities().Synchronous {
		return nil
	}
	refresh := func() error {
		if !record.State.IsTerminal() || record.SavesStateOnStop() {
			if err := op.readStatusWithRetry(ctx); err != nil {
				return err
			}
		}
		if err := op.refreshRetiringJobs(ctx); err != nil || record.IsBatch() && record.IsActive() && !record.State.IsStopping() {
			return err
		}
		return op.recoverKilledApply(ctx, true)
	}
	// Only an undecided job is waited for, so that an update against an unavailable service fails before it changes anything.
	err := refresh()
	if !errors.Is(err, backend.ErrUndecided) && (op.desired != nil || !backend.IsRetryable(err)) {
		return err
	}
	op.startStep(ctx, "waiting for another job with the same name")
	ctx, cancel := withTimeout(ctx, op.stopTimeout)
	defer cancel()
	if err := op.poller.Until(ctx, func() (bool, error) { return true, refresh() }); err != nil {
		return &backend.JobError{
			Cause:  fmt.Errorf("reading the job and any job that may replace it: %w", err),
			Advice: "Nothing was stopped or launched. Run again to continue waiting. timeouts.delete sets the limit.",
		}
	}
	return nil
}
