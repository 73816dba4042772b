package dataflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// The terminal states of a snapshot.
const (
	SnapshotReady   = "READY"
	SnapshotFailed  = "FAILED"
	SnapshotDeleted = "DELETED"
)

// Snapshot is a saved copy of a streaming job's pipeline state.
type Snapshot struct {
	ID, SourceJobID, State string
	// CreateTime is in RFC 3339 form, and TTL is a duration in seconds such as "3600s".
	CreateTime, TTL string
	Description     string
	IncludesSources bool
	// SourcesExpireTime is the earliest expiry of its Pub/Sub snapshots, or zero if it has none.
	SourcesExpireTime time.Time
}

// IsInProgress reports whether State is not terminal.
func (s Snapshot) IsInProgress() bool {
	return s.State != SnapshotReady && s.State != SnapshotFailed && s.State != SnapshotDeleted
}

// SnapshotRequest holds the parameters of a new snapshot.
type SnapshotRequest struct {
	Description string
	// TTL is zero for the default.
	TTL            time.Duration
	IncludeSources bool
}

// The attributes that NewSnapshotRequest reads.
const (
	TTLAttribute         = "ttl"
	SourcesAttribute     = "snapshot_sources"
	DescriptionAttribute = "description"
)

// NewSnapshotRequest returns the request for validated attributes.
func NewSnapshotRequest(config options.Config) SnapshotRequest {
	ttl, _ := ParseSnapshotTTL(config.Text(TTLAttribute))
	return SnapshotRequest{Description: config.Text(DescriptionAttribute), TTL: ttl, IncludeSources: config[SourcesAttribute] == true}
}

// SnapshotTTLHelp describes the input of ParseSnapshotTTL.
const SnapshotTTLHelp = "a duration of at most 30 days, such as `7d`, `36h` or `604800s`"

// ParseSnapshotTTL parses a duration or a number of days, or "" as zero. Its error completes "ATTRIBUTE ...".
func ParseSnapshotTTL(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	ttl, err := job.ParseDuration(text)
	if count, inDays := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 8)
		ttl = time.Duration(days) * day
	}
	if err != nil || ttl > 30*day || text != "" && ttl < time.Second {
		return 0, fmt.Errorf("must be %s, but is %q", SnapshotTTLHelp, text)
	}
	return ttl, nil
}

func convertSnapshot(response *api.Snapshot) Snapshot {
	if response == nil {
		return Snapshot{}
	}
	snapshot := Snapshot{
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

func isSnapshotInProgress(snapshot *api.Snapshot) bool {
	return convertSnapshot(snapshot).IsInProgress()
}

func removeKnownSnapshots(snapshots, known []*api.Snapshot) []*api.Snapshot {
	return slices.DeleteFunc(snapshots, func(candidate *api.Snapshot) bool {
		return slices.ContainsFunc(known, func(snapshot *api.Snapshot) bool { return snapshot.Id == candidate.Id })
	})
}
