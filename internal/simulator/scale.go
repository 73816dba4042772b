package simulator

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	defaultMinWorkers      = 1
	defaultMaxWorkers      = 100
	defaultUtilizationHint = 0.8
)

var latencyTierPattern = regexp.MustCompile(`^((low|medium|high)_latency)?$`)

type scaling = dataflow.RuntimeUpdatableParams

// overrideScaling returns base with the values that are set in overrides. It keeps the schedules of base.
func overrideScaling(base, overrides scaling) scaling {
	override(&base.MaxNumWorkers, overrides.MaxNumWorkers)
	override(&base.MinNumWorkers, overrides.MinNumWorkers)
	override(&base.WorkerUtilizationHint, overrides.WorkerUtilizationHint)
	override(&base.LatencyTier, overrides.LatencyTier)
	return base
}

// getScaling returns each in-flight value that is set, and otherwise the launch value.
func (j *job) getScaling() scaling {
	// A value that is absent or malformed counts as unset.
	minWorkers, _ := strconv.ParseInt(j.getExperiment("min_num_workers"), 10, 64)
	hint, _ := strconv.ParseFloat(j.getExperiment("worker_utilization_hint"), 64)
	launched := scaling{MaxNumWorkers: j.env.MaxWorkers, MinNumWorkers: minWorkers, WorkerUtilizationHint: hint}
	if !j.latencyTierReset {
		launched.LatencyTier = j.getExperiment("enable_latency_tier_lightweight_update")
	}
	return overrideScaling(launched, j.inFlight)
}

// buildScalingView returns the runtimeUpdatableParams of jobs.get, or nil. A Streaming Engine job that has
// reached RUNNING reports its effective values, whether or not it was scaled.
func (s *Simulator) buildScalingView(j *job, view string) *scaling {
	result := overrideScaling(scaling{}, j.inFlight)
	if j.ran && j.usesStreamingEngine() && !s.config.ScalingOmittedUntilUpdate {
		if !s.config.ScalingIgnoresLaunchValues {
			result = j.getScaling()
		}
		defaults := scaling{MinNumWorkers: defaultMinWorkers, MaxNumWorkers: defaultMaxWorkers, WorkerUtilizationHint: defaultUtilizationHint}
		result = overrideScaling(defaults, result)
	}
	if s.config.ActiveScheduleChangesScaling {
		if active := findActiveSchedule(j.inFlight.Schedules, s.clock.now); active != nil {
			result = overrideScaling(result, getScheduledScaling(active))
		}
	}
	if view == viewAll || s.config.SchedulesInEveryView {
		result.Schedules = j.inFlight.Schedules
	}
	if string(toJSON(result)) == "{}" {
		return nil
	}
	return &result
}

// scaleJob applies an in-flight update. A masked field with no value is reset: a worker count to its launch value,
// and the hint or the latency tier to the service's default.
func (s *Simulator) scaleJob(j *job, mask string, requested *scaling) (err error) {
	requested = cmp.Or(requested, &scaling{})
	scaled := *j
	acceptedWhileStarting := s.config.SchedulesWhileStarting
	for path := range strings.SplitSeq(mask, ",") {
		var empty bool
		const schedulesPath = "runtimeUpdatableParams.schedules"
		switch next := &scaled.inFlight; toCamelCase(path) {
		case "runtimeUpdatableParams.maxNumWorkers":
			next.MaxNumWorkers, empty = requested.MaxNumWorkers, requested.MaxNumWorkers == 0
		case "runtimeUpdatableParams.minNumWorkers":
			next.MinNumWorkers, empty = requested.MinNumWorkers, requested.MinNumWorkers == 0
		case "runtimeUpdatableParams.workerUtilizationHint":
			next.WorkerUtilizationHint = cmp.Or(requested.WorkerUtilizationHint, defaultUtilizationHint)
		case "runtimeUpdatableParams.latencyTier":
			next.LatencyTier, scaled.latencyTierReset = requested.LatencyTier, requested.LatencyTier == ""
		case schedulesPath:
			if next.Schedules, err = s.mergeSchedules(next.Schedules, requested.Schedules); err != nil {
				return err
			}
		default:
			return newInvalidArgumentError("The update mask names %q, which cannot be updated.", path)
		}
		acceptedWhileStarting = acceptedWhileStarting && toCamelCase(path) == schedulesPath
		if empty && s.config.RefuseEmptyInFlightValues {
			return newInvalidArgumentError("The update mask names %q, which has no value.", path)
		}
	}
	if err := s.checkScaling(&scaled, acceptedWhileStarting); err != nil {
		return err
	}
	apply := func() {
		j.scalePending, j.latencyTierReset = false, scaled.latencyTierReset
		s.setInFlight(j, scaled.inFlight)
	}
	if j.scalePending = s.config.ScaleDelay > 0; j.scalePending {
		s.clock.scheduleTransient(s.config.ScaleDelay, apply)
	} else {
		apply()
	}
	return nil
}

