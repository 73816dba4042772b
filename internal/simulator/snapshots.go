package simulator

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	snapshotPending = "PENDING"
	snapshotRunning = "RUNNING"
	snapshotReady   = "READY"
	snapshotFailed  = "FAILED"
	snapshotDeleted = "DELETED"

	defaultSnapshotTTL = "604800s"
	maxSnapshotTTL     = 30 * 24 * time.Hour
	pubsubRetention    = 7 * 24 * time.Hour
)

// Snapshot is a copy of a snapshot's internal state. An expired one has State DELETED and Expired set.
type Snapshot struct {
	ID, JobID, Project, Region string
	State                      string // PENDING, RUNNING, READY, FAILED or DELETED
	Description                string
	TTL                        time.Duration
	Sources, Expired           bool
	Created                    time.Time
	PubsubExpireTime           time.Time // set with Sources; a job that is restored later makes no progress
}

type snapshot struct {
	Snapshot
	source        *job
	next          *event
	completionDue bool // Script.HoldSnapshot keeps it RUNNING
}

// Snapshots returns every snapshot, deleted ones too, oldest first.
func (s *Simulator) Snapshots() []Snapshot {
	s.lock()
	defer s.mu.Unlock()
	snapshots := make([]Snapshot, len(s.snapshots))
	for i, snap := range s.snapshots {
		snapshots[i] = snap.Snapshot
	}
	return snapshots
}

// ExpireSnapshot ends a snapshot's time to live now.
func (s *Simulator) ExpireSnapshot(id string) {
	s.lock()
	defer s.mu.Unlock()
	if snap := s.snapshotsByID[id]; snap != nil {
		s.expireSnapshot(snap)
	}
}

// ExpirePubsubSnapshot sets the expiry time of a snapshot's Pub/Sub snapshot to now. The snapshot stays READY.
func (s *Simulator) ExpirePubsubSnapshot(id string) {
	s.lock()
	defer s.mu.Unlock()
	if snap := s.snapshotsByID[id]; snap != nil {
		snap.PubsubExpireTime = s.clock.now
	}
}

func (s *Simulator) createSnapshot(r *request) (any, error) {
	if !strings.HasSuffix(r.URL.Path, ":snapshot") {
		return handleUnknownRoute(r)
	}
	var body dataflow.SnapshotJobRequest
	if err := r.decode(requestLimit, &body); err != nil {
		return nil, err
	}
	ttl, ttlErr := s.parseTTL(cmp.Or(body.Ttl, defaultSnapshotTTL))
	j, jobErr := s.findRequestedJob(r)
	if err := cmp.Or(ttlErr, jobErr); err != nil {
		return nil, err
	}
	switch workerRegion := cmp.Or(j.env.WorkerRegion, j.getZone(), j.region); {
	case (body.Ttl == "" || body.Location == "") && !s.config.AcceptSnapshotDefaults:
		return nil, newInvalidArgumentError("A snapshot request needs ttl and location, but has ttl %q and location %q.", body.Ttl, body.Location)
	case !matchesFilter(body.Location, j.region):
		return nil, newInvalidArgumentError("The snapshot's location %s differs from the location of job %s.", body.Location, j.id)
	case !j.streaming || j.state != stateRunning:
		return nil, newFailedPreconditionError("Job %s is not a running streaming job, so it cannot be snapshotted.", j.id)
	case !strings.HasPrefix(workerRegion+"-", j.region+"-"):
		return nil, newFailedPreconditionError("Job %s has workers outside its region, so it cannot be snapshotted.", j.id)
	case j.activeSnapshot != nil:
		return nil, newSnapshotInProgressError("snapshot", j)
	}
	snap := &snapshot{source: j, Snapshot: Snapshot{
		ID: newID(s.clock.now), JobID: j.id, Project: j.project, Region: j.region, State: snapshotPending,
		Description: body.Description, TTL: ttl, Sources: body.SnapshotSources, Created: s.clock.now,
	}}
	if snap.Sources {
		snap.PubsubExpireTime = s.clock.now.Add(pubsubRetention - j.script.BacklogAge)
	}
	s.snapshots, s.snapshotsByID[snap.ID], j.activeSnapshot = append(s.snapshots, snap), snap, snap
	snap.next = s.clock.scheduleTransient(s.config.StateDuration, func() {
		snap.State = snapshotRunning
		snap.next = s.clock.scheduleTransient(s.config.StateDuration, func() { s.completeSnapshot(snap) })
	})
	s.clock.schedule(ttl, func() { s.expireSnapshot(snap) })
	return snap.buildView(), nil
}

