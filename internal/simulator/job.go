package simulator

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	statePrefix = "JOB_STATE_"

	stateQueued     = statePrefix + "QUEUED"
	statePending    = statePrefix + "PENDING"
	stateRunning    = statePrefix + "RUNNING"
	stateDraining   = statePrefix + "DRAINING"
	stateCancelling = statePrefix + "CANCELLING"
	statePausing    = statePrefix + "PAUSING"
	statePaused     = statePrefix + "PAUSED"
	stateDone       = statePrefix + "DONE"
	stateFailed     = statePrefix + "FAILED"
	stateCancelled  = statePrefix + "CANCELLED"
	stateUpdated    = statePrefix + "UPDATED"
	stateDrained    = statePrefix + "DRAINED"
)

// qualifyState adds the JOB_STATE_ prefix if state lacks it.
func qualifyState(state string) string {
	return statePrefix + strings.TrimPrefix(state, statePrefix)
}

func isTerminal(state string) bool {
	return slices.Contains([]string{stateDone, stateFailed, stateCancelled, stateUpdated, stateDrained}, state)
}

// Job is a copy of a job's internal state, including fields that the API omits.
type Job struct {
	ID, Name, Project, Region          string
	State                              string // JOB_STATE_...
	Streaming, StreamingEngine, Purged bool
	Ran                                bool // it reached RUNNING
	Replaces, ReplacedBy, FromSnapshot string
	StopRequested                      string // "", JOB_STATE_DRAINED or JOB_STATE_CANCELLED, by an API call
	Template                           string // its path, or an inline spec's image
	Image                              string // the image of the Flex spec, as read at launch
	Labels, Parameters                 map[string]string
	Environment                        Environment // as launched, with the Flex spec's defaults
	ParallelTarget                     string      // the ID of the job that the service drains for this one
	WorkersReady                       bool        // its workers are ready and have not stopped
	Healthy                            bool        // it is RUNNING, and its workers are processing without errors
	ForceCancelled                     bool

	// The current scaling values: the in-flight value if set, otherwise the launch value, otherwise zero.
	MaxWorkers, MinWorkers int64
	UtilizationHint        float64
	LatencyTier            string
	Schedules              []*Schedule // read-only

	Request []byte // the launch body
}

// Active reports whether State is not terminal.
func (j Job) Active() bool { return !isTerminal(j.State) }

// Jobs returns every job, purged ones too, oldest first.
func (s *Simulator) Jobs() []Job {
	s.lock()
	defer s.mu.Unlock()
	jobs := make([]Job, len(s.jobs))
	for i, j := range s.jobs {
		jobs[i] = j.export(s.clock.now)
	}
	return jobs
}

// Job returns one job.
func (s *Simulator) Job(id string) (found Job, ok bool) {
	s.withJob(id, func(j *job) { found, ok = j.export(s.clock.now), true })
	return found, ok
}

type job struct {
	*launch
	id     string
	index  int // its index in Simulator.jobs
	script Script

	state                 string
	createTime, stateTime time.Time
	next                  *event
	transitionDue         bool // the state's duration has elapsed, but the script blocks the transition
	hasGraph              bool // false until a Flex launcher has submitted the graph
	ran, purged, hidden   bool
	failure               string
	messages              []message // in time order
	autoscalingEvents     []*dataflow.AutoscalingEvent
	workers               workerPool

	replaces, replacedBy *job
	parallel             *parallelUpdate // set on the new job of a parallel update
	drainedFor           *job            // set on the old job of a parallel update once it drains
	activeSnapshot       *snapshot
	stopRequested        string
	cancelRequestTime    time.Time
	forceCancelled       bool
	inFlight             scaling
	latencyTierReset     bool // an in-flight update removed the launch's latency tier
	scalePending         bool

	pausedByFailure, pauseFailed, resuming bool
}

func (j *job) isActive() bool   { return !isTerminal(j.state) }
func (j *job) isStarting() bool { return j.state == stateQueued || j.state == statePending }

func (j *job) isVisible() bool { return !j.purged && !j.hidden }

func (j *job) isUpdatable() bool {
	return j != nil && (j.state == stateRunning || j.state == stateDraining)
}

func (j *job) getID() string {
	if j == nil {
		return ""
	}
	return j.id
}

func (j *job) export(now time.Time) Job {
	scaling := j.getScaling()
	return Job{
		ID: j.id, Name: j.name, Project: j.project, Region: j.region, State: j.state,
		Streaming: j.streaming, StreamingEngine: j.usesStreamingEngine(), Purged: j.purged, Ran: j.ran,
		Replaces: j.replaces.getID(), ReplacedBy: j.replacedBy.getID(), FromSnapshot: j.fromSnapshot,
		StopRequested: j.stopRequested, Template: j.templatePath,
		Labels: maps.Clone(j.env.AdditionalUserLabels), Parameters: maps.Clone(j.parameters),
		MaxWorkers: scaling.MaxNumWorkers, MinWorkers: scaling.MinNumWorkers,
		UtilizationHint: scaling.WorkerUtilizationHint, LatencyTier: scaling.LatencyTier,
		Image: j.getImage(), Environment: cloneEnvironment(j.env), Schedules: slices.Clone(j.inFlight.Schedules),
		ParallelTarget: j.getParallelTarget().getID(), ForceCancelled: j.forceCancelled, WorkersReady: j.workers.isReady(),
		Healthy: j.state == stateRunning && j.workers.isProcessing() && j.workers.countErrorsThrough(now) == 0,
		Request: bytes.Clone(j.body),
	}
}

// A scope is the key of a job index. An empty region or name matches any.
type scope struct{ project, region, name string }

func (s *Simulator) registerJob(j *job) {
	j.id, j.index, j.createTime = newID(s.clock.now), len(s.jobs), s.clock.now
	s.jobs = append(s.jobs, j)
	s.jobsByID[j.id] = j
	for _, key := range []scope{{j.project, "", ""}, {j.project, j.region, ""}, j.scope} {
		s.jobsByScope[key] = append(s.jobsByScope[key], j)
	}
	s.activeJobs[j.project]++
}

// pacificTimeZone is the time zone of the timestamp in a job ID.
var pacificTimeZone = func() *time.Location {
	if location, err := time.LoadLocation("America/Los_Angeles"); err == nil {
		return location
	}
	return time.FixedZone("PST", -8*60*60)
}()

func newID(now time.Time) string {
	return fmt.Sprintf("%s-%d", now.In(pacificTimeZone).Format("2006-01-02_15_04_05"), rand.Uint64()|1<<60)
}

func (s *Simulator) withJob(id string, action func(*job)) {
	s.lock()
	defer s.mu.Unlock()
	if j := s.jobsByID[id]; j != nil {
		action(j)
	}
}

// findJobByName returns the newest job in the scope that satisfies predicate, or nil.
func (s *Simulator) findJobByName(name scope, predicate func(*job) bool) *job {
	for _, j := range slices.Backward(s.jobsByScope[name]) {
		if predicate(j) {
			return j
		}
	}
	return nil
}

func (s *Simulator) findVisibleJob(project, region, id string) *job {
	if j := s.jobsByID[id]; j != nil && j.isVisible() && j.project == project && j.region == region {
		return j
	}
	return nil
}

func (s *Simulator) findRequestedJob(r *request) (*job, error) {
	if j := s.findVisibleJob(r.project(), r.region(), r.jobID()); j != nil {
		return j, nil
	}
	return nil, newServiceError(http.StatusNotFound,
		"Information about job %s could not be found in our system. Please double check the id is correct.", r.jobID())
}