// checkScaling validates j, which is a copy of a job with the requested values applied.
func (s *Simulator) checkScaling(j *job, acceptedWhileStarting bool) error {
	switch {
	case !j.usesStreamingEngine():
		return newFailedPreconditionError("In-flight updates are only supported for Streaming Engine jobs, and job %s is not one.", j.id)
	case j.state != stateRunning && (!j.isStarting() || !acceptedWhileStarting):
		return newModificationError("Cannot perform operation 'update' on Job: %s. Job is not running.", j.id)
	case j.scalePending:
		return newModificationError("Cannot perform operation 'update' on Job: %s. Another update is in progress.", j.id)
	}
	values := j.getScaling()
	values.WorkerUtilizationHint, values.LatencyTier = j.inFlight.WorkerUtilizationHint, j.inFlight.LatencyTier
	return s.checkScalingValues(values)
}

func (s *Simulator) checkScalingValues(values scaling) error {
	if s.config.AcceptHyphenatedLatencyTier {
		values.LatencyTier = strings.ReplaceAll(values.LatencyTier, "-", "_")
	}
	minWorkers, maxWorkers, hint := values.MinNumWorkers, values.MaxNumWorkers, values.WorkerUtilizationHint
	switch {
	case min(minWorkers, maxWorkers) < 0 || max(minWorkers, maxWorkers) > workerLimit:
		return newInvalidArgumentError("The number of workers is out of range.")
	case maxWorkers > 0 && minWorkers > maxWorkers:
		return newInvalidArgumentError("min_num_workers (%d) must not exceed max_num_workers (%d).", minWorkers, maxWorkers)
	case math.IsNaN(hint) || (hint != 0 && (hint < 0.1 || hint > 0.9)):
		return newInvalidArgumentError("worker_utilization_hint must be in the range [0.1, 0.9].")
	case !latencyTierPattern.MatchString(values.LatencyTier):
		return newInvalidArgumentError("latency_tier must be low_latency, medium_latency or high_latency, not %q.", values.LatencyTier)
	}
	return nil
}

func (s *Simulator) setInFlight(j *job, values scaling) {
	j.inFlight = values
	s.recordEvent(j, "scaled in flight: %s", toJSON(values))
}

// inheritScaling copies the in-flight values of the job that j updates.
func (s *Simulator) inheritScaling(j *job) {
	inherited := j.replaces.inFlight
	if !s.config.UpdateResetsInFlight {
		j.inFlight = overrideScaling(j.inFlight, inherited)
	}
	if s.config.UpdateOverridesMaxWorkers && j.env.MaxWorkers > 0 {
		j.inFlight.MaxNumWorkers = 0
	}
	if s.config.SchedulesCarryOver && j.inFlight.Schedules == nil {
		j.inFlight.Schedules = inherited.Schedules
	}
}
