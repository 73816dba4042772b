package lifecycle_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func nameConflictErrors(id string) substrings {
	return substrings{
		"Another active job, " + id, `already has the name "$name"`, formatConsoleLink(id),
		`import { to = $resource.NAME id = "example-project/us-central1/` + id + `" }`, "create_before_destroy",
	}
}

func TestLaunch_RecoversFromFaults(t *testing.T) {
	t.Parallel()
	newFaultScenario := func(name, calls string, fault simulator.Fault) scenario {
		fault.Op, fault.Times = simulator.OpLaunch, max(fault.Times, 1)
		return scenario{
			name: name, steps: []step{{beforePlan: injectFault(fault), config: minimalConfig, plan: "create", calls: calls, jobs: "*running"}},
		}
	}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "poll-fails", steps: []step{launchStep(minimalConfig,
			injectFault(simulator.Fault{Op: simulator.OpGet, Times: 1, Status: 404, Message: "No such object: example-bucket/staging/pipeline.pb"}),
			injectFault(simulator.Fault{Op: simulator.OpGet, Times: 1, Status: 503}),
		).withState(attributes{"state": "JOB_STATE_RUNNING"})}},
		newFaultScenario("response-lost", "launch:503", simulator.Fault{After: true}),
		newFaultScenario("connection-lost", "launch:0", simulator.Fault{After: true, Drop: true}),
		newFaultScenario("rejection-leaves-job", "launch:400", simulator.Fault{After: true, Status: 400}),
		newFaultScenario("request-lost", "launch:503 launch", simulator.Fault{}),
		newFaultScenario("throttled", "launch:429 launch", simulator.Fault{Status: 429, Times: 3}),
		scenario{name: "response-lost-with-older-job", batch: true, steps: []step{
			finishedBatchStep(version1),
			{beforePlan: injectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Times: 1}), config: `wait_until = "done"; ` + version2,
				plan: "replace", planWarnings: substrings{"will run again"}, calls: "launch:503", jobs: "done *done"},
		}},
	)
}

func TestLaunch_LostResponseWithListLag(t *testing.T) {
	t.Parallel()
	scenarioRunner{simulator: simulator.Config{ListLag: time.Second}}.runScenarios(t, scenario{name: "orders", batch: true, steps: []step{{
		beforePlan: injectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Times: 1}),
		config:     `wait_until = "done"`, plan: "create", calls: "launch:503", jobs: "*done",
	}}})
}

func TestLaunch_Fails(t *testing.T) {
	t.Parallel()
	const reason = "Error occurred in the launcher container: Template launch failed."
	failedLaunch := func(config string) step {
		return step{beforePlan: scriptNextJob(simulator.Script{FailStart: reason}), config: config, plan: "create", calls: "launch",
			jobs: "*failed", tainted: true,
			state: attributes{"state": "JOB_STATE_FAILED"},
			errors: substrings{
				`Unable to launch job "$name"`, reason, "Job: $job0 (failed)", formatConsoleLink("$job0"), "The next apply launches it again",
			}}
	}
	retried := step{plan: "replace", calls: "launch", jobs: "failed *running"}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "name-conflict", steps: []step{
			{
				beforePlan: launchExternalJob(simulator.ExternalLaunch{}), config: minimalConfig, plan: "create", jobs: "running",
				errors: nameConflictErrors("$job0"),
			},
		}},
		scenario{name: "name-is-draining", steps: []step{{
			beforePlan: combineHooks(launchExternalJob(simulator.ExternalLaunch{}), startHeldDrain),
			config:     minimalConfig, plan: "create", releaseWhen: isPollingAfter(""), calls: "launch", jobs: "drained *running",
		}}},
		scenario{name: "job-fails", steps: []step{failedLaunch(minimalConfig), retried}},
		scenario{name: "protected-job-fails", steps: []step{failedLaunch(`deletion_policy = "PREVENT"`), retried}},
		scenario{name: "batch-run-fails", batch: true, steps: []step{{
			beforePlan: scriptNextJob(simulator.Script{FailRun: "Workflow failed. Causes: S02 failed."}), config: `wait_until = "done"`,
			plan: "create", calls: "launch", jobs: "*failed", tainted: true, errors: substrings{"S02 failed.", formatConsoleLink("$job0")},
		}}},
		scenario{name: "forbidden", steps: []step{
			{beforePlan: injectFault(simulator.Fault{
				Op: simulator.OpLaunch, Status: 403, Message: "Current user cannot act as service account.", Times: 1,
			}),
				config: minimalConfig, plan: "create", calls: "launch:403",
				errors: substrings{`Unable to launch job "$name"`, "403", "cannot act as service account", "roles/iam.serviceAccountUser"}},
			launchStep(""),
		}},
	)
}

func startHeldDrain(s *scenarioInstance) {
	s.service.HoldDrain(s.getNewestJob().ID)
	setJobState("DRAINING")(s)
}

