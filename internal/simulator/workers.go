package simulator

import (
	"cmp"
	"fmt"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	// ReadinessMessage is the job message that reports that every worker is ready.
	ReadinessMessage = "All workers have finished the startup processes and began to receive work requests."
	// WorkerErrorInterval is the time between two messages for a streaming job's Script.WorkerError.
	WorkerErrorInterval = 10 * time.Second

	workerErrorPrefix = "Error message from worker: "
	workItemAttempts  = 4
	stuckJobTimeout   = time.Hour
)

// workerPool holds the times from which metrics and repeated errors are computed on request, so that a
// running job needs no periodic event. A zero time means that the event has not happened.
type workerPool struct {
	next               *event
	allocationTime     time.Time // the VMs exist
	readyTime          time.Time
	processingTime     time.Time // later than readyTime in a stop-and-replace update
	stallTime          time.Time // processing ends because of errors or lack of input; may be in the future
	firstErrorTime     time.Time // of a streaming job's repeated error; may be in the future
	stopTime           time.Time
	previousProcessing time.Duration // before the last pause
}

func (p *workerPool) isReady() bool      { return !p.readyTime.IsZero() && p.stopTime.IsZero() }
func (p *workerPool) isProcessing() bool { return !p.processingTime.IsZero() && p.stopTime.IsZero() }

// getProcessingEnd returns the last time at which the workers made progress.
func (p *workerPool) getProcessingEnd(now time.Time) time.Time {
	end := cmp.Or(p.stopTime, now)
	if !p.stallTime.IsZero() && p.stallTime.Before(end) {
		return p.stallTime
	}
	return end
}

func (p *workerPool) getProcessingDuration(now time.Time) time.Duration {
	if p.processingTime.IsZero() {
		return p.previousProcessing
	}
	return p.previousProcessing + p.getProcessingEnd(now).Sub(p.processingTime)
}

// countErrorsThrough returns the number of repeated errors logged at or before end.
func (p *workerPool) countErrorsThrough(end time.Time) int {
	if !p.stopTime.IsZero() && p.stopTime.Before(end) {
		end = p.stopTime
	}
	if p.firstErrorTime.IsZero() || end.Before(p.firstErrorTime) {
		return 0
	}
	return int(end.Sub(p.firstErrorTime)/WorkerErrorInterval) + 1
}

func (j *job) getWorkerCount() int64 {
	return max(j.env.NumWorkers, j.getScaling().MinNumWorkers, 1)
}

// startWorkers is called when j enters RUNNING with no workers: after its launch, or after a resume.
func (s *Simulator) startWorkers(j *job) {
	j.workers = workerPool{previousProcessing: j.workers.getProcessingDuration(s.clock.now)}
	s.addMessage(j, importanceBasic, fmt.Sprintf("Starting %d workers in %s...", j.getWorkerCount(), cmp.Or(j.getZone(), j.region)))
	s.addAutoscalingEvent(j, "TARGET_NUM_WORKERS_CHANGED", 0, j.getWorkerCount())
	delay := cmp.Or(s.config.WorkerStartup, s.config.StateDuration) + j.script.SlowWorkers
	j.workers.next = s.clock.scheduleTransient(delay, func() { s.finishWorkerStartup(j) })
}

