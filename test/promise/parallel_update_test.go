package promise_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// runParallelUpdates runs test on a job that has run for ten minutes with Dataflow's parallel update options.
func runParallelUpdates(t *testing.T, name string, test func(f *fixture, changed config)) {
	t.Helper()
	const strategy, duration = "update_strategy_parallel_job_update", "parallel_replace_job_min_parallel_pipelines_duration=1h"
	for spelling, options := range map[string]config{
		"experiments":     {"additional_experiments": []any{strategy, duration}},
		"service options": {"dataflow_service_options": []any{strategy, duration}},
	} {
		for _, linksJobs := range []bool{false, true} {
			runKinds(t, fmt.Sprint(name, "/", spelling, "/linked ", linksJobs), simulator.Config{ParallelUpdateLinksJobs: linksJobs},
				func(f *fixture) {
					f.Apply(f.buildStreaming(engine, options, version1))
					time.Sleep(10 * time.Minute)
					test(f, f.buildStreaming(engine, options, version2))
				})
		}
	}
}

func TestServiceParallelUpdate_TracksBothJobs(t *testing.T) {
	runParallelUpdates(t, "until the old job ends", func(f *fixture, changed config) {
		f.RequireAction(changed, protocol.ActionUpdate, "will be drained by Dataflow", "does not take over the pipeline's state")
		f.Apply(changed)
		f.ExpectJobs("running *running")
		f.RequireAction(changed, protocol.ActionNoOp, f.Sim.Jobs()[0].ID)
		time.Sleep(2 * time.Hour)
		f.RequireAction(changed, protocol.ActionNoOp)
		acctest.AssertEqual(f, "warnings", f.Warnings, "")
	})
	runParallelUpdates(t, "destroy", func(f *fixture, changed config) {
		f.Apply(changed)
		f.Apply(nil)
		acctest.AssertEqual(f, "active jobs", len(f.Sim.ListActiveJobs()), 0)
	})
	runParallelUpdates(t, "kill, apply and destroy", func(f *fixture, changed config) {
		f.KillAfterLaunch(changed)
		f.Apply(changed)
		f.ExpectJobs("running *running")
		f.Apply(nil)
		acctest.AssertEqual(f, "active jobs", len(f.Sim.ListActiveJobs()), 0)
	})
}

func TestServiceParallelUpdate_FailureReportsActualStates(t *testing.T) {
	runParallelUpdates(t, "", func(f *fixture, changed config) {
		f.Sim.ScriptNextJob(simulator.Script{HoldStart: true, FailStart: "no quota"})
		plan, oldID := f.Plan(changed), f.Sim.GetNewestJob().ID
		time.AfterFunc(time.Minute, func() { f.Sim.SetState(oldID, "DRAINED") })
		f.Sim.ReleaseJobsAfter(f, 2*time.Minute)
		f.ExpectApplyError(plan, "no quota", "drained")
		acctest.AssertEqual(f, "claims that the job was not stopped", strings.Contains(f.Errors, "did not stop"), false)
	})
}
