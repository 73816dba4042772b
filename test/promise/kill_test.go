package promise_test

import (
	"fmt"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestKill_AfterAnyCallNextApplyConverges(t *testing.T) {
	for name, test := range map[string]struct {
		isBatch       bool
		before, after config
		expected      string
	}{
		"create":            {false, nil, version1, "*running"},
		"create unnamed":    {false, nil, config{"name": nil}, "*running"},
		"create batch":      {true, nil, waitForDone, "*done"},
		"update":            {false, version1, version2, "updated *running"},
		"replace":           {false, version1, engine, "drained *running"},
		"replace and rerun": {true, waitForDone, config{"wait_until": "done", "triggers": object{"run": "2"}}, "done *done"},
	} {
		for variant, setup := range map[string]struct {
			switches simulator.Config
			signal   protocol.Signal
			delay    time.Duration
		}{
			"at once": {simulator.Config{}, protocol.Kill, 0},
			"hidden labels": {
				simulator.Config{QueuedHidesUserLabels: true, QueuedReportsBatch: true, LinkQueuedReplacement: true}, protocol.Kill, 0,
			},
			"CLI only": {simulator.Config{}, protocol.KillCLI, time.Hour},
		} {
			for _, kind := range templateKinds {
				// Consecutive polls in one state are equivalent, so later calls are sampled.
				for lastCall, killed := 1, true; killed; lastCall += 1 + lastCall/3 {
					killed = false
					runKind(t, kind, fmt.Sprint(name, "/", variant, "/", lastCall), setup.switches, func(f *fixture) {
						build := map[bool]func(...config) config{false: f.buildStreaming, true: f.buildBatch}[test.isBatch]
						if test.before != nil {
							f.Apply(build(test.before))
						}
						callCount := 0
						killed = f.ApplyUntil(f.Plan(build(test.after)), setup.signal, func() bool { callCount++; return callCount == lastCall })
						time.Sleep(setup.delay)
						f.Apply(build(test.after))
						f.ExpectJobs(test.expected)
					})
				}
			}
		}
	}
}

func TestKill_PendingUpdateIsAwaited(t *testing.T) {
	for name, switches := range map[string]simulator.Config{
		"default": {}, "linked": {LinkQueuedReplacement: true}, "hidden labels": {QueuedHidesUserLabels: true},
	} {
		killUpdate := func(f *fixture, script simulator.Script) {
			f.Apply(f.buildStreaming(version1))
			script.HoldStart = true
			f.Sim.ScriptNextJob(script)
			f.KillAfterLaunch(f.buildStreaming(version2))
			f.Sim.ReleaseJobsAfter(f, 5*time.Minute)
		}
		runKinds(t, name+"/apply", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{})
			f.Apply(f.buildStreaming(version2))
			f.ExpectJobs("updated *running")
		})
		runKinds(t, name+"/apply after the update fails", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{FailStart: "no quota"})
			f.Apply(f.buildStreaming(version2))
			f.ExpectJobs("updated failed *running")
		})
		runKinds(t, name+"/apply another version", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{})
			f.Apply(f.buildStreaming(config{"parameters": object{"version": "3"}}))
			f.ExpectJobs("updated updated *running")
			acctest.AssertEqual(f, "version", f.Sim.GetNewestJob().Parameters["version"], "3")
		})
		runKinds(t, name+"/destroy", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{})
			f.Apply(nil)
			f.ExpectJobs("updated drained")
		})
	}
}

func TestLaunch_LostResponseFindsQueuedJob(t *testing.T) {
	for _, hidesLabels := range []bool{false, true} {
		runKind(t, flex, fmt.Sprint("hidden labels ", hidesLabels), simulator.Config{QueuedHidesUserLabels: hidesLabels}, func(f *fixture) {
			// Only a template that Google provides has labels of its own.
			const path = "gs://dataflow-templates-us-central1/latest/flex/Orders"
			f.Sim.PutTemplate(path, simulator.Template{Flex: true, Streaming: true, NoMetadata: true})
			f.Sim.ScriptNextJob(simulator.Script{SlowStart: 3 * time.Minute})
			f.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Drop: true, Times: 1})
			f.Apply(f.buildConfig(path))
			f.ExpectJobs("*running")
		})
	}
}

func TestKill_RevertedUpdateIsDrift(t *testing.T) {
	for name, change := range map[string]config{
		"parameter": version2, "triggers": {"triggers": object{"build": "2"}}, "option": {"machine_type": "n2-standard-4"},
	} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.Apply(f.buildStreaming())
			f.KillAfterLaunch(f.buildStreaming(change))
			time.Sleep(time.Minute)
			f.RequireAction(f.buildStreaming(), protocol.ActionUpdate, "will be updated to its configuration")
			f.Apply(f.buildStreaming())
			f.ExpectJobs("updated updated *running")
		})
	}
}
