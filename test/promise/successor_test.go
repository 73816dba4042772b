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
			f.apply(f.buildBatch(version1))
			f.sim.SetState(f.getNewestJob().ID, "FAILED")
			f.killAfterLaunch(f.buildBatch(rerun))
			time.Sleep(time.Hour)

			f.apply(f.buildBatch(rerun, config{"labels": object{"team": "ads"}}))
			f.expectJobs("failed *done")
		})
	}
}

func TestSuccessor_SecretIsOmittedAfterPlanBecameStale(t *testing.T) {
	const secret = "write-only-value"
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildStreaming(config{"secret_parameters_wo": object{"header": secret}, "secret_parameters_wo_version": 1}))
		plan := f.requirePlan(f.buildStreaming(), protocol.ActionUpdate)
		f.updateExternally(func(launch *simulator.ExternalLaunch) { launch.Parameters["version"] = "external" })
		f.scriptNextJob(simulator.Script{Incompatible: true, EchoPreviousParameters: true})

		f.expectApplyError(plan, "omitted")
		if strings.Contains(f.errors, secret) {
			f.Errorf("the error contains the secret: %s", f.errors)
		}
	})
}

func TestSuccessor_OfKilledParallelRolloutIsFoundDespiteHTTP404(t *testing.T) {
	parallel := config{"rollout": object{"strategy": "parallel"}}
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildStreaming(parallel, version1))
		plan := f.requirePlan(f.buildStreaming(parallel, version2), protocol.ActionUpdate)
		f.killAfterLaunch(f.buildStreaming(parallel, version2))
		time.Sleep(time.Minute)
		f.sim.InjectFault(simulator.Fault{Op: simulator.OpGet, Status: http.StatusNotFound, Times: 6})

		f.applyPlan(f.Context(), plan)
		f.expectJobs("drained *running")
	})
}

func TestSuccessor_IsFoundAfterKilledRolloutAndKilledRelaunch(t *testing.T) {
	parallel := config{"rollout": object{"strategy": "parallel"}}
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.apply(f.buildStreaming(parallel, version1))
		f.killAfterLaunch(f.buildStreaming(parallel, version2))
		time.Sleep(time.Hour)
		f.sim.SetState(f.sim.Jobs()[0].ID, "CANCELLED")
		// The relaunch descends from the job with the parallel name, which only this plan's refresh has seen.
		plan := f.plan(f.buildStreaming(parallel, version1))
		f.sim.SetState(f.getNewestJob().ID, "FAILED")
		storedState := f.state
		f.applyPlan(f.Context(), plan)
		f.state = storedState

		f.apply(f.buildStreaming(parallel, version1))
		f.expectJobs("cancelled failed *running")
	})
}
