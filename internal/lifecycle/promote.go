package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
)

// advancePendingLaunch reads the progress of the PendingLaunch once, and promotes its job if it can.
// It reports whether the launch has succeeded or failed.
func (op *Operation) advancePendingLaunch(ctx context.Context) (completed bool, err error) {
	record := op.Record
	if found, err := op.findPendingJob(ctx); err != nil || !found {
		return false, err
	}
	launch := *record.PendingLaunch
	if updater, ok := op.backend.(backend.Updater); ok && launch.ReplacedJobID != "" {
		progress, err := updater.GetUpdateProgress(ctx, record.Ref(), launch)
		if progress.Failed {
			record.DropPendingLaunch()
			cause := fmt.Errorf("update job %s entered state %s and did not replace job %s", launch.JobID, progress.State, launch.ReplacedJobID)
			return true, &backend.JobError{Cause: backend.Mark(cause, errNotReplaced), JobID: launch.JobID, State: progress.State}
		}
		if !progress.Succeeded {
			return false, err
		}
	}
	record.PromotePendingLaunch()
	op.status = nil
	return true, nil
}

// findPendingJob searches once for the job of the PendingLaunch, unless that is known.
func (op *Operation) findPendingJob(ctx context.Context) (found bool, err error) {
	launch := *op.Record.PendingLaunch
	if launch.JobID == "" {
		launch, err = op.backend.FindLaunchedJob(ctx, op.Record.GetPendingRef(launch), launch)
		op.Record.SetPendingLaunch(launch)
	}
	return launch.JobID != "", err
}

// waitAndPromote waits until the PendingLaunch, whose JobID is set, has succeeded or failed.
func (op *Operation) waitAndPromote(ctx context.Context) error {
	jobID := op.Record.PendingLaunch.JobID
	err := op.poll(ctx, func() (bool, error) { return op.advancePendingLaunch(ctx) })
	jobErr, isJobErr := errors.AsType[*backend.JobError](err)
	switch {
	case err == nil:
		return nil
	case !isJobErr || !errors.Is(err, errNotReplaced):
		return &backend.JobError{Cause: err, JobID: jobID, State: job.Pending,
			Advice: "The update job is still starting. The next run continues with it, and does not launch it again."}
	}
	jobErr.Messages = op.readJobErrors(ctx, jobID)
	if updater, ok := op.backend.(backend.Updater); ok && updater.IsIncompatible(jobErr.Messages) {
		return backend.Mark(err, errIncompatible)
	}
	return err
}

// resumePendingLaunch waits for the launch stored in PendingLaunch. It ignores errNotReplaced unless
// that launch matches op.desired.
func (op *Operation) resumePendingLaunch(ctx context.Context) error {
	launch := op.Record.PendingLaunch
	if launch == nil {
		return nil
	}
	found, err := op.findPendingJob(ctx)
	if errors.Is(err, backend.ErrUndecided) {
		err = op.retry(ctx, func() (err error) {
			found, err = op.findPendingJob(ctx)
			return err
		})
	}
	if err != nil || !found {
		return err
	}
	if err := op.waitAndPromote(ctx); !errors.Is(err, errNotReplaced) || op.desired != nil && launch.Matches(op.desired) {
		return err
	}
	return nil
}

// resumeBeforeStop determines which job a destroy must stop. It waits for a starting update job, since
// a cancel could reach that job just after it has taken the pipeline's state.
func (op *Operation) resumeBeforeStop(ctx context.Context) error {
	ctx, cancel := withTimeout(ctx, op.Session.StopTimeout)
	defer cancel()
	return op.resumePendingLaunch(ctx)
}
