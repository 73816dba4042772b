package simulator

import (
	"regexp"
	"strconv"
	"time"
)

const (
	pauseExperiment  = "pause_on_failure"
	maxPauseDuration = 7 * 24 * time.Hour
)

var pauseDurationPattern = regexp.MustCompile(`^pause_duration:(\d{1,4})([hd])$`)

// parsePauseDuration returns how long the job may stay PAUSED, and whether pause_on_failure is valid or absent.
func (l *launch) parsePauseDuration() (duration time.Duration, valid bool) {
	value := l.getExperiment(pauseExperiment)
	if value == "" {
		return maxPauseDuration, true
	}
	match := pauseDurationPattern.FindStringSubmatch(value)
	if match == nil {
		return 0, false
	}
	count, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	if duration = time.Duration(count) * time.Hour; match[2] == "d" {
		duration *= 24
	}
	return duration, duration >= time.Hour && duration <= maxPauseDuration
}

func (j *job) isPausable() bool {
	enabled := j.hasExperiment(pauseExperiment) || j.getExperiment(pauseExperiment) != ""
	return enabled && !j.streaming && j.getExperiment("shuffle_mode") != "appliance" && !j.pauseFailed
}

func (s *Simulator) pauseJob(j *job) error {
	switch {
	case !j.isPausable():
		return newModificationError("Cannot perform operation 'pause' on Job: %s. The job is not pausable.", j.id)
	case j.state != stateRunning:
		return newModificationError("Cannot perform operation 'pause' on Job: %s. Job is not running.", j.id)
	}
	j.pausedByFailure = false
	s.enterState(j, statePausing)
	return nil
}

// finishPausing makes the transition out of PAUSING.
func (s *Simulator) finishPausing(j *job) {
	j.pauseFailed = j.script.FailPause
	switch {
	case !j.pauseFailed:
		s.enterState(j, statePaused)
	case j.pausedByFailure:
		s.failJob(j, workItemFailure)
	default:
		s.enterState(j, stateRunning)
	}
}

// resumeJob keeps j PAUSED for Config.StateDuration, because the API has no state for a resume in progress.
func (s *Simulator) resumeJob(j *job) error {
	if j.state != statePaused {
		return newModificationError("Cannot perform operation 'resume' on Job: %s. Job is not paused.", j.id)
	}
	if !j.resuming {
		j.resuming, j.script.WorkerError = true, ""
		j.next.cancel()
		j.next = s.clock.scheduleTransient(s.config.StateDuration, func() { s.enterState(j, stateRunning) })
	}
	return nil
}
