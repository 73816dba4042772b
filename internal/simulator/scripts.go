package simulator

import (
	"cmp"
	"slices"
	"time"
)

// Script sets how jobs launched through the API behave. A job uses every matching script with
// Times 0, and the oldest matching script with a positive Times.
type Script struct {
	// A launch must match every selector that is set.
	JobName            string
	Template           string            // the template's path
	Image              string            // the Flex spec's image, or the SDK container image
	Parameters, Labels map[string]string // the launch has each of these entries
	Times              int               // 0 = until ClearFaults

	// Before RUNNING.
	HoldStart           bool          // stays QUEUED or PENDING until ReleaseJob
	HoldInState         string        // enters this state, which may be unknown to the API, after PENDING and until ReleaseJob
	SlowStart           time.Duration // added to its first state
	FailStart           string        // fails before RUNNING with this error message
	Incompatible        bool          // an update fails its compatibility check; a plain launch skips the script
	IncompatibleRestore bool          // a launch from a snapshot fails its compatibility check

	// While RUNNING.
	FailRun   string        // fails after reaching RUNNING with this error message
	FailAfter time.Duration // fails after this long in RUNNING, with FailRun or a default message
	HoldRun   bool          // a batch job stays RUNNING until ReleaseJob
	FailPause bool          // PAUSING ends in RUNNING after a request, and in FAILED after worker errors

	// Workers.
	SlowWorkers       time.Duration // added to Config.WorkerStartup
	WorkersNeverStart bool          // VMs start but never become ready; a batch job fails after one hour
	WorkerPoolError   string        // no VM starts, and the job fails with this cause, such as QUOTA_EXCEEDED
	// WorkerError is an exception that workers throw. A streaming job stays RUNNING, processes nothing and
	// logs it every WorkerErrorInterval. A batch job logs it four times and fails, or pauses if it has
	// pause_on_failure; it succeeds after a resume.
	WorkerError      string
	WorkerErrorDelay time.Duration // a streaming job is healthy for this long before its first WorkerError
	Idle             bool          // workers are healthy but have no input, so no counter grows
	Counters         []string      // user counters to report in addition to DefaultCounter

	// Stops and snapshots.
	HoldDrain    bool          // its drain does not end until ReleaseJob; a cancel still works
	HoldCancel   bool          // its cancel does not end until ReleaseJob; a force cancel still works
	HoldSnapshot bool          // its snapshots stay RUNNING until ReleaseJob
	FailSnapshot string        // its snapshots fail with this error message
	BacklogAge   time.Duration // age of its oldest unacknowledged message, which shortens a Pub/Sub snapshot's lifetime

	// Responses.
	EchoParameters         bool   // its error messages quote the parameter values
	EchoPreviousParameters bool   // a failed update's error message quotes the old job's parameter values
	SDKSupportStatus       string // STALE, DEPRECATED or UNSUPPORTED; default SUPPORTED
	SDKBugs                []SDKBug
}

// AddScript adds a script for future launches.
func (s *Simulator) AddScript(script Script) {
	s.lock()
	defer s.mu.Unlock()
	s.scripts = append(s.scripts, &script)
}

// ScriptJob merges script into the script of an existing job, and ignores its selectors. It affects later
// transitions and responses. A WorkerError starts now, and FailAfter counts from now.
func (s *Simulator) ScriptJob(id string, script Script) {
	s.withJob(id, func(j *job) {
		j.script.merge(&script)
		if j.state != stateRunning {
			return
		}
		if script.FailRun != "" || script.FailAfter > 0 {
			j.next.cancel()
			j.next = s.scheduleTransition(j)
		}
		if j.workers.isProcessing() {
			s.applyWorkerScript(j)
		}
	})
}

// HoldDrain keeps an existing job's drain from ending until ReleaseJob.
func (s *Simulator) HoldDrain(id string) {
	s.ScriptJob(id, Script{HoldDrain: true})
}

