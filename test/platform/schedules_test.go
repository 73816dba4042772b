package platform_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var (
	// always is active at every time, and nightly from 02:00 to 03:00 UTC in January. Simulated time starts at midnight.
	always = object{
		"name": "always", "crontab": "0  * * * *", "duration": "2H", "time_zone": "utc", "priority": 0, "min_workers": 4, "max_workers": 40,
	}
	nightly = object{
		"name": "nightly", "crontab": "0 3 * * *", "duration": "1h", "time_zone": "Europe/Paris", "priority": 5000000000,
		"max_workers": 3, "worker_utilization_hint": 0.6, "latency_tier": "high_latency",
	}
)

func withFields(schedule, fields object) object {
	changed := maps.Clone(schedule)
	maps.Copy(changed, fields)
	return changed
}

func (f *fixture) setSchedules(schedules ...any) {
	if f.config["autoscaling_schedules"] = schedules; schedules == nil {
		delete(f.config, "autoscaling_schedules")
	}
}

// expectSchedules compares the job's schedules, each as NAME:MAX_WORKERS.
func (f *fixture) expectSchedules(expected ...string) {
	f.Helper()
	var actual []string
	for _, schedule := range f.GetJob().Schedules {
		actual = append(actual, fmt.Sprintf("%s:%d", schedule.Name, schedule.Parameters.MaxWorkerCount))
	}
	slices.Sort(actual)
	acctest.AssertEqual(f, "schedules", actual, expected)
}

func TestSchedules_FollowConfigurationUnderEverySwitch(t *testing.T) {
	for name, config := range map[string]simulator.Config{
		"default":                      {},
		"SchedulesReplaceList":         {SchedulesReplaceList: true},
		"SchedulesCarryOver":           {SchedulesCarryOver: true},
		"SchedulesInEveryView":         {SchedulesInEveryView: true},
		"SchedulesWhileStarting":       {SchedulesWhileStarting: true},
		"ActiveScheduleChangesScaling": {ActiveScheduleChangesScaling: true},
		"ScaleDelay":                   {ScaleDelay: 20 * time.Second},
		"all": {
			SchedulesReplaceList: true, SchedulesCarryOver: true, SchedulesInEveryView: true, SchedulesWhileStarting: true,
			ActiveScheduleChangesScaling: true, ScaleDelay: 20 * time.Second,
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, config, func(f *fixture) {
				f.set(object{"max_workers": 10, "worker_utilization_hint": 0.5})
				f.setSchedules(nightly, always)
				f.applyWithAction("launch")
				f.expectSchedules("always:40", "nightly:3")
				for range 8 {
					time.Sleep(30 * time.Minute)
					f.expectEmptyPlan()
				}

				f.setSchedules(always, nightly)
				f.applyWithAction("none")
				f.setSchedules(withFields(always, object{"max_workers": 50}))
				f.set(object{"max_workers": 12})
				f.applyWithAction("scale")
				f.expectSchedules("always:50")

				f.setVersion("2")
				f.applyWithAction("update")
				f.expectSchedules("always:50")
				f.Sim.SetState(f.GetJob().ID, "JOB_STATE_FAILED")
				f.applyWithAction("relaunch")
				f.expectSchedules("always:50")

				f.setVersion("3")
				f.setSchedules()
				f.applyWithAction("update")
				f.expectSchedules()
				f.setSchedules(always)
				f.applyWithAction("scale")
				f.expectSchedules("always:40")
				f.setSchedules()
				f.applyWithAction("scale")
				f.expectSchedules()
				f.Sim.ExpectJobs(f, "UPDATED", "FAILED", "UPDATED", "RUNNING")
			})
		})
	}
}

func TestSchedules_SendEveryField(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setSchedules(withFields(nightly, object{"min_workers": 2}))
		f.applyWithAction("launch")
		calls := slices.DeleteFunc(f.Sim.Calls(), func(call simulator.Call) bool { return call.Op != simulator.OpScale })
		acctest.AssertEqual(f, "requests", len(calls), 1)
		acctest.AssertEqual(f, "mask", calls[0].Query.Get("updateMask"), "runtime_updatable_params.schedules")
		acctest.AssertEqual(f, "body", acctest.Decode[object](f, calls[0].Body),
			acctest.Decode[object](f, `{"runtimeUpdatableParams": {"schedules": [{
			"name": "nightly", "crontab": "0 3 * * *", "duration": "3600s", "timeZone": "Europe/Paris", "priority": "5000000000",
			"parameters": {"minWorkerCount": 2, "maxWorkerCount": 3, "cpuUtilizationTarget": 0.6, "latencyTarget": "high_latency"}}]}}`))
	})
}

func TestSchedules_ExternalChangesAreDrift(t *testing.T) {
	runWithFixture(t, simulator.Config{ActiveScheduleChangesScaling: true}, func(f *fixture) {
		f.set(object{"max_workers": 10})
		f.setSchedules(nightly)
		f.applyWithAction("launch")
		stateBeforeChange := f.State
		f.setSchedules(always, withFields(nightly, object{"max_workers": 7}))
		f.applyWithAction("scale")

		f.State = stateBeforeChange
		f.setSchedules(nightly)
		f.applyWithAction("scale")
		f.expectSchedules("nightly:3")

		f.Sim.ScaleJob(f.GetJob().ID, 3) // the value of a schedule that is not active
		f.applyWithAction("scale")
		acctest.AssertEqual(f, "max_workers", f.GetJob().MaxWorkers, 10)
	})
}

