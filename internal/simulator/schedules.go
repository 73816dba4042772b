package simulator

import (
	"cmp"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
	dataflow "google.golang.org/api/dataflow/v1b3"
)

// Schedule is an autoscaling schedule.
type Schedule = dataflow.AutoscalingSchedule

var crontabParser = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)

// mergeSchedules returns the schedules after an update. An empty request removes all of them. Otherwise
// entries are merged by name, and an entry with only a name deletes that schedule.
func (s *Simulator) mergeSchedules(current, requested []*Schedule) ([]*Schedule, error) {
	var result []*Schedule
	if len(requested) > 0 && !s.config.SchedulesReplaceList {
		result = slices.Clone(current)
	}
	seenNames := map[string]bool{}
	for _, schedule := range requested {
		if schedule.Name == "" || seenNames[schedule.Name] {
			return nil, newInvalidArgumentError("Each schedule needs a unique name, but one has the name %q.", schedule.Name)
		}
		seenNames[schedule.Name] = true
		result = slices.DeleteFunc(result, func(existing *Schedule) bool { return existing.Name == schedule.Name })
		if schedule.Crontab == "" && schedule.Duration == "" && schedule.Parameters == nil && !s.config.SchedulesReplaceList {
			continue
		}
		if err := s.checkSchedule(schedule); err != nil {
			return nil, err
		}
		schedule.UpdateTime = formatTimestamp(s.clock.now)
		result = append(result, schedule)
	}
	return result, nil
}

func (s *Simulator) checkSchedule(schedule *Schedule) error {
	if _, _, err := parseScheduleTimes(schedule); err != nil {
		return err
	}
	if schedule.Priority < 0 {
		return newInvalidArgumentError("Schedule %s has the negative priority %d.", schedule.Name, schedule.Priority)
	}
	return s.checkScalingValues(getScheduledScaling(schedule))
}

// parseScheduleTimes returns a function that gives the first start after a time, and the duration of each activation.
func parseScheduleTimes(schedule *Schedule) (getNextStart func(time.Time) time.Time, duration time.Duration, err error) {
	crontab, err := crontabParser.Parse("CRON_TZ=" + cmp.Or(schedule.TimeZone, "UTC") + " " + schedule.Crontab)
	if err != nil {
		return nil, 0, newInvalidArgumentError("Schedule %s has an invalid crontab or time zone: %v.", schedule.Name, err)
	}
	if duration, err = parseDuration("duration", schedule.Duration); err != nil {
		return nil, 0, err
	}
	if duration <= 0 {
		return nil, 0, newInvalidArgumentError("Schedule %s needs a positive duration.", schedule.Name)
	}
	return crontab.Next, duration, nil
}

func getScheduledScaling(schedule *Schedule) scaling {
	parameters := cmp.Or(schedule.Parameters, &dataflow.Parameters{})
	return scaling{
		MinNumWorkers: parameters.MinWorkerCount, MaxNumWorkers: parameters.MaxWorkerCount,
		WorkerUtilizationHint: parameters.CpuUtilizationTarget, LatencyTier: parameters.LatencyTarget,
	}
}

// findActiveSchedule returns the schedule with the highest priority that is active at now, or nil.
func findActiveSchedule(schedules []*Schedule, now time.Time) (active *Schedule) {
	for _, schedule := range schedules {
		getNextStart, duration, err := parseScheduleTimes(schedule)
		if err != nil {
			continue
		}
		start := getNextStart(now.Add(-duration))
		if !start.IsZero() && !start.After(now) && (active == nil || schedule.Priority > active.Priority) {
			active = schedule
		}
	}
	return active
}
