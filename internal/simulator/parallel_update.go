package simulator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	parallelStrategy = "update_strategy_parallel_job_update"
	inPlaceStrategy  = "update_strategy_in_place_update"

	parallelPrefix    = "parallel_replace_job_"
	overlapOption     = parallelPrefix + "min_parallel_pipelines_duration"
	stopTimeoutOption = parallelPrefix + "max_stop_duration"
	cancelOption      = parallelPrefix + "cancel_on_drain_timeout"
	preallocateOption = parallelPrefix + "preallocate_compute_resources"
	targetIDOption    = parallelPrefix + "id"
	targetNameOption  = parallelPrefix + "name"

	maxOverlap           = 744 * time.Hour
	minParallelTargetAge = 2 * time.Minute
)

// parallelUpdate is a launch after which the service drains another job and transfers no state. With
// hasOverlap both jobs process data for overlap. Without it, the update is a stop-and-replace: the new job
// processes data once target has ended or stopTimeout has elapsed.
type parallelUpdate struct {
	target                     *job
	overlap, stopTimeout       time.Duration
	hasOverlap, hasStopTimeout bool
	cancelOnTimeout            bool
	preallocate                bool
	drainRequested, unblocked  bool
}

// isParallelUpdate reports whether l asks for a parallel update. isUpdate is true if l updates by name.
func (s *Simulator) isParallelUpdate(l *launch, isUpdate bool) bool {
	switch {
	case l.hasExperiment(inPlaceStrategy):
		return l.hasExperiment(parallelStrategy) // which parseParallelUpdate rejects
	case l.getExperiment(targetIDOption) != "" || l.getExperiment(targetNameOption) != "":
		return true
	case !isUpdate && l.hasExperiment(createOrUpdateExperiment):
		return false
	case l.hasExperiment(parallelStrategy):
		return isUpdate || s.config.ParallelOptionsRequireTarget
	}
	return slices.ContainsFunc(l.env.AdditionalExperiments, func(item string) bool { return strings.HasPrefix(item, parallelPrefix) })
}

// parseParallelUpdate validates the options and the target of l. updateTarget is the job that l updates by name, or nil.
func (s *Simulator) parseParallelUpdate(l *launch, updateTarget *job) (*parallelUpdate, error) {
	update := &parallelUpdate{
		hasOverlap: l.getExperiment(overlapOption) != "", hasStopTimeout: l.getExperiment(stopTimeoutOption) != "",
		cancelOnTimeout: l.getExperiment(cancelOption) != "false", preallocate: l.getExperiment(preallocateOption) != "false",
	}
	var overlapErr, timeoutErr, targetErr error
	update.overlap, overlapErr = parseParallelDuration(l, overlapOption)
	update.stopTimeout, timeoutErr = parseParallelDuration(l, stopTimeoutOption)
	update.target, targetErr = s.findParallelTarget(l, updateTarget)
	switch {
	case l.hasExperiment(inPlaceStrategy):
		return nil, newInvalidArgumentError("%s and %s are mutually exclusive.", inPlaceStrategy, parallelStrategy)
	case !update.hasOverlap && !update.hasStopTimeout:
		return nil, newInvalidArgumentError("Parallel replace job requires you to set the %s field.", overlapOption)
	case update.overlap > maxOverlap:
		return nil, newInvalidArgumentError("An invalid duration string was given for %s: the maximum is 744h.", overlapOption)
	case !update.hasStopTimeout && (l.hasExperiment(cancelOption) || l.getExperiment(cancelOption) == "true"):
		return nil, newInvalidArgumentError("%s requires you to set the %s service option.", cancelOption, stopTimeoutOption)
	case !l.usesStreamingEngine():
		return nil, newInvalidArgumentError("Parallel replace job is only supported for Streaming Engine.")
	}
	if err := cmp.Or(overlapErr, timeoutErr, targetErr); err != nil {
		return nil, err
	}
	return update, s.checkParallelTarget(l, update.target)
}

var parallelDurationPattern = regexp.MustCompile(`^\d+(\.\d+)?[smh]$`)