func TestSchedules_FailedRequestStaysInPlan(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.setSchedules(nightly)
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpScale, Status: 400, Times: 1})
		f.ApplyPlan(f.Context(), f.RequirePlan(f.config))
		acctest.AssertEqual(f, "errors", f.Errors, "")
		f.expectSchedules()
		f.applyWithAction("scale")
		f.expectSchedules("nightly:3")
	})
}

func TestSchedules_RollbackRestoresThem(t *testing.T) {
	runWithFixture(t, simulator.Config{SchedulesCarryOver: true}, func(f *fixture) {
		f.set(object{"health_check": object{}})
		f.setSchedules(nightly)
		f.applyWithAction("launch")
		f.set(object{"labels": object{"release": "broken"}})
		f.setSchedules(always)
		f.Sim.AddScript(simulator.Script{Labels: map[string]string{"release": "broken"}, WorkerError: "NullPointerException"})
		f.ExpectApplyError(f.RequirePlan(f.config), "The release was rolled back.")
		f.expectSchedules("nightly:3")
	})
}

func TestSchedules_UnknownAtPlanIsInFlight(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.applyWithAction("launch")
		for _, unknown := range []any{
			options.Unknown{}, []any{options.Unknown{}}, []any{withFields(always, object{"max_workers": options.Unknown{}})},
		} {
			f.set(object{"autoscaling_schedules": unknown})
			plan := f.RequirePlan(f.config)
			acctest.AssertEqual(f, "action", plan.Action, protocol.ActionUpdate)
			acctest.AssertEqual(f, "job_id is known", plan.Planned["job_id"].IsKnown(), true)
		}
	})
}

func TestSchedules_JobWithoutThemMakesNoExtraCall(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.applyWithAction("launch")
		f.setVersion("2")
		f.applyWithAction("update")
		for _, call := range f.Sim.Calls() {
			if call.Op == simulator.OpScale || call.Query.Get("view") == "JOB_VIEW_ALL" {
				f.Errorf("unexpected call %s %s?%s", call.Method, call.Path, call.Query.Encode())
			}
		}
	})
}

func TestSchedules_InvalidValuesFailPlan(t *testing.T) {
	runWithFixture(t, simulator.Config{}, func(f *fixture) {
		f.set(object{"min_workers": 2})
		for _, c := range []struct {
			fields   object
			expected string
		}{
			{object{"crontab": "0 9 * *"}, "autoscaling_schedules[1].crontab must be a cron expression"},
			{object{"crontab": "0 25 * * *"}, "crontab must be"},
			{object{"crontab": "0 0 30 2 *"}, "crontab must be"},
			{object{"crontab": "TZ=UTC 0 9 * *"}, "crontab must be"},
			{object{"crontab": ""}, "Missing crontab"},
			{object{"duration": "8"}, "duration must be a positive duration"},
			{object{"duration": "0s"}, "duration must be"},
			{object{"time_zone": "Paris"}, "time_zone must be a name from the IANA"},
			{object{"time_zone": "Local"}, "time_zone must be"},
			{object{"priority": -1}, "priority must be"},
			{object{"worker_utilization_hint": 1}, "worker_utilization_hint must be"},
			{object{"name": "always"}, `has the name "always", as an earlier schedule does`},
			{object{"max_workers": 1}, "min_workers is 2 and max_workers is 1"},
			{object{"max_workers": nil, "worker_utilization_hint": nil, "latency_tier": nil}, "Schedule has no effect"},
		} {
			f.setSchedules(always, withFields(nightly, c.fields))
			f.ExpectPlanError(f.config, c.expected)
			acctest.AssertEqual(f, "error count for "+c.expected, strings.Count(f.Errors, "\n")+1, 1)
		}
		f.setSchedules(always)
		f.set(object{"enable_streaming_engine": false, "min_workers": nil})
		f.ExpectPlanError(f.config, "autoscaling_schedules needs Streaming Engine")
	})
}

func TestSchedules_AreImported(t *testing.T) {
	importJob := func(f *fixture) {
		f.setSchedules(nightly)
		f.applyWithAction("launch")
		f.Import(f.GetJob().ID)
		acctest.AssertEqual(f, "imported", f.State.GetValue("autoscaling_schedules") != nil, true)
	}
	expectLossWarning := func(f *fixture, expected bool) {
		f.setVersion("2")
		f.RequirePlan(f.config)
		acctest.AssertEqual(f, "warns", strings.Contains(f.Warnings, "omits autoscaling_schedules"), expected)
	}
	t.Run("configured", func(t *testing.T) {
		runWithFixture(t, simulator.Config{}, func(f *fixture) {
			importJob(f)
			f.applyWithAction("none")
			expectLossWarning(f, false)
			f.applyWithAction("update")
			f.expectSchedules("nightly:3")
		})
	})
	t.Run("omitted", func(t *testing.T) {
		runWithFixture(t, simulator.Config{}, func(f *fixture) {
			importJob(f)
			f.setSchedules()
			f.applyWithAction("none")
			f.expectSchedules("nightly:3")
			expectLossWarning(f, true)
		})
	})
	t.Run("changed", func(t *testing.T) {
		runWithFixture(t, simulator.Config{}, func(f *fixture) {
			importJob(f)
			f.setSchedules(always)
			f.applyWithAction("scale")
			f.expectSchedules("always:40")
		})
	})
}