func TestLaunch_WaitUntil(t *testing.T) {
	t.Parallel()
	submitted := step{
		beforePlan: holdStart, config: `wait_until = "submitted"; ` + version1, plan: "create", calls: "launch", jobs: "*starting",
	}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "submitted", steps: []step{
			submitted,
			{config: version1, plan: "update", planWarnings: substrings{`Job "$name" will be waited for`, "launches nothing"},
				releaseWhen: isPollingAfter(""), jobs: "*running", state: attributes{"state": "JOB_STATE_RUNNING", "type": "JOB_TYPE_STREAMING"}},
		}},
		scenario{name: "running", steps: []step{{
			beforePlan: holdStart, config: minimalConfig, plan: "create", releaseWhen: isPollingAfter("launch"), calls: "launch", jobs: "*running",
			state: attributes{"wait_until": "running", "state": "JOB_STATE_RUNNING"},
		}}},
		scenario{name: "done", batch: true, steps: []step{{
			beforePlan: holdRun, config: `wait_until = "done"`, plan: "create", releaseWhen: isPollingAfter("launch"),
			calls: "launch", jobs: "*done",
			state: attributes{"state": "JOB_STATE_DONE", "type": "JOB_TYPE_BATCH"},
		}}},
		scenario{name: "streaming-is-never-done", steps: []step{{
			config: `wait_until = "done"; check_template = false`, plan: "create", calls: "launch", jobs: "*running",
			applyWarnings: substrings{`Job "$name" is a streaming job`, `Set wait_until = "running"`},
		}}},
		scenario{name: "flexrs", batch: true, steps: []step{{
			beforePlan: holdStart, config: `flexrs_goal = "COST_OPTIMIZED"`, plan: "create", calls: "launch", jobs: "*starting",
			state: attributes{"wait_until": "submitted"},
		}}},
		scenario{name: "changed-while-starting", onlyKind: "classic", steps: []step{
			submitted,
			{
				config: `wait_until = "submitted"; ` + version2, plan: "update", releaseWhen: isPollingAfter(""), calls: "update",
				jobs: "updated *running",
			},
		}},
		scenario{name: "changed-while-queued", onlyKind: "flex", steps: []step{
			submitted,
			{config: version2, plan: "update", planWarnings: substrings{"may be cancelled and run again", "A streaming job will be updated"},
				releaseWhen: isPollingAfter(""), calls: "update", jobs: "updated *running"},
		}},
	)
}

func TestLaunch_Timeout(t *testing.T) {
	t.Parallel()
	timedOut := step{beforePlan: holdStart, config: version1 + formatTimeout("create"), plan: "create", calls: "launch",
		jobs: "*starting", tainted: true,
		errors: substrings{
			`Unable to launch job "$name"`, `timeouts.create = "5s" expired`, formatConsoleLink("$job0"), "The job was not stopped",
			"an apply of the same launch continues with this job",
		}}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "kept", steps: []step{timedOut, {beforePlan: releaseJobs, untaint: true, plan: "update", jobs: "*running"}}},
		scenario{name: "left-tainted", steps: []step{timedOut, {beforePlan: releaseJobs, config: version1, plan: "replace",
			applyWarnings: substrings{"continues from an earlier apply", "$job0"}, jobs: "*running"}}},
		scenario{name: "changed", steps: []step{
			timedOut, {beforePlan: releaseJobs, config: version2, plan: "replace", calls: "drain launch", jobs: "drained *running"},
		}},
		scenario{name: "forced-after-untaint", steps: []step{
			timedOut,
			{beforePlan: releaseJobs, untaint: true, forceReplace: true, plan: "replace", calls: "drain launch", jobs: "drained *running"},
		}},
		scenario{name: "name-never-free", steps: []step{{
			beforePlan: combineHooks(launchExternalJob(simulator.ExternalLaunch{}), startHeldDrain), config: minimalConfig + formatTimeout("delete"),
			plan: "create", jobs: "draining",
			errors: substrings{"held by a job that is still draining", "gcloud dataflow jobs cancel $job0"},
		}}},
	)
}

func TestLaunch_LogsEachState(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	log := filepath.Join(t.TempDir(), "provider.log")
	f.Env = append(f.Env, "TF_LOG_PROVIDER=INFO", "TF_LOG_PATH="+log)
	job := &scenarioInstance{scenario: scenario{name: "nightly", batch: true}, resourceKind: resourceKinds[1], t: t, service: f.Sim}
	f.Write(t, job.prepareStep(step{
		beforePlan: scriptNextJob(simulator.Script{HoldStart: true, HoldRun: true}), config: `wait_until = "done"`,
	}))

	// The job changes state only after its current state is logged, which proves that the log is written during
	// the wait.
	states := []string{"queued", "pending", "running", "done"}
	apply := f.RunJSON(t, &acctest.Watcher{ListPending: func() []string {
		if len(states) > 1 && countLogLines(log, job, states[0]) > 0 {
			states = states[1:]
			setJobState(strings.ToUpper(states[0]))(job)
		}
		return states[1:]
	}}, "apply", "-auto-approve")
	acctest.AssertEqual(t, "errors", apply.FormatErrors(), "")
	for _, state := range []string{"queued", "pending", "running", "done"} {
		acctest.AssertEqual(t, "lines for "+state, countLogLines(log, job, state), 1)
	}
}

func countLogLines(path string, job *scenarioInstance, state string) int {
	log, _ := os.ReadFile(path) // the file may not exist yet
	return strings.Count(string(log), job.expandVariables(`job "$name": $job0 is `+state))
}

func TestLaunch_IdenticalConfigsConflictOnDefaultName(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	formatConfig := func(line string) string {
		return acctest.FormatBlock("resource", "beam_dataflow_job", "identical", "count = 2",
			`template_gcs_path = "`+acctest.ClassicStreaming+`"`, line)
	}
	f.Write(t, formatConfig(""))
	acctest.AssertContains(t, f.RunExpectingError(t, "apply", "-auto-approve"), "two identical launches get the same one",
		"give them different triggers")
	f.Sim.ExpectJobs(t, "RUNNING")

	f.Apply(t, formatConfig("triggers = { index = count.index }"))
	acctest.AssertEqual(t, "active jobs", len(f.Sim.ListActiveJobs()), 2)
}
