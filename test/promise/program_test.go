//go:build unix

package promise_test

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// runProgramTest runs test on a beam_pipeline_job. It uses real time, since the program is another process.
func runProgramTest(t *testing.T, name string, test func(*fixture)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(&fixture{Fixture: protocol.NewRealTimeFixture(t, "beam_pipeline_job", simulator.Config{})})
	})
}

var streaming = config{"streaming": true}

func buildProgram(overrides ...config) config {
	executable, _ := os.Executable()
	return mergeConfigs(config{
		"name": "orders", "command": []any{executable, submitArgument}, "sdk": "python", "runner": "dataflow",
	}, overrides...)
}

func TestProgram_PlanGuardsRunningJob(t *testing.T) {
	t.Parallel()
	runProgramTest(t, "abandoned name", func(f *fixture) {
		f.Apply(buildProgram(streaming, abandon))
		f.ForceReplace = true
		f.ExpectPlanError(buildProgram(streaming, abandon), "would block its replacement")
	})
	runProgramTest(t, "subnetwork of another region", func(f *fixture) {
		f.Apply(buildProgram(streaming))
		f.ForceReplace = true
		f.ExpectPlanError(buildProgram(streaming, config{"subnetwork": "regions/europe-west1/subnetworks/etl"}), "Subnetwork in another region")
	})
	runProgramTest(t, "parallel update", func(f *fixture) {
		parallel := config{
			"dataflow_service_options": []any{"update_strategy_parallel_job_update", "parallel_replace_job_min_parallel_pipelines_duration=1h"},
		}
		f.Apply(buildProgram(streaming, parallel))
		f.RequireAction(buildProgram(streaming, parallel, version2), protocol.ActionUpdate, "will be drained by Dataflow",
			"does not take over the pipeline's state")
	})
	runProgramTest(t, "imported identity", func(f *fixture) {
		f.Apply(buildProgram(streaming, config{"service_account_email": "etl@example-project.iam.gserviceaccount.com"}))
		f.Import(f.Sim.GetNewestJob().ID)
		f.ExpectPlanError(buildProgram(streaming, config{"parameters": object{"message": "a"}}), "would lose options", "service_account_email")
	})
	runProgramTest(t, "worker limit from code", func(f *fixture) {
		executable, _ := os.Executable()
		f.Apply(buildProgram(streaming, config{
			"min_workers": 2, "command": []any{"sh", "-c", `exec "$0" submit "$@" --max_num_workers=5`, executable},
		}))
		acctest.AssertEqual(f, "max workers", f.Sim.GetNewestJob().MaxWorkers, 5)
	})
}

func TestProgram_WaitFollowsJobState(t *testing.T) {
	t.Parallel()
	runProgramTest(t, "missing batch job", func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{HoldRun: true})
		f.Apply(buildProgram())
		f.Sim.SetJobHidden(f.Sim.GetNewestJob().ID, true)
		for range 2 {
			f.State = f.RequireAction(buildProgram(), protocol.ActionNoOp, "may not be running").Prior
		}
	})
	runProgramTest(t, "unknown state", func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{HoldInState: "WARMING_UP"})
		// The delay starts once the job exists, since a release before the launch would leave it held.
		scheduleRelease := sync.OnceFunc(func() { f.Sim.ReleaseJobsAfter(f, 2*time.Second) })
		f.Intercept = func(request *http.Request) (*http.Response, error) {
			if len(f.Sim.Jobs()) > 0 {
				scheduleRelease()
			}
			return f.Sim.Transport().RoundTrip(request)
		}
		f.Apply(buildProgram(streaming))
		f.ExpectJobs("*running")
	})
	runProgramTest(t, "paused", func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{WorkerError: "table not found"})
		desired := buildProgram(waitForDone, config{"dataflow_service_options": []any{"pause_on_failure"}})
		for range 2 {
			f.ExpectApplyError(f.Plan(desired), "is paused", "table not found", "gcloud dataflow jobs resume")
			f.ExpectJobs("*paused")
		}
	})
	runProgramTest(t, "stop while pending", func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{HoldStart: true})
		f.Apply(buildProgram(streaming, noWait))
		f.Sim.ReleaseJobsAfter(f, time.Second)
		f.Apply(nil)
		f.ExpectJobs("drained")
		acctest.AssertEqual(f, "stop requests", f.Sim.CountCalls(simulator.OpStop), 1)
	})
	runProgramTest(t, "stuck cancel", func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{HoldCancel: true})
		f.Apply(buildProgram(streaming, config{"on_delete": "cancel", "timeouts": object{"delete": "3s"}}))
		f.ExpectApplyError(f.Plan(nil), "gcloud dataflow jobs cancel "+f.Sim.GetNewestJob().ID, "--force")
	})
}

func TestProgram_TerminatedClusterRunIsNotRepeated(t *testing.T) {
	t.Parallel()
	const blockedError, exitError = "The program was not run", "exit status 3"
	for name, test := range map[string]struct{ master, ending, firstError, secondError string }{
		"timeout": {"127.0.0.1:8081", "exec sleep 60", "may still be running on the cluster at 127.0.0.1:8081", blockedError},
		"killed":  {"127.0.0.1:8081", "kill -KILL $$", "may still be running", blockedError},
		"failure": {"127.0.0.1:8081", "exit 3", exitError, exitError},
		"local":   {"[local]", "kill -KILL $$", "signal: killed", "signal: killed"},
	} {
		runProgramTest(t, name, func(f *fixture) {
			marker := filepath.Join(f.TempDir(), "succeed")
			desired := buildProgram(config{
				"runner": "flink", "flink": object{"master": test.master}, "command": []any{"sh", "-c", `test -e "$0" && exit; ` + test.ending, marker},
			})
			f.ExpectApplyError(f.Plan(mergeConfigs(config{"timeouts": object{"create": "2s"}}, desired)), test.firstError)
			f.ExpectApplyError(f.Plan(desired), test.secondError)
			acctest.WriteFile(f, marker, "")
			f.Apply(mergeConfigs(desired, config{"triggers": object{"run": "2"}}))
		})
	}
}

func TestProgram_TerminatedClusterRunOfAnUpdateIsNotRepeated(t *testing.T) {
	t.Parallel()
	buildRun := func(script string, overrides ...config) config {
		run := config{"runner": "flink", "flink": object{"master": "127.0.0.1:8081"}, "command": []any{"sh", "-c", script}}
		return buildProgram(mergeConfigs(run, overrides...))
	}
	stopped := config{"desired_state": "stopped"}
	runProgramTest(t, "deferred rerun", func(f *fixture) {
		const killsItself = "kill -KILL $$"
		f.Apply(buildRun("true"))
		f.Apply(buildRun(killsItself, stopped))
		f.ExpectApplyError(f.RequireAction(buildRun(killsItself), protocol.ActionUpdate), "may still be running")
		f.ExpectApplyError(f.Plan(buildRun(killsItself)), "The program was not run")
	})
	runProgramTest(t, "destroy after the first run", func(f *fixture) {
		const killsItself = "kill -9 $$" // another launch, since the subtests share the journal
		f.Apply(buildRun(killsItself, stopped))
		f.ExpectApplyError(f.Plan(buildRun(killsItself)), "may still be running")
		f.Apply(nil)
		f.ExpectApplyError(f.Plan(buildRun(killsItself)), "The program was not run")
	})
}
