package simulator_test

import (
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// newSchedule returns a schedule that is always active.
func newSchedule(name string, minWorkers int64) *simulator.Schedule {
	return &simulator.Schedule{
		Name: name, Crontab: "0 9 * * *", Duration: "86400s", Parameters: &dataflow.Parameters{MinWorkerCount: minWorkers},
	}
}

func (f fixture) setSchedules(id string, schedules ...*simulator.Schedule) error {
	return f.scaleJob(id, "schedules", dataflow.RuntimeUpdatableParams{Schedules: schedules})
}

func (f fixture) getScheduledMinWorkers(id, view string) map[string]int64 {
	minWorkers := map[string]int64{}
	if params := f.getJob(id, view).RuntimeUpdatableParams; params != nil {
		for _, schedule := range params.Schedules {
			minWorkers[schedule.Name] = schedule.Parameters.MinWorkerCount
		}
	}
	return minWorkers
}

func TestSchedules_MergeByName(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.requireNoError(f.setSchedules(id, newSchedule("a", 1), newSchedule("b", 2), newSchedule("c", 3)))
		f.requireNoError(f.setSchedules(id, newSchedule("a", 4), &simulator.Schedule{Name: "b"}))
		f.assertEqual(f.getScheduledMinWorkers(id, "ALL"), map[string]int64{"a": 4, "c": 3})
		f.requireNoError(f.setSchedules(id))
		f.assertEqual(len(f.inspectJob(id).Schedules), 0)
	})
}

func TestSchedules_RejectInvalidEntries(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		for expected, edit := range map[string]func(*simulator.Schedule){
			"has the name \"\"":   func(s *simulator.Schedule) { s.Name = "" },
			"has the name \"a\"":  func(s *simulator.Schedule) { s.Name = "a" },
			"exactly 5 fields":    func(s *simulator.Schedule) { s.Crontab = "0 9 * *" },
			"Mars/Olympus":        func(s *simulator.Schedule) { s.TimeZone = "Mars/Olympus" },
			"value at 'duration'": func(s *simulator.Schedule) { s.Duration = "8h" },
			"positive duration":   func(s *simulator.Schedule) { s.Duration = "0s" },
			"negative priority":   func(s *simulator.Schedule) { s.Priority = -1 },
			"must not exceed":     func(s *simulator.Schedule) { s.Parameters.MaxWorkerCount = 1 },
		} {
			invalid := newSchedule("b", 2)
			edit(invalid)
			f.assertAPIError(f.setSchedules(id, newSchedule("a", 1), invalid), 400, expected)
		}
		f.assertEqual(len(f.inspectJob(id).Schedules), 0)
	})
}
