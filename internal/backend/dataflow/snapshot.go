package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// maxSnapshotFailures is the number of requests that may fail without leaving a snapshot.
const maxSnapshotFailures = 6

// defaultSnapshotTTL is gcloud's default. The API documents none.
const defaultSnapshotTTL = 7 * 24 * time.Hour

// rolloutSnapshotDescription marks the snapshots of the snapshot strategy, so that a run finds one without state.
const rolloutSnapshotDescription = "terraform-provider-beam rollout"

func (b *jobBackend) SaveState(ctx context.Context, current job.Record) (string, error) {
	snapshot, err := b.TakeSnapshot(ctx, b.session, current, SnapshotRequest{Description: rolloutSnapshotDescription, IncludeSources: true})
	return snapshot.ID, err
}

func (b *jobBackend) FindSavedState(ctx context.Context, ref job.Ref) (id string, err error) {
	snapshots, err := b.client.ListSnapshots(ctx, gcp.Location(ref.Location), ref.ID)
	slices.SortFunc(snapshots, func(a, b *api.Snapshot) int { return compareTimestamps(a.CreationTime, b.CreationTime) })
	for _, snapshot := range snapshots {
		if snapshot.State == SnapshotReady && snapshot.Description == rolloutSnapshotDescription {
			id = snapshot.Id
		}
	}
	return id, classifyError(err)
}

// TakeSnapshot snapshots a job that has started, and waits until the snapshot is ready. The snapshot has an ID if it
// was started, also after an error.
func (d *Driver) TakeSnapshot(ctx context.Context, session backend.Session, source job.Record, request SnapshotRequest) (Snapshot, error) {
	if source.IsBatch() || source.State != job.Running {
		jobType := cmp.Or(strings.ToLower(strings.TrimPrefix(string(source.Type), "JOB_TYPE_")), "queued")
		return Snapshot{}, fmt.Errorf("only a running streaming job can be snapshotted, and %s is a %s job that is %s",
			source.ID, jobType, source.State.Describe())
	}
	snapshot, err := (&jobBackend{Driver: d, session: session}).createSnapshot(ctx, source.Ref(), request)
	if err != nil {
		return snapshot, err
	}
	return d.WaitForSnapshot(ctx, session, source.Ref().Location, snapshot)
}

// WaitForSnapshot waits until snapshot is ready, and returns its latest state.
func (d *Driver) WaitForSnapshot(ctx context.Context, session backend.Session, location job.Location, snapshot Snapshot) (Snapshot, error) {
	err := session.Poller.Until(ctx, func() (bool, error) {
		latest, err := d.GetSnapshot(ctx, location, snapshot)
		if err == nil {
			snapshot = latest
			session.Logf(ctx, "snapshot %s is %s", snapshot.ID, snapshot.State)
		}
		return !snapshot.IsInProgress(), err
	})
	if err != nil || snapshot.State == SnapshotReady {
		return snapshot, err
	}
	jobErr := &backend.JobError{Cause: fmt.Errorf("snapshot %s ended as %s", snapshot.ID, snapshot.State)}
	if snapshot.State == SnapshotFailed {
		jobErr.Messages = backend.ReadJobErrors(ctx, &jobBackend{Driver: d}, job.Ref{ID: snapshot.SourceJobID, Location: location})
	}
	return snapshot, jobErr
}

// createSnapshot repeats a request only after snapshots.list has shown that the previous one had no effect.
func (b *jobBackend) createSnapshot(ctx context.Context, ref job.Ref, request SnapshotRequest) (Snapshot, error) {
	location := gcp.Location(ref.Location)
	body := &api.SnapshotJobRequest{
		Description: request.Description, SnapshotSources: request.IncludeSources, Location: location.Region,
		Ttl: fmt.Sprintf("%ds", int64(cmp.Or(request.TTL, defaultSnapshotTTL).Seconds())),
	}
	var snapshot *api.Snapshot
	var finalErr error // it is transient, so b.poll would retry it
	failureCount := 0
	err := b.poll(ctx, func() (bool, error) {
		existing, err := b.client.ListSnapshots(ctx, location, ref.ID)
		// A job takes one snapshot at a time.
		if err != nil || slices.ContainsFunc(existing, isSnapshotInProgress) {
			return false, err
		}
		graceCtx, cancel := wait.WithGracePeriod(ctx)
		defer cancel()
		if snapshot, err = b.client.CreateSnapshot(graceCtx, location, ref.ID, body); !gcp.IsTransient(err) && !gcp.IsFailedPrecondition(err) {
			return true, err
		}
		added, listErr := b.client.ListSnapshots(graceCtx, location, ref.ID)
		added = removeKnownSnapshots(added, existing)
		switch {
		case gcp.IsFailedPrecondition(err) && len(added) > 0:
			return false, nil // a concurrent request started a snapshot first
		case gcp.IsFailedPrecondition(err):
			return false, err
		}
		// The request may have taken effect despite the transient error.
		if i := slices.IndexFunc(added, func(s *api.Snapshot) bool { return s.Description == request.Description }); i >= 0 {
			snapshot = added[i]
			return true, nil
		}
		if failureCount++; listErr != nil || failureCount == maxSnapshotFailures {
			finalErr = fmt.Errorf("the request failed: %w", err)
			return true, nil
		}
		return false, err
	})
	return convertSnapshot(snapshot), cmp.Or(err, finalErr)
}

// GetSnapshot reads snapshot again. One that has expired has the state SnapshotDeleted. snapshots.list confirms HTTP 404.
func (d *Driver) GetSnapshot(ctx context.Context, location job.Location, snapshot Snapshot) (Snapshot, error) {
	response, err := d.client.GetSnapshot(ctx, gcp.Location(location), snapshot.ID)
	if !gcp.IsNotFound(err) {
		return convertSnapshot(response), classifyError(err)
	}
	listed, err := d.client.ListSnapshots(ctx, gcp.Location(location), snapshot.SourceJobID)
	if err != nil && !gcp.IsNotFound(err) {
		return Snapshot{}, classifyError(err)
	}
	if i := slices.IndexFunc(listed, func(s *api.Snapshot) bool { return s.Id == snapshot.ID }); i >= 0 {
		return convertSnapshot(listed[i]), nil
	}
	snapshot.State = SnapshotDeleted
	return snapshot, nil
}

// ImportSnapshot reads a snapshot and the name of its job. The name is empty if Dataflow no longer has the job.
func (d *Driver) ImportSnapshot(ctx context.Context, location job.Location, id string) (snapshot Snapshot, jobName string, err error) {
	response, err := d.client.GetSnapshot(ctx, gcp.Location(location), id)
	if err != nil {
		return snapshot, "", err
	}
	if source, err := d.client.GetJobState(ctx, gcp.Location(location), response.SourceJobId); err == nil {
		jobName = source.Name
	}
	return convertSnapshot(response), jobName, nil
}

// DeleteSnapshot deletes a snapshot. It succeeds if the snapshot no longer exists.
func (d *Driver) DeleteSnapshot(ctx context.Context, location job.Location, snapshotID string) error {
	return d.client.DeleteSnapshot(ctx, gcp.Location(location), snapshotID)
}
