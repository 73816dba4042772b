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
func (op *operation) advancePendingLaunch(ctx context.Context) (completed bool, err error) {
	record, launch := op.record, op.record.Private.PendingLaunch
	if launch.JobID == "" {
		if err := op.backend.FindLaunchedJob(ctx, record.GetPendingRef(), launch); err != nil || launch.JobID == "" {
			return false, err
		}
	}
	if updater, ok := op.backend.(backend.Updater); ok && launch.ReplacedJobID != "" {
		progress, err := updater.GetUpdateProgress(ctx, record.Ref(), launch)
		if progress.Failed {
			record.Private.PendingLaunch = nil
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

// waitAndPromote waits until the PendingLaunch, whose JobID is set, has succeeded or failed.
func (op *operation) waitAndPromote(ctx context.Context) error {
	jobID := op.record.Private.PendingLaunch.JobID
	err := op.poller.Until(ctx, func() (completed bool, err error) {
		err = retryAccessErrors(ctx, func() error {
			completed, err = op.advancePendingLaunch(ctx)
			return err
		})
		return completed, err
	})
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
func (op *operation) resumePendingLaunch(ctx context.Context) error {
	launch := op.record.Private.PendingLaunch
	if launch == nil {
		return nil
	}
	if launch.JobID == "" {
		find := func() error { return op.backend.FindLaunchedJob(ctx, op.record.GetPendingRef(), launch) }
		err := find()
		if errors.Is(err, backend.ErrUndecided) {
			err = op.poller.Until(ctx, func() (bool, error) { return true, find() })
		}
		if err != nil || launch.JobID == "" {
			return err
		}
	}
	if err := op.waitAndPromote(ctx); !errors.Is(err, errNotReplaced) || op.desired != nil && launch.Matches(op.desired) {
		return err
	}
	return nil
}

// resumeBeforeStop determines which job a destroy must stop. It waits for a starting update job, since
// a cancel could reach that job just after it has taken the pipeline's state.
func (op *operation) resumeBeforeStop(ctx context.Context) error {
	ctx, cancel := withTimeout(ctx, op.stopTimeout)
	defer cancel()
	return op.resumePendingLaunch(ctx)
}
