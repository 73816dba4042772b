package dataflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// maxSnapshotFailures is the number of requests that may fail without leaving a snapshot.
const maxSnapshotFailures = 6

// defaultSnapshotTTL is gcloud's default. The API documents none.
const defaultSnapshotTTL = 7 * 24 * time.Hour

func convertSnapshot(response *api.Snapshot) job.Snapshot {
	if response == nil {
		return job.Snapshot{}
	}
	snapshot := job.Snapshot{
		ID: response.Id, SourceJobID: response.SourceJobId, State: response.State, CreateTime: response.CreationTime,
		TTL: response.Ttl, Description: response.Description, IncludesSources: len(response.PubsubMetadata) > 0,
	}
	for _, source := range response.PubsubMetadata {
		if source == nil {
			continue
		}
		expireTime, err := time.Parse(time.RFC3339Nano, source.ExpireTime)
		if err == nil && (snapshot.SourcesExpireTime.IsZero() || expireTime.Before(snapshot.SourcesExpireTime)) {
			snapshot.SourcesExpireTime = expireTime
		}
	}
	return snapshot
}

// CreateSnapshot repeats a request only after snapshots.list has shown that the previous one had no effect.
func (b *jobBackend) CreateSnapshot(ctx context.Context, ref job.Ref, request job.SnapshotRequest) (job.Snapshot, error) {
	location := gcp.Location(ref.Location)
	body := &api.SnapshotJobRequest{
		Description: request.Description, SnapshotSources: request.IncludeSources, Location: location.Region,
		Ttl: fmt.Sprintf("%ds", int64(cmp.Or(request.TTL, defaultSnapshotTTL).Seconds())),
	}
	var snapshot *api.Snapshot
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
			return false, &finalError{err}
		}
		return false, err
	})
	return convertSnapshot(snapshot), err
}

// finalError hides the kind of its cause, so that a transient error is not retried. It is a
// backend.ResponseError, so that the service's text can still be omitted.
type finalError struct{ cause error }

func (e *finalError) Error() string { return "the request failed: " + e.cause.Error() }

func (e *finalError) FormatStatus() string {
	if response, ok := errors.AsType[*gcp.Error](e.cause); ok {
		return "the request failed: " + response.FormatStatus()
	}
	return e.Error()
}

// GetSnapshot implements backend.Snapshotter. It confirms HTTP 404 with snapshots.list.
func (d *Driver) GetSnapshot(ctx context.Context, location job.Location, snapshot job.Snapshot) (job.Snapshot, error) {
	response, err := d.client.GetSnapshot(ctx, gcp.Location(location), snapshot.ID)
	if !gcp.IsNotFound(err) {
		return convertSnapshot(response), classifyError(err)
	}
	listed, err := d.client.ListSnapshots(ctx, gcp.Location(location), snapshot.SourceJobID)
	if err != nil && !gcp.IsNotFound(err) {
		return job.Snapshot{}, classifyError(err)
	}
	if i := slices.IndexFunc(listed, func(s *api.Snapshot) bool { return s.Id == snapshot.ID }); i >= 0 {
		return convertSnapshot(listed[i]), nil
	}
	snapshot.State = job.SnapshotDeleted
	return snapshot, nil
}

func (b *jobBackend) ListSnapshots(ctx context.Context, ref job.Ref) ([]job.Snapshot, error) {
	responses, err := b.client.ListSnapshots(ctx, gcp.Location(ref.Location), ref.ID)
	snapshots := make([]job.Snapshot, len(responses))
	for i, response := range responses {
		snapshots[i] = convertSnapshot(response)
	}
	slices.SortFunc(snapshots, func(a, b job.Snapshot) int { return compareTimestamps(a.CreateTime, b.CreateTime) })
	return snapshots, classifyError(err)
}

// ImportSnapshot reads a snapshot and the name of its job. The name is empty if Dataflow no longer has the job.
func (d *Driver) ImportSnapshot(ctx context.Context, location job.Location, snapshotID string) (snapshot job.Snapshot, jobName string, err error) {
	response, err := d.client.GetSnapshot(ctx, gcp.Location(location), snapshotID)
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
