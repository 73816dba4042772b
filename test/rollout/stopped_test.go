//go:build unix

package rollout_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var stopped = config{"desired_state": "stopped"}

func TestDesiredState_StopsAndLaunchesAgain(t *testing.T) {
	t.Parallel()
	for _, resourceType := range []string{classicJob, flexJob, programJob} {
		for onDelete, state := range map[string]string{"drain": "drained", "cancel": "cancelled"} {
			runSubtest(t, resourceType+"/"+onDelete, resourceType, func(f *fixture) {
				f.attributes = config{"on_delete": onDelete, "restart_policy": "never"}
				f.Apply(f.buildRelease(1))

				f.expectAction(f.buildRelease(1, stopped), "stop", "will be "+state)
				f.Apply(f.buildRelease(1, stopped))
				f.attributes["worker_zone"] = "us-central1-b" // would replace a running job
				f.expectAction(f.buildRelease(2, stopped), "none")
				f.Apply(f.buildRelease(2, stopped))
				f.ExpectJobs("*1:" + state)

				f.expectAction(f.buildRelease(2), "relaunch", "without pipeline state")
				f.Apply(f.buildRelease(2))
				f.ExpectJobs("1:" + state + " *2:running")
				f.expectStateMatchesJob()
			})
		}
	}
}

func TestDesiredState_CreatesNoJobWhileStopped(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.expectAction(f.buildRelease(1, stopped), "none")
		f.Apply(f.buildRelease(1, stopped))
		f.Apply(f.buildRelease(2, stopped))
		f.Apply(nil)
		f.Apply(f.buildRelease(2, stopped))
		f.ExpectJobs("")

		f.expectAction(f.buildRelease(2), "launch")
		f.Apply(f.buildRelease(2))
		f.ExpectJobs("*2:running")
	})
}

func TestDesiredState_RunsFinishedBatchJobOnlyAfterChange(t *testing.T) {
	t.Parallel()
	runFixture(t, classicJob, simulator.Config{}, func(f *fixture) {
		f.attributes = config{"template_gcs_path": acctest.ClassicBatch, "wait_until": "done"}
		for _, release := range []config{f.buildRelease(1), f.buildRelease(1, stopped), f.buildRelease(1), f.buildRelease(2, stopped)} {
			f.Apply(release)
			f.ExpectJobs("*1:done")
		}

		f.expectAction(f.buildRelease(2), "rerun")
		f.Apply(f.buildRelease(2))
		f.ExpectJobs("1:done *2:done")
	})
}

func TestDesiredState_StopsBothJobsOfIncompleteRollout(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.attributes = config{"health_check": config{}, "rollout": config{"strategy": "parallel", "rollback": false}}
		f.Apply(f.buildRelease(1))
		f.scriptVersion(2, simulator.Script{WorkerError: workerError})
		f.applyExpectingError(f.buildRelease(2))

		f.Apply(f.buildRelease(2, stopped, config{"on_delete": "cancel"}))

		f.ExpectJobs("1:cancelled *2:cancelled")
	})
}

func TestRestartPolicy_SelectsJobsToLaunchAgain(t *testing.T) {
	t.Parallel()
	for policy, restartsByState := range map[string]map[string]bool{
		"always":     {"FAILED": true, "CANCELLED": true, "DRAINED": true},
		"on_failure": {"FAILED": true, "CANCELLED": false, "DRAINED": false},
		"never":      {"FAILED": false, "CANCELLED": false, "DRAINED": false},
	} {
		for state, restarts := range restartsByState {
			runSubtest(t, policy+"/"+state, flexJob, func(f *fixture) {
				f.attributes["restart_policy"] = policy
				f.Apply(f.buildRelease(1))
				f.Sim.SetState(f.Sim.Jobs()[0].ID, state)

				if restarts {
					f.expectAction(f.buildRelease(1), "relaunch", "will be launched again")
				} else {
					f.expectAction(f.buildRelease(1), noChanges, `Job "orders" is not running`, policy)
					f.Apply(f.buildRelease(1, config{"on_delete": "cancel"}))
					acctest.AssertEqual(f, "job count after a change to state only", len(f.Sim.Jobs()), 1)
				}

				f.Apply(f.buildRelease(2))
				acctest.AssertEqual(f, "state of version 2", acctest.FormatState(f.Sim.Jobs()[1]), "RUNNING")
			})
		}
	}
}