func (s *Simulator) parseTTL(text string) (time.Duration, error) {
	ttl, err := parseDuration("ttl", text)
	switch {
	case err != nil:
		return 0, err
	case ttl <= 0 || ttl > maxSnapshotTTL:
		return 0, newInvalidArgumentError("A snapshot's TTL must be positive and at most 30 days.")
	case ttl < time.Hour && s.config.RejectShortSnapshotTTL:
		return 0, newInvalidArgumentError("A snapshot's TTL must be at least 1 hour.")
	}
	return ttl, nil
}

// completeSnapshot ends a RUNNING snapshot as the script of its job specifies.
func (s *Simulator) completeSnapshot(snap *snapshot) {
	switch script := &snap.source.script; {
	case script.HoldSnapshot:
		snap.completionDue = true
	case script.FailSnapshot != "":
		s.addMessage(snap.source, importanceError, script.FailSnapshot)
		s.finishSnapshot(snap, snapshotFailed)
	default:
		s.finishSnapshot(snap, snapshotReady)
	}
}

func (snap *snapshot) hasExpiredSources(now time.Time) bool {
	return snap.Sources && !now.Before(snap.PubsubExpireTime)
}

func (s *Simulator) finishSnapshot(snap *snapshot, state string) {
	snap.next.cancel()
	snap.State = state
	if snap.source.activeSnapshot == snap {
		snap.source.activeSnapshot = nil
	}
	s.recordEvent(snap.source, "snapshot %s %s", snap.ID, state)
}

func (s *Simulator) expireSnapshot(snap *snapshot) {
	if snap.State != snapshotDeleted {
		snap.Expired = true
		s.finishSnapshot(snap, snapshotDeleted)
	}
}

func (s *Simulator) getSnapshot(r *request) (any, error) {
	snap, err := s.findSnapshot(r.project(), r.region(), r.snapshotID())
	if err != nil {
		return nil, err
	}
	return snap.buildView(), nil
}

func (s *Simulator) deleteSnapshot(r *request) (any, error) {
	snap, err := s.findSnapshot(r.project(), r.region(), r.snapshotID())
	if err != nil {
		return nil, err
	}
	s.finishSnapshot(snap, snapshotDeleted)
	return &dataflow.DeleteSnapshotResponse{}, nil
}

func (s *Simulator) listSnapshots(r *request) (any, error) {
	response := &dataflow.ListSnapshotsResponse{}
	for _, snap := range s.snapshots {
		if s.isSnapshotVisible(snap, r.project(), r.region()) && matchesFilter(r.jobID(), snap.JobID) {
			response.Snapshots = append(response.Snapshots, snap.buildView())
		}
	}
	return response, nil
}

func (s *Simulator) checkRestore(l *launch) error {
	if l.fromSnapshot == "" {
		return nil
	}
	snap, err := s.findSnapshot(l.project, l.region, l.fromSnapshot)
	switch {
	case err != nil:
		return err
	case snap.State != snapshotReady:
		return newFailedPreconditionError("Snapshot %s is %s, not READY.", snap.ID, snap.State)
	case !l.usesStreamingEngine():
		return newFailedPreconditionError("Only a Streaming Engine job can be created from a snapshot.")
	case l.update:
		return newInvalidArgumentError("A job cannot both update another and be created from a snapshot.")
	}
	return nil
}

func (s *Simulator) findSnapshot(project, region, id string) (*snapshot, error) {
	if snap := s.snapshotsByID[id]; snap != nil && s.isSnapshotVisible(snap, project, region) {
		return snap, nil
	}
	return nil, newServiceError(http.StatusNotFound, "Snapshot %s could not be found.", id)
}

func (s *Simulator) isSnapshotVisible(snap *snapshot, project, region string) bool {
	return snap.Project == project && snap.Region == region && (snap.State != snapshotDeleted || s.config.ShowDeletedSnapshots)
}

func (snap *snapshot) buildView() *dataflow.Snapshot {
	result := &dataflow.Snapshot{
		Id: snap.ID, SourceJobId: snap.JobID, ProjectId: snap.Project, Region: snap.Region, State: snap.State,
		Description: snap.Description, CreationTime: formatTimestamp(snap.Created),
		Ttl: strconv.FormatFloat(snap.TTL.Seconds(), 'f', -1, 64) + "s",
	}
	if snap.State == snapshotReady {
		result.DiskSizeBytes = 1 << 20
	}
	if snap.State == snapshotReady && snap.Sources {
		result.PubsubMetadata = []*dataflow.PubsubSnapshotMetadata{{
			TopicName:    "projects/" + snap.Project + "/topics/input",
			SnapshotName: "projects/" + snap.Project + "/snapshots/dataflow-" + snap.ID,
			ExpireTime:   formatTimestamp(snap.PubsubExpireTime),
		}}
	}
	return result
}

func newSnapshotInProgressError(operation string, j *job) error {
	return newModificationError("Cannot perform operation '%s' on Job: %s. A snapshot is in progress.", operation, j.id)
}