// ReleaseJob clears the Hold fields of a job's script, or of every job's script if id is empty.
func (s *Simulator) ReleaseJob(id string) {
	s.lock()
	defer s.mu.Unlock()
	for _, j := range s.jobs {
		if !matchesFilter(id, j.id) {
			continue
		}
		script := &j.script
		inHeldState := script.HoldInState != "" && j.state == qualifyState(script.HoldInState)
		script.HoldStart, script.HoldRun, script.HoldDrain, script.HoldCancel, script.HoldSnapshot = false, false, false, false, false
		script.HoldInState = ""
		if snap := j.activeSnapshot; snap != nil && snap.completionDue {
			s.completeSnapshot(snap)
		}
		if inHeldState {
			s.startJob(j)
		} else if j.transitionDue {
			s.advanceJob(j)
		}
	}
}

// consumeScripts merges the scripts that match the new job j, and decrements the Times of the counted one.
func (s *Simulator) consumeScripts(j *job) Script {
	var result Script
	var counted *Script
	for _, script := range s.scripts {
		if !script.matchesLaunch(j.launch) || (script.Incompatible && j.replaces == nil) {
			continue
		}
		if script.Times > 0 {
			if counted != nil {
				continue
			}
			counted = script
		}
		result.merge(script)
	}
	if counted != nil {
		counted.Times--
		s.scripts = slices.DeleteFunc(s.scripts, func(script *Script) bool { return script == counted && script.Times == 0 })
	}
	return result
}

func (sc *Script) matchesLaunch(l *launch) bool {
	return matchesFilter(sc.JobName, l.name) && matchesFilter(sc.Template, l.templatePath) &&
		(matchesFilter(sc.Image, l.getImage()) || sc.Image == l.env.SdkContainerImage) &&
		containsEntries(l.parameters, sc.Parameters) && containsEntries(l.env.AdditionalUserLabels, sc.Labels)
}

func containsEntries(actual, expected map[string]string) bool {
	for key, expectedValue := range expected {
		if value, found := actual[key]; !found || value != expectedValue {
			return false
		}
	}
	return true
}

// merge copies the behaviour fields that are set in other.
func (sc *Script) merge(other *Script) {
	override(&sc.HoldStart, other.HoldStart)
	override(&sc.HoldInState, other.HoldInState)
	sc.SlowStart = max(sc.SlowStart, other.SlowStart)
	override(&sc.FailStart, other.FailStart)
	override(&sc.Incompatible, other.Incompatible)
	override(&sc.IncompatibleRestore, other.IncompatibleRestore)
	override(&sc.FailRun, other.FailRun)
	override(&sc.FailAfter, other.FailAfter)
	override(&sc.HoldRun, other.HoldRun)
	override(&sc.FailPause, other.FailPause)
	override(&sc.SlowWorkers, other.SlowWorkers)
	override(&sc.WorkersNeverStart, other.WorkersNeverStart)
	override(&sc.WorkerPoolError, other.WorkerPoolError)
	override(&sc.WorkerError, other.WorkerError)
	override(&sc.WorkerErrorDelay, other.WorkerErrorDelay)
	override(&sc.Idle, other.Idle)
	sc.Counters = slices.Concat(sc.Counters, other.Counters)
	override(&sc.HoldDrain, other.HoldDrain)
	override(&sc.HoldCancel, other.HoldCancel)
	override(&sc.HoldSnapshot, other.HoldSnapshot)
	override(&sc.FailSnapshot, other.FailSnapshot)
	override(&sc.BacklogAge, other.BacklogAge)
	override(&sc.EchoParameters, other.EchoParameters)
	override(&sc.EchoPreviousParameters, other.EchoPreviousParameters)
	override(&sc.SDKSupportStatus, other.SDKSupportStatus)
	sc.SDKBugs = slices.Concat(sc.SDKBugs, other.SDKBugs)
}

// override sets *field to value unless value is the zero value.
func override[T comparable](field *T, value T) {
	*field = cmp.Or(value, *field)
}

func (s *Simulator) quotesRejectedValues(l *launch) bool {
	return s.config.QuoteRejectedValues || slices.ContainsFunc(s.scripts, func(script *Script) bool {
		return script.EchoParameters && script.matchesLaunch(l)
	})
}
