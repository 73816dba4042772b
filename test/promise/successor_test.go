package promise_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestSuccessor_OfKilledRerunIsNotRepeatedForLabel(t *testing.T) {
	for name, rerun := range map[string]config{"same parameters": version1, "new parameters": version2} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.Apply(f.buildBatch(version1))
			f.Sim.SetState(f.Sim.GetNewestJob().ID, "FAILED")
			f.KillAfterLaunch(f.buildBatch(rerun))
			time.Sleep(time.Hour)

			f.Apply(f.buildBatch(rerun, config{"labels": object{"team": "ads"}}))
			f.ExpectJobs("failed *done")
		})
	}
}

func TestSuccessor_SecretIsOmittedAfterPlanBecameStale(t *testing.T) {
	const secret = "write-only-value"
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(config{"secret_parameters_wo": object{"header": secret}, "secret_parameters_wo_version": 1}))
		plan := f.RequireAction(f.buildStreaming(), protocol.ActionUpdate)
		f.updateExternally(func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "external" })
		f.Sim.ScriptNextJob(simulator.Script{Incompatible: true, EchoPreviousParameters: true})

		f.ExpectApplyError(plan, "omitted")
		if strings.Contains(f.Errors, secret) {
			f.Errorf("the error contains the secret: %s", f.Errors)
		}
	})
}

func TestSuccessor_OfKilledParallelRolloutIsFoundDespiteHTTP404(t *testing.T) {
	parallel := config{"rollout": object{"strategy": "parallel"}}
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(parallel, version1))
		plan := f.RequireAction(f.buildStreaming(parallel, version2), protocol.ActionUpdate)
		f.KillAfterLaunch(f.buildStreaming(parallel, version2))
		time.Sleep(time.Minute)
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpGet, Status: http.StatusNotFound, Times: 6})

		f.ApplyPlan(f.Context(), plan)
		f.ExpectJobs("drained *running")
	})
}

func TestSuccessor_IsFoundAfterKilledRolloutAndKilledRelaunch(t *testing.T) {
	parallel := config{"rollout": object{"strategy": "parallel"}}
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Apply(f.buildStreaming(parallel, version1))
		f.KillAfterLaunch(f.buildStreaming(parallel, version2))
		time.Sleep(time.Hour)
		f.Sim.SetState(f.Sim.Jobs()[0].ID, "CANCELLED")
		// The relaunch descends from the job with the parallel name, which only this plan's refresh has seen.
		plan := f.Plan(f.buildStreaming(parallel, version1))
		f.Sim.SetState(f.Sim.GetNewestJob().ID, "FAILED")
		storedState := f.State
		f.ApplyPlan(f.Context(), plan)
		f.State = storedState

		f.Apply(f.buildStreaming(parallel, version1))
		f.ExpectJobs("cancelled failed *running")
	})
}