func (s *Simulator) finishWorkerStartup(j *job) {
	workerCount := j.getWorkerCount()
	if cause := j.script.WorkerPoolError; cause != "" {
		s.addAutoscalingEvent(j, "ACTUATION_FAILURE", 0, workerCount)
		s.failJob(j, fmt.Sprintf("Startup of the worker pool in %s failed to bring up any of the desired %d workers. %s", j.region,
			workerCount, cause))
		return
	}
	j.workers.allocationTime = s.clock.now
	reason := "based on the rate of progress in the currently running stage(s)."
	if j.streaming {
		reason = "so that the pipeline can catch up with its backlog and keep up with its input rate."
	}
	s.addAutoscalingEvent(j, "CURRENT_NUM_WORKERS_CHANGED", workerCount, 0)
	s.addMessage(j, importanceDetailed, fmt.Sprintf("Autoscaling: Raised the number of workers to %d %s", workerCount, reason))
	s.addMessage(j, importanceDetailed, "Workers have started successfully.")
	if j.script.WorkersNeverStart {
		s.logEvent(j, "workers never become ready")
		if !j.streaming {
			j.workers.next = s.clock.schedule(stuckJobTimeout, func() {
				s.failJob(j, "Workflow failed. Causes: The Dataflow job appears to be stuck because no worker activity has been seen in the last 1h.")
			})
		}
		return
	}
	j.workers.readyTime = s.clock.now
	s.addReadinessMessage(j)
	if j.parallel != nil {
		s.continueParallelUpdate(j)
	} else {
		s.startProcessing(j)
	}
	if j.transitionDue {
		s.advanceJob(j)
	}
}

func (s *Simulator) addReadinessMessage(j *job) {
	switch {
	case s.config.OmitReadinessMessage, s.config.OmitReadinessAfterUpdate && j.replaces != nil:
	case s.config.ReadinessIsDetailed:
		s.addMessage(j, importanceDetailed, ReadinessMessage)
	default:
		s.addMessage(j, importanceBasic, ReadinessMessage)
	}
}

func (s *Simulator) startProcessing(j *job) {
	j.workers.processingTime = s.clock.now
	s.applyWorkerScript(j)
}

// applyWorkerScript applies Script.Idle and Script.WorkerError to workers that are processing.
func (s *Simulator) applyWorkerScript(j *job) {
	pool := &j.workers
	if j.script.Idle {
		pool.stallTime = pool.getProcessingEnd(s.clock.now)
	}
	switch {
	case j.script.WorkerError == "" || !pool.firstErrorTime.IsZero():
	case j.streaming:
		pool.firstErrorTime = s.clock.now.Add(j.script.WorkerErrorDelay)
		pool.stallTime = pool.getProcessingEnd(pool.firstErrorTime)
		s.clock.schedule(j.script.WorkerErrorDelay, func() {
			if j.workers.isProcessing() {
				s.logEvent(j, "workers throw exceptions")
			}
		})
	default:
		s.failWorkItem(j)
	}
}

// failWorkItem exhausts the attempts of one work item of a batch job, which pauses or fails the job.
func (s *Simulator) failWorkItem(j *job) {
	for range workItemAttempts {
		j.messages = append(j.messages, s.newWorkerErrorMessage(j, s.clock.now))
	}
	if !j.isPausable() {
		s.failJob(j, workItemFailure)
		return
	}
	j.pausedByFailure = true
	s.enterState(j, statePausing)
}

const workItemFailure = "Workflow failed. Causes: The job failed because a work item has failed 4 times."

func (s *Simulator) newWorkerErrorMessage(j *job, messageTime time.Time) message {
	importance := importanceError
	if s.config.WorkerErrorsAreWarnings {
		importance = importanceWarning
	}
	return message{messageTime, importance, workerErrorPrefix + j.script.WorkerError + j.formatEchoedParameters()}
}

// stopWorkers is called when j enters a state in which no work is done. It is idempotent.
func (s *Simulator) stopWorkers(j *job) {
	j.workers.next.cancel()
	j.workers.stopTime = cmp.Or(j.workers.stopTime, s.clock.now)
}

func (s *Simulator) addAutoscalingEvent(j *job, eventType string, currentCount, targetCount int64) {
	j.autoscalingEvents = append(j.autoscalingEvents, &dataflow.AutoscalingEvent{
		EventType: eventType, CurrentNumWorkers: currentCount, TargetNumWorkers: targetCount,
		Time: formatTimestamp(s.clock.now), WorkerPool: "Regular",
	})
}
