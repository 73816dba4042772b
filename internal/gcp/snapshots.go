package gcp

import (
	"context"
	"slices"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// CreateSnapshot starts a snapshot of a job. It is not retried, since a retry could create a second snapshot.
func (c *Client) CreateSnapshot(
	ctx context.Context, location Location, jobID string, request *dataflow.SnapshotJobRequest,
) (*dataflow.Snapshot, error) {
	return callWithoutRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.Snapshot, error) {
		return requireSnapshotID(s.dataflow.Jobs.Snapshot(location.Project, location.Region, jobID, request).Context(ctx).Do())
	})
}

// GetSnapshot reads a snapshot.
func (c *Client) GetSnapshot(ctx context.Context, location Location, id string) (*dataflow.Snapshot, error) {
	return callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.Snapshot, error) {
		return requireSnapshotID(s.dataflow.Snapshots.Get(location.Project, location.Region, id).Context(ctx).Do())
	})
}

func requireSnapshotID(snapshot *dataflow.Snapshot, err error) (*dataflow.Snapshot, error) {
	if err == nil && (snapshot == nil || snapshot.Id == "") {
		return nil, ErrIncomplete
	}
	return snapshot, err
}

// ListSnapshots reads a job's snapshots. The API does not page them.
func (c *Client) ListSnapshots(ctx context.Context, location Location, jobID string) ([]*dataflow.Snapshot, error) {
	response, err := callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.ListSnapshotsResponse, error) {
		return s.dataflow.Snapshots.List(location.Project, location.Region).JobId(jobID).Context(ctx).Do()
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(response.Snapshots, func(snapshot *dataflow.Snapshot) bool { return snapshot == nil }), nil
}

// DeleteSnapshot deletes a snapshot. It returns nil if the snapshot does not exist.
func (c *Client) DeleteSnapshot(ctx context.Context, location Location, id string) error {
	_, err := callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.DeleteSnapshotResponse, error) {
		return s.dataflow.Snapshots.Delete(location.Project, location.Region, id).Context(ctx).Do()
	})
	if IsNotFound(err) {
		return nil
	}
	return err
}
