//go:build unix

package promise_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// serviceTransport gives the provider the URL of a simulator that a program's process can reach.
type serviceTransport struct {
	http.RoundTripper
	url string
}

func (t serviceTransport) GetBaseURL() string { return t.url }

// runProgramTest runs test on a beam_pipeline_job. It uses real time, since the program is another process.
func runProgramTest(t *testing.T, name string, test func(*fixture)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		sim := acctest.NewService(t, simulator.Config{})
		test(&fixture{T: t, kind: templateKind{resourceType: "beam_pipeline_job"}, sim: sim, transport: serviceTransport{http.DefaultTransport, sim.URL}})
	})
}

var streaming = config{"streaming": true}

func buildProgram(overrides ...config) config {
	executable, _ := os.Executable()
	return mergeConfigs(config{"name": "orders", "command": []any{executable, submitArgument}, "sdk": "python", "runner": "dataflow"}, overrides...)
}

func TestProgram_PlanGuardsRunningJob(t *testing.T) {
	t.Parallel()
	runProgramTest(t, "abandoned name", func(f *fixture) {
		f.apply(buildProgram(streaming, abandon))
		f.forceReplace = true
		f.expectPlanError(buildProgram(streaming, abandon), "would block its replacement")
	})
	runProgramTest(t, "subnetwork of another region", func(f *fixture) {
		f.apply(buildProgram(streaming))
		f.forceReplace = true
		f.expectPlanError(buildProgram(streaming, config{"subnetwork": "regions/europe-west1/subnetworks/etl"}), "Subnetwork in another region")
	})
	runProgramTest(t, "parallel update", func(f *fixture) {
		parallel := config{"dataflow_service_options": []any{"update_strategy_parallel_job_update", "parallel_replace_job_min_parallel_pipelines_duration=1h"}}
		f.apply(buildProgram(streaming, parallel))
		f.requirePlan(buildProgram(streaming, parallel, version2), protocol.ActionUpdate, "will be drained by Dataflow", "does not take over the pipeline's state")
	})
	runProgramTest(t, "imported identity", func(f *fixture) {
		f.apply(buildProgram(streaming, config{"service_account_email": "etl@example-project.iam.gserviceaccount.com"}))
		f.state = f.newDriver().Import(f.getNewestJob().ID)
		f.expectPlanError(buildProgram(streaming, config{"parameters": object{"message": "a"}}), "would lose options", "service_account_email")
	})
	runProgramTest(t, "worker limit from code", func(f *fixture) {
		executable, _ := os.Executable()
		f.apply(buildProgram(streaming, config{"min_workers": 2, "command": []any{"sh", "-c", `exec "$0" submit "$@" --max_num_workers=5`, executable}}))
		acctest.AssertEqual(f, "max workers", f.getNewestJob().MaxWorkers, 5)
	})
}

func TestProgram_WaitFollowsJobState(t *testing.T) {
	t.Parallel()
	runProgramTest(t, "missing batch job", func(f *fixture) {
		f.scriptNextJob(simulator.Script{HoldRun: true})
		f.apply(buildProgram())
		f.sim.SetJobHidden(f.getNewestJob().ID, true)
		for range 2 {
			f.state = f.requirePlan(buildProgram(), protocol.ActionNoOp, "may not be running").Prior
		}
	})
	runProgramTest(t, "unknown state", func(f *fixture) {
		f.scriptNextJob(simulator.Script{HoldInState: "WARMING_UP"})
		f.releaseJobsAfter(2 * time.Second)
		f.apply(buildProgram(streaming))
		f.expectJobs("*running")
	})
	runProgramTest(t, "paused", func(f *fixture) {
		f.scriptNextJob(simulator.Script{WorkerError: "table not found"})
		desired := buildProgram(waitForDone, config{"dataflow_service_options": []any{"pause_on_failure"}})
		for range 2 {
			f.expectApplyError(f.plan(desired), "is paused", "table not found", "gcloud dataflow jobs resume")
			f.expectJobs("*paused")
		}
	})
	runProgramTest(t, "stop while pending", func(f *fixture) {
		f.scriptNextJob(simulator.Script{HoldStart: true})
		f.apply(buildProgram(streaming, noWait))
		f.releaseJobsAfter(time.Second)
		f.apply(nil)
		f.expectJobs("drained")
		acctest.AssertEqual(f, "stop requests", f.sim.CountCalls(simulator.OpStop), 1)
	})
	runProgramTest(t, "stuck cancel", func(f *fixture) {
		f.scriptNextJob(simulator.Script{HoldCancel: true})
		f.apply(buildProgram(streaming, config{"on_delete": "cancel", "timeouts": object{"delete": "3s"}}))
		f.expectApplyError(f.plan(nil), "gcloud dataflow jobs cancel "+f.getNewestJob().ID, "--force")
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
			f.expectApplyError(f.plan(mergeConfigs(config{"timeouts": object{"create": "2s"}}, desired)), test.firstError)
			f.expectApplyError(f.plan(desired), test.secondError)
			acctest.WriteFile(f, marker, "")
			f.apply(mergeConfigs(desired, config{"triggers": object{"run": "2"}}))
		})
	}
}