// parseParallelDuration returns 0 if the option is absent.
func parseParallelDuration(l *launch, option string) (time.Duration, error) {
	text := cmp.Or(l.getExperiment(option), "0s")
	duration, err := time.ParseDuration(text)
	if err != nil || !parallelDurationPattern.MatchString(text) {
		return 0, newInvalidArgumentError("An invalid duration string %q was given for %s.", text, option)
	}
	return duration, nil
}

func (s *Simulator) findParallelTarget(l *launch, updateTarget *job) (*job, error) {
	id, name := l.getExperiment(targetIDOption), l.getExperiment(targetNameOption)
	target := updateTarget
	switch {
	case id != "":
		if target = s.findVisibleJob(l.project, l.region, id); target == nil {
			return nil, newInvalidArgumentError("The parallel replace job id %s was not found.", id)
		}
	case name != "":
		key := scope{l.project, l.region, name}
		target = cmp.Or(s.findJobByName(key, (*job).isActive), s.findJobByName(key, func(j *job) bool { return !j.purged }))
		if target == nil {
			return nil, newInvalidArgumentError("The parallel replace job name %s was not found.", name)
		}
	case target == nil:
		return nil, newInvalidArgumentError("Parallel replace job requires you to set either the %s field or the %s field.", targetIDOption,
			targetNameOption)
	}
	if updateTarget != nil {
		name = cmp.Or(name, l.name)
	}
	if !matchesFilter(name, target.name) {
		return nil, newInvalidArgumentError("The parallel replace job id %s must point to a job with name %s.", target.id, name)
	}
	return target, nil
}

func (s *Simulator) checkParallelTarget(l *launch, target *job) error {
	earliestStart := target.createTime.Add(minParallelTargetAge)
	switch {
	case !target.isActive():
		return newInvalidArgumentError("The parallel replace job %s is not in a active state.", target.id)
	case !target.streaming:
		return newInvalidArgumentError("The parallel replace job must be a streaming job.")
	case target.activeSnapshot != nil:
		return newSnapshotInProgressError("drain", target)
	case target.name == l.name && s.clock.now.Before(earliestStart) && !s.config.AllowEarlyParallelUpdate:
		return newInvalidArgumentError("The new parallel replace job must start after %s.", formatTimestamp(earliestStart))
	}
	return nil
}

// keepsJobPending reports whether the new job must stay PENDING until the target has stopped.
func (u *parallelUpdate) keepsJobPending() bool {
	return u != nil && !u.hasOverlap && !u.preallocate && !u.unblocked
}

// continueParallelUpdate is called when the workers of the new job j are ready.
func (s *Simulator) continueParallelUpdate(j *job) {
	update := j.parallel
	if update.hasOverlap || update.unblocked {
		s.startProcessing(j)
	}
	s.clock.schedule(update.overlap, func() {
		if j.state == stateRunning {
			s.drainParallelTarget(j)
		}
	})
}

// drainParallelTarget drains the job that j replaces, and schedules the drain's timeout. It is idempotent.
func (s *Simulator) drainParallelTarget(j *job) {
	update, target := j.parallel, j.parallel.target
	if update.drainRequested {
		return
	}
	update.drainRequested = true
	if !target.isActive() {
		s.unblockParallelUpdate(j)
		return
	}
	target.drainedFor = j
	if s.config.ParallelUpdateLinksJobs {
		target.replacedBy = j
	}
	if target.state != stateDraining && target.state != stateCancelling {
		s.enterState(target, stateDraining)
	}
	if update.hasStopTimeout {
		s.clock.schedule(update.stopTimeout, func() {
			if update.cancelOnTimeout && target.state == stateDraining {
				s.enterState(target, stateCancelling)
			}
			s.unblockParallelUpdate(j)
		})
	}
}

// unblockParallelUpdate lets the new job j of a stop-and-replace update start or process data.
func (s *Simulator) unblockParallelUpdate(j *job) {
	j.parallel.unblocked = true
	switch {
	case j.state == statePending && j.transitionDue:
		s.advanceJob(j)
	case j.workers.isReady() && !j.workers.isProcessing():
		s.startProcessing(j)
	}
}

func (j *job) getParallelTarget() *job {
	if j.parallel == nil {
		return nil
	}
	return j.parallel.target
}
