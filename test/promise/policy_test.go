package promise_test

import (
	"fmt"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestDeletionPolicy_ForbidsImplicitStop(t *testing.T) {
	for name, policy := range map[string]config{"PREVENT": prevent, "ABANDON": abandon} {
		runKinds(t, name+"/incompatible update", simulator.Config{}, func(f *fixture) {
			relaunch := config{"on_incompatible_update": "drain_and_relaunch"}
			f.Apply(f.buildStreaming(policy, relaunch, version1))
			f.Sim.ScriptNextJob(simulator.Script{Incompatible: true})
			f.ExpectApplyError(f.Plan(f.buildStreaming(policy, relaunch, version2)), "not compatible", "deletion_policy")
			f.ExpectJobs("*running failed")
		})
		for _, reportsBatch := range []bool{false, true} {
			runKind(t, flex, fmt.Sprint(name, "/queued batch job/reports batch ", reportsBatch), simulator.Config{QueuedReportsBatch: reportsBatch},
				func(f *fixture) {
					f.Sim.ScriptNextJob(simulator.Script{SlowStart: time.Minute, HoldRun: true})
					f.Apply(f.buildBatch(policy, noWait, version1))
					f.ExpectApplyError(f.Plan(f.buildBatch(policy, noWait, version2)), "Nothing was stopped")
					acctest.AssertEqual(f, "stop requests", f.Sim.CountCalls(simulator.OpStop), 0)
					acctest.AssertEqual(f, "jobs", len(f.Sim.Jobs()), 1)
				})
		}
	}
}

func TestPrevent_PermitsRerunOfFinishedJob(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildBatch(prevent, waitForDone, version1))
		f.Apply(f.buildBatch(prevent, waitForDone, version2))
		f.ForceReplace = true
		f.Apply(f.buildBatch(prevent, waitForDone, version2))
		f.ExpectJobs("done done *done")
	})
}

func TestAbandon_ReplacementNeedsAnotherName(t *testing.T) {
	const expected = "would block its replacement"
	runKinds(t, "streaming", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(abandon))
		f.ExpectPlanError(f.buildStreaming(abandon, engine), expected)
		f.ExpectPlanError(f.buildStreaming(engine), expected)
		f.ForceReplace = true
		f.ExpectPlanError(f.buildStreaming(abandon), expected)
		// Terraform shows a tainted job to the provider only at apply.
		f.State.Tainted = true
		f.ExpectApplyError(f.Plan(f.buildStreaming(abandon)), expected)
		f.ExpectJobs("*running")
		f.Apply(f.buildStreaming(abandon, engine, config{"name": "orders-2"}))
		f.ExpectJobs("running *running")
	})
	runKinds(t, "batch", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildBatch(abandon, version1))
		f.ExpectPlanError(f.buildBatch(abandon, version2), expected)
		time.Sleep(time.Hour)
		f.Apply(f.buildBatch(abandon, version2))
		f.ExpectJobs("done *running")
	})
	runKinds(t, "tainted batch job that the service has deleted", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildBatch(abandon, version1))
		time.Sleep(31 * 24 * time.Hour)
		f.State.Tainted = true
		f.Apply(f.buildBatch(abandon, version2))
		f.ExpectJobs("done *running")
	})
}

func TestFinishedBatchJob_RerunsOnlyForAnotherResult(t *testing.T) {
	for name, test := range map[string]struct {
		change   config
		expected string
	}{
		"subnetwork":       {config{"subnetwork": "regions/us-central1/subnetworks/etl"}, "*done"},
		"kms_key_name":     {config{"kms_key_name": "projects/example-project/locations/us-central1/keyRings/ring/cryptoKeys/key"}, "*done"},
		"max_workers":      {config{"max_workers": 7}, "*done"},
		"experiment":       {config{"additional_experiments": []any{"use_runner_v2"}}, "*done"},
		"service option":   {config{"service_options": object{"network_tags": []any{"etl"}}}, "*done"},
		"option parameter": {config{"parameters": object{"maxNumWorkers": "7"}}, "*done"},
		"raw option":       {config{"additional_pipeline_options": []any{"numberOfWorkerHarnessThreads=4"}}, "*done"},
		"parameter":        {version2, "done *done"},
		"raw parameter":    {config{"additional_pipeline_options": []any{"inputTable=orders"}}, "done *done"},
		"triggers":         {config{"triggers": object{"run": "2"}}, "done *done"},
		"name":             {config{"name": "orders-2"}, "done *done"},
		"region":           {config{"region": "europe-west1"}, "done *done"},
	} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.Apply(f.buildBatch(waitForDone, sharedBucket))
			f.Apply(f.buildBatch(waitForDone, sharedBucket, test.change))
			f.ExpectJobs(test.expected)
		})
	}
	runKinds(t, "next run", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildBatch(waitForDone))
		f.Apply(f.buildBatch(waitForDone, config{"max_workers": 7}))
		f.Apply(f.buildBatch(waitForDone, config{"max_workers": 7}, version2))
		f.ExpectJobs("done *done")
		acctest.AssertEqual(f, "max workers", f.Sim.GetNewestJob().MaxWorkers, 7)
	})
}

func TestSavedUpdate_FailsIfJobHasStopped(t *testing.T) {
	for _, state := range []string{"CANCELLED", "FAILED", "DRAINED", "DRAINING", "CANCELLING"} {
		runKinds(t, state, simulator.Config{}, func(f *fixture) {
			f.Apply(f.buildStreaming(version1))
			plan := f.RequireAction(f.buildStreaming(version2), protocol.ActionUpdate)
			f.Sim.SetState(f.Sim.GetNewestJob().ID, state)
			f.ExpectApplyError(plan, "Make a new plan")
			acctest.AssertEqual(f, "jobs", len(f.Sim.Jobs()), 1)
			f.Apply(f.buildStreaming(version2))
			acctest.AssertContains(f, f.Warnings, "starts without pipeline state")
		})
	}
}

func TestDestroy_IgnoresStopSettingsOfPendingUpdate(t *testing.T) {
	for name, settings := range map[string]config{"abandon": abandon, "cancel": {"on_delete": "cancel"}} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.Apply(f.buildStreaming(version1))
			f.Sim.ScriptNextJob(simulator.Script{HoldStart: true})
			f.ExpectApplyError(f.Plan(f.buildStreaming(version2, settings, config{"timeouts": object{"update": "1m"}})), "still starting")
			plan := f.RequireAction(nil, protocol.ActionDestroy, "will be drained")
			f.Sim.ReleaseJobsAfter(f, time.Minute)

			f.ApplyPlan(f.Context(), plan)
			f.ExpectJobs("updated drained")
		})
	}
}
