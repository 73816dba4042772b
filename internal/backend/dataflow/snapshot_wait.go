package dataflow

import (
	"context"
	"fmt"
	"slices"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// submitBetweenSnapshots calls submit when the job to update is taking no snapshot, since it rejects an
// update meanwhile. It ignores errors of snapshots.list, for which an update needs no permission.
func (b *jobBackend) submitBetweenSnapshots(ctx context.Context, jobLocation job.Location, jobID string, submit func() error) error {
	if jobID == "" {
		return submit()
	}
	location := gcp.Location(jobLocation)
	var before []*api.Snapshot
	err := b.poll(ctx, func() (bool, error) {
		before, _ = b.client.ListSnapshots(ctx, location, jobID)
		inProgress := slices.ContainsFunc(before, isSnapshotInProgress)
		if inProgress {
			b.session.Logf(ctx, "waiting for the snapshot of %s to complete", jobID)
		}
		return !inProgress, wait.GetContextError(ctx)
	})
	if err != nil {
		return backend.Mark(fmt.Errorf("waiting until job %s is taking no snapshot: %w", jobID, err), backend.ErrNotSubmitted)
	}
	if err = submit(); err == nil || backend.IsRetryable(err) {
		return err
	}
	if after, _ := b.client.ListSnapshots(ctx, location, jobID); len(removeKnownSnapshots(after, before)) > 0 {
		return backend.Mark(err, backend.ErrThrottled) // a snapshot started first, so a later request can succeed
	}
	return err
}

func isSnapshotInProgress(snapshot *api.Snapshot) bool {
	return convertSnapshot(snapshot).IsInProgress()
}

func removeKnownSnapshots(snapshots, known []*api.Snapshot) []*api.Snapshot {
	return slices.DeleteFunc(snapshots, func(candidate *api.Snapshot) bool {
		return slices.ContainsFunc(known, func(snapshot *api.Snapshot) bool { return snapshot.Id == candidate.Id })
	})
}
