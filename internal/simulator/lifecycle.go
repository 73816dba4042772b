package simulator

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const jobRetention = 30 * 24 * time.Hour

// enterState sets the state of j and schedules its next transition.
func (s *Simulator) enterState(j *job, state string) {
	if wasActive := j.isActive(); wasActive && isTerminal(state) {
		s.activeJobs[j.project]--
	} else if !wasActive && !isTerminal(state) {
		s.activeJobs[j.project]++
	}
	j.next.cancel()
	j.state, j.stateTime, j.transitionDue, j.resuming = state, s.clock.now, false, false
	j.hasGraph = j.hasGraph || state == statePending || state == stateRunning
	needsWorkers := state == stateRunning && (!j.ran || !j.workers.stopTime.IsZero())
	j.ran = j.ran || state == stateRunning
	if state == stateCancelling {
		j.cancelRequestTime = cmp.Or(j.cancelRequestTime, s.clock.now)
	}
	s.recordEvent(j, "%s", j.describeState())
	if state != stateRunning && j.activeSnapshot != nil {
		s.finishSnapshot(j.activeSnapshot, snapshotFailed)
	}
	if needsWorkers {
		s.startWorkers(j)
	} else if isTerminal(state) || state == stateCancelling || state == statePausing || state == statePaused {
		s.stopWorkers(j)
	}
	j.next = s.scheduleTransition(j)
	if isTerminal(state) && j.drainedFor != nil {
		s.unblockParallelUpdate(j.drainedFor)
	}
}

func (s *Simulator) scheduleTransition(j *job) *event {
	transition := func() { s.advanceJob(j) }
	switch {
	case !j.isActive():
		return s.clock.schedule(jobRetention, func() { j.purged = true })
	case j.isStarting():
		delay := s.config.StateDuration + j.script.SlowStart
		j.script.SlowStart = 0
		return s.clock.scheduleTransient(delay, transition)
	case j.state == statePaused:
		duration, _ := j.parsePauseDuration() // checkSettings has validated it
		return s.clock.schedule(duration, transition)
	case j.state == stateRunning && j.script.FailAfter > 0:
		return s.clock.schedule(j.script.FailAfter, transition)
	case j.state == stateRunning && !j.streaming && s.config.BatchRun > 0:
		return s.clock.schedule(s.config.BatchRun, transition)
	case j.state == stateRunning && j.streaming && j.script.FailRun == "":
		return nil
	}
	return s.clock.scheduleTransient(s.config.StateDuration, transition)
}

// advanceJob makes the next transition of j, unless its script blocks it.
func (s *Simulator) advanceJob(j *job) {
	if j.transitionDue = j.isHeld(); j.transitionDue {
		return
	}
	switch {
	case j.isStarting() && j.script.FailStart != "":
		s.failJob(j, j.script.FailStart)
	case j.state == stateQueued:
		s.enterState(j, statePending)
	case j.state == statePending && j.script.HoldInState != "":
		s.enterState(j, qualifyState(j.script.HoldInState))
	case j.state == statePending && j.parallel.keepsJobPending():
		j.transitionDue = true
		s.drainParallelTarget(j)
	case j.state == statePending:
		s.startJob(j)
	case j.state == stateRunning && j.isScriptedToFail():
		s.failJob(j, j.script.FailRun)
	case j.state == stateRunning:
		s.enterState(j, stateDone)
	case j.state == statePausing:
		s.finishPausing(j)
	case j.state == statePaused:
		s.enterState(j, stateCancelling)
	case j.state == stateDraining && j.replacedBy != nil:
		s.enterState(j, stateUpdated)
	case j.state == stateDraining:
		s.enterState(j, stateDrained)
	case j.state == stateCancelling:
		s.enterState(j, stateCancelled)
	}
}

func (j *job) isScriptedToFail() bool { return j.script.FailRun != "" || j.script.FailAfter > 0 }

