//go:build unix

package rollout_test

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/internal/tf"
)

var unknown = options.Unknown{}

func TestPlannedAction_OfRunningJob(t *testing.T) {
	t.Parallel()
	newMessage := config{"message": "2"}
	for name, c := range map[string]struct {
		attributes config
		expected   string
	}{
		"no change":             {nil, noChanges},
		"setting":               {config{"on_delete": "cancel"}, "none"},
		"new health check":      {config{"health_check": config{}}, "none"},
		"worker limit":          {config{"max_workers": 9}, "scale"},
		"parameter":             {config{"parameters": newMessage}, "update"},
		"parallel":              {config{"parameters": newMessage, "rollout": config{"strategy": "parallel"}}, "relaunch"},
		"replacement":           {config{"name": "orders-2"}, "launch"},
		"region move, parallel": {config{"region": "europe-west1", "rollout": config{"strategy": "parallel"}}, "launch"},
		"stop":                  {stopped, "stop"},

		"unknown parameter":             {config{"parameters": config{"message": unknown}}, unknownAction},
		"unknown worker limit":          {config{"max_workers": unknown}, unknownAction},
		"update with unknown limit":     {config{"parameters": newMessage, "max_workers": unknown}, "update"},
		"update with unknown parameter": {config{"parameters": config{"message": "2", "topic": unknown}}, "update"},
		"stop with unknown parameter":   {config{"desired_state": "stopped", "parameters": unknown}, "stop"},
	} {
		runSubtest(t, name, classicJob, func(f *fixture) {
			f.attributes = config{"enable_streaming_engine": true, "max_workers": 5}
			f.Apply(f.buildRelease(1))
			acctest.AssertEqual(f, "planned_action of the creation", f.State.GetString("planned_action"), "launch")
			release := f.buildRelease(1, c.attributes)

			f.expectAction(release, c.expected)

			if !strings.Contains(name, "unknown") {
				f.Apply(release) // the stored action causes no diff
			}
		})
	}
}

func TestPlan_RejectsUnknownAttributeThatDecidesStop(t *testing.T) {
	t.Parallel()
	runFixture(t, classicJob, simulator.Config{}, func(f *fixture) {
		f.expectAction(f.buildRelease(1, config{"desired_state": unknown}), unknownAction)
		f.Apply(f.buildRelease(1))
		for name, attributes := range map[string]config{
			"desired_state": {"desired_state": unknown}, "rollout.strategy": {"rollout": config{"strategy": unknown}},
		} {
			driver := f.NewDriver()
			driver.Plan(f.State, f.buildRelease(2, attributes))
			acctest.AssertContains(f, strings.Join(driver.Errors, ""), "has an unknown "+name)
		}
	})
}

func TestPlannedAction_OfBatchJob(t *testing.T) {
	t.Parallel()
	runFixture(t, classicJob, simulator.Config{}, func(f *fixture) {
		f.attributes["template_gcs_path"] = acctest.ClassicBatch
		f.Sim.AddScript(simulator.Script{HoldRun: true})
		f.Apply(f.buildRelease(1))
		f.expectAction(f.buildRelease(1, config{"wait_until": "done"}), "wait")

		f.Sim.SetState(f.Sim.Jobs()[0].ID, "FAILED")
		f.expectAction(f.buildRelease(1), "rerun")
	})
}

func TestEffectiveLabels_AreKnownAtPlanIfInputsAre(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.ProviderConfig = config{"default_labels": config{"team": "data", "version": "0"}}
		planLabels := func(release config) any { return tf.DecodeValue(f.RequirePlan(release).Planned["effective_labels"]) }

		acctest.AssertEqual[any](f, "creation", planLabels(f.buildRelease(1)), config{"team": "data", "version": "1"})
		f.Apply(f.buildRelease(1))
		acctest.AssertEqual[any](f, "update", planLabels(f.buildRelease(2)), config{"team": "data", "version": "2"})
		acctest.AssertEqual[any](f, "unknown label", planLabels(f.buildRelease(2, config{"labels": config{"version": unknown}})), unknown)
	})
}

func TestPlan_WarnsAboutSDKVersion(t *testing.T) {
	t.Parallel()
	const bugURL = "https://example.test/bugs/1"
	for name, c := range map[string]struct {
		script   simulator.Script
		expected string
	}{
		"unsupported":     {simulator.Script{SDKSupportStatus: "UNSUPPORTED"}, "support"},
		"data loss":       {simulator.Script{SDKBugs: []simulator.SDKBug{{Type: "DATALOSS", Severity: "SEVERE", URI: bugURL}}}, bugURL},
		"stale":           {simulator.Script{SDKSupportStatus: "STALE"}, ""},
		"performance bug": {simulator.Script{SDKBugs: []simulator.SDKBug{{Type: "PERFORMANCE", Severity: "NOTICE", URI: bugURL}}}, ""},
	} {
		runSubtest(t, name, flexJob, func(f *fixture) {
			f.Sim.AddScript(c.script)
			f.Apply(f.buildRelease(1))

			f.expectAction(f.buildRelease(1), noChanges, c.expected)

			acctest.AssertEqual(f, "has the warning", strings.Contains(f.Warnings, "needs a newer Beam SDK"), c.expected != "")
		})
	}
}