// isHeld reports whether the script, or workers that are not ready, block the next transition of j.
func (j *job) isHeld() bool {
	return (j.script.HoldStart && j.isStarting()) ||
		(j.script.HoldRun && j.state == stateRunning) ||
		(j.state == stateRunning && !j.workers.isReady() && !j.isScriptedToFail()) ||
		(j.script.HoldDrain && j.state == stateDraining) ||
		(j.script.HoldCancel && j.state == stateCancelling)
}

// startJob moves a pending job to RUNNING, and ends the job that it replaces.
func (s *Simulator) startJob(j *job) {
	if incompatibility := j.checkCompatibility(); incompatibility != "" {
		s.failJob(j, "Workflow failed. Causes: "+incompatibility)
		return
	}
	if j.hasExperiment(validateOnlyExperiment) {
		s.addMessage(j, importanceBasic, "Workflow job: "+j.id+" succeeded validation. Marking graph_validate_only job as Done.")
		s.enterState(j, stateDone)
		return
	}
	if old := j.replaces; old != nil {
		old.replacedBy = j
		s.inheritScaling(j)
		s.enterState(old, stateUpdated)
	}
	s.enterState(j, stateRunning)
	if j.stopRequested == stateDrained {
		s.enterState(j, stateDraining)
	}
}

// checkCompatibility returns the reason why j cannot update j.replaces or restore its snapshot, or "" if it can.
func (j *job) checkCompatibility() string {
	old := j.replaces
	const coderChange = "The Coder or type for step Aggregate/GroupByKey has changed."
	var reason string
	switch {
	case j.fromSnapshot != "" && j.script.IncompatibleRestore:
		return fmt.Sprintf("The new job is not compatible with snapshot %s., %s", j.fromSnapshot, coderChange)
	case old == nil:
		return ""
	case !old.isUpdatable():
		reason = "The job is no longer in RUNNING OR DRAINING state."
	case j.script.Incompatible:
		reason = coderChange
	case !j.streaming:
		reason = "A batch job cannot replace a streaming job."
	case j.usesStreamingEngine() != old.usesStreamingEngine():
		reason = "Streaming Engine cannot be turned on or off by an update."
	case j.requiresHighAvailability() != old.requiresHighAvailability():
		reason = highAvailabilityOption + " cannot be changed by an in-place update."
	case j.getZone() != "" && old.getZone() != "" && j.getZone() != old.getZone():
		reason = "The new job runs in another zone."
	default:
		return ""
	}
	return fmt.Sprintf("The new job is not compatible with %s. The original job (if it existed) has not been aborted., %s", old.id, reason)
}

func (s *Simulator) failJob(j *job, reason string) {
	j.failure = cmp.Or(reason, "Workflow failed.") + j.formatEchoedParameters()
	if j.script.EchoPreviousParameters && j.replaces != nil {
		j.failure += " Previous parameters: " + formatParameters(j.replaces.parameters)
	}
	s.addMessage(j, importanceError, j.failure)
	s.enterState(j, stateFailed)
}

// formatEchoedParameters returns the suffix that Script.EchoParameters adds to an error message.
func (j *job) formatEchoedParameters() string {
	if !j.script.EchoParameters {
		return ""
	}
	return " Parameters: " + formatParameters(j.parameters)
}

func formatParameters(parameters map[string]string) string {
	return strings.TrimPrefix(fmt.Sprint(parameters), "map")
}

func (j *job) describeState() string {
	state := strings.TrimPrefix(j.state, statePrefix)
	switch {
	case j.replacedBy != nil:
		return state + ", replaced by " + j.replacedBy.id
	case j.replaces != nil && j.isStarting():
		return state + ", to replace " + j.replaces.id
	}
	return state
}

// recordEvent adds an event to the job's messages and to the log.
func (s *Simulator) recordEvent(j *job, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.addMessage(j, importanceBasic, "Job "+j.id+": "+text)
	s.logEvent(j, text)
}

func (s *Simulator) logEvent(j *job, text string) {
	if s.config.Log != nil {
		_, _ = fmt.Fprintf(s.config.Log, "%s %s (%s) %s\n", s.clock.now.Format(time.TimeOnly), j.name, j.id, text)
	}
}
