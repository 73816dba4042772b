package lifecycle_test

import (
	"fmt"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// scaleStep is a second step that scales the running job in flight.
func scaleStep(config string) step {
	return step{config: config, plan: "update", calls: "scale", jobs: "*running"}
}

// replaceStep is a second step in which a change to attribute drains the job and launches another.
func replaceStep(attribute, config string) step {
	return step{config: config, plan: "replace", calls: "drain launch", jobs: "drained *running", planWarnings: substrings{
		`Job "$name" will be drained and replaced`, "The change to " + attribute + " cannot be made by an update", "does not take over its state",
		formatConsoleLink("$job0"),
	}}
}

func TestChange_StateOnly(t *testing.T) {
	t.Parallel()
	const settings = `wait_until = "submitted"; on_delete = "cancel"; deletion_policy = "ABANDON"; check_template = false; ` +
		`skip_wait_on_job_termination = true; transform_name_mapping = { old = "new" }; timeouts { update = "1h" }`
	scenarioRunner{}.runScenarios(t,
		scenario{name: "settings", steps: []step{
			launchStep(minimalConfig),
			stateOnlyStep(settings).withState(attributes{"on_delete": "cancel", "wait_until": "submitted", "deletion_policy": "ABANDON"}),
			stateOnlyStep(minimalConfig).withState(attributes{
				"on_delete": "drain", "wait_until": "running", "deletion_policy": "DELETE", "timeouts": "<nil>",
			}),
		}},
		scenario{name: "launcher", onlyKind: "flex", steps: []step{
			launchStep(minimalConfig), stateOnlyStep(`launcher_machine_type = "e2-standard-4"; launch_options = { ft_launch_timeout_secs = "900" }`),
		}},
		scenario{name: "option-alias", steps: []step{
			launchStep(`max_workers = 4; ip_configuration = "WORKER_IP_PRIVATE"`),
			stateOnlyStep(`parameters = { maxNumWorkers = 4 }; ip_configuration = "worker_ip_private"`),
		}},
		scenario{name: "done-batch-label", batch: true, steps: []step{
			finishedBatchStep(minimalConfig),
			{config: `wait_until = "done"; labels = { team = "data" }`, plan: "update", jobs: "*done", check: assertNoCalls,
				state: attributes{"labels": "map[team:data]", "effective_labels": "map[]"}},
		}},
		scenario{name: "running-batch-label", batch: true, steps: []step{
			launchStep(minimalConfig, holdRun), stateOnlyStep(`labels = { team = "data" }`),
		}},
	)
}

func TestChange_InFlight(t *testing.T) {
	t.Parallel()
	const tuned = streamingEngine + "min_workers = 2; worker_utilization_hint = 0.5; "
	launchedTuned := step{config: tuned + version1, plan: "create", calls: "launch scale", jobs: "*running", check: expectTuning(2, 0.5)}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "raise-the-limit", steps: []step{
			launchStep(streamingEngine + "max_workers = 5"),
			scaleStep(streamingEngine + "max_workers = 20").withCheck(expectMaxWorkers(20)),
			scaleStep(streamingEngine).withCheck(expectMaxWorkers(100)),
		}},
		scenario{name: "no-streaming-engine", steps: []step{
			launchStep("max_workers = 5"), updateStep("max_workers = 20").withCheck(expectMaxWorkers(20)),
		}},
		scenario{name: "python-has-streaming-engine", steps: []step{
			launchStep(`$source = "gs://example-bucket/$name"; max_workers = 5`, putTemplate(simulator.Template{SDK: "PYTHON"})),
			scaleStep(`$source = "gs://example-bucket/$name"; max_workers = 20`).withCheck(expectMaxWorkers(20)),
		}},
		scenario{name: "tuned-after-launch", steps: []step{launchedTuned, scaleStep(streamingEngine + version1).withCheck(expectTuning(1, 0.8))}},
		scenario{name: "tuned-after-update", steps: []step{
			launchedTuned,
			{config: tuned + version2, plan: "update", calls: "update scale", jobs: "updated *running", check: expectTuning(2, 0.5)},
		}},
		scenario{name: "inherited-limit-is-overridden", steps: []step{
			launchStep(streamingEngine + "max_workers = 5; " + version1),
			scaleStep(streamingEngine + "max_workers = 20; " + version1),
			{
				config: streamingEngine + "max_workers = 8; " + version2, plan: "update", calls: "update scale", jobs: "updated *running",
				check: expectMaxWorkers(8),
			},
		}},
		scenario{name: "drift", steps: []step{
			launchStep(streamingEngine + "max_workers = 5"),
			scaleStep("").withBeforePlan(scaleJobExternally(50)).withCheck(expectMaxWorkers(5)).withState(attributes{"max_workers": "5"}),
		}},
		scenario{name: "drift-is-ignored", steps: []step{
			launchStep(streamingEngine + "max_workers = 5; lifecycle { ignore_changes = [max_workers] }"),
			{beforePlan: scaleJobExternally(50), jobs: "*running", check: expectMaxWorkers(50), state: attributes{"max_workers": "50"}},
		}},
		scenario{name: "drift-in-parameters-is-ignored", steps: []step{
			launchStep(streamingEngine + `parameters = { maxNumWorkers = 5 }; lifecycle { ignore_changes = [parameters["maxNumWorkers"]] }`),
			{
				beforePlan: scaleJobExternally(9), jobs: "*running", check: expectMaxWorkers(9),
				state: attributes{"parameters": "map[maxNumWorkers:9]"},
			},
		}},
		scenario{name: "drift-and-update", steps: []step{
			launchStep(streamingEngine + "max_workers = 5; " + version1),
			{beforePlan: scaleJobExternally(50), config: streamingEngine + "max_workers = 5; " + version2,
				plan: "update", calls: "update scale", jobs: "updated *running", check: expectMaxWorkers(5)},
		}},
		scenario{name: "rejected", steps: []step{
			launchStep(streamingEngine + "max_workers = 5"),
			{beforePlan: injectFault(simulator.Fault{Op: simulator.OpScale, Status: 400, Message: "Too many workers.", Times: 1}),
				config: streamingEngine + "max_workers = 20", plan: "update", calls: "scale:400", jobs: "*running",
				state:  attributes{"max_workers": "5"},
				errors: substrings{`Unable to update job "$name"`, "max_workers could not be set", "Too many workers.", formatConsoleLink("$job0")}},
			scaleStep("").withCheck(expectMaxWorkers(20)),
		}},
		scenario{name: "rejected-after-launch", steps: []step{
			{beforePlan: injectFault(simulator.Fault{Op: simulator.OpScale, Status: 403, Times: 1}), config: tuned, plan: "create",
				calls: "launch scale:403", jobs: "*running",
				applyWarnings:      substrings{`Job "$name" is not yet as configured`, "min_workers, worker_utilization_hint could not be set"},
				nextPlanHasChanges: true},
			{
				plan: "update", planWarnings: substrings{`Job "$name" will be scaled`, "It keeps running"}, calls: "scale", jobs: "*running",
				check: expectTuning(2, 0.5),
			},
		}},
	)
}

// putTemplate stores a streaming template at gs://example-bucket/$name.
func putTemplate(template simulator.Template) hook {
	return func(s *scenarioInstance) {
		scoped := template
		scoped.Flex, scoped.Streaming = s.resourceKind.name == "flex", true
		s.service.PutTemplate(s.expandVariables("gs://example-bucket/$name"), scoped)
	}
}

func TestChange_Update(t *testing.T) {
	t.Parallel()
	const customTemplate = `$source = "gs://example-bucket/$name"`
	first, second := putTemplate(simulator.Template{Revision: "1"}), putTemplate(simulator.Template{Revision: "2"})
	scenarioRunner{}.runScenarios(t,
		scenario{name: "parameter", steps: []step{launchStep(version1), updateStep(version2).withCheck(expectParameters("map[version:2]"))}},
		scenario{name: "parameter-removed", steps: []step{launchStep(version1), updateStep(minimalConfig).withCheck(expectParameters("map[]"))}},
		scenario{name: "option-removed", steps: []step{
			launchStep(`machine_type = "n2-standard-8"`), updateStep(minimalConfig).withCheck(expectNotInRequest("n2-standard-8")),
		}},
		scenario{name: "label", steps: []step{
			launchStep(minimalConfig),
			updateStep(`labels = { team = "data" }`).withCheck(expectLabel("team", "data")).withState(attributes{
				"effective_labels": "map[team:data]",
			}),
		}},
		scenario{name: "template", steps: []step{launchStep(minimalConfig), updateStep(customTemplate).withBeforePlan(first)}},
		scenario{name: "new-code-with-triggers", steps: []step{
			launchStep(customTemplate+`; triggers = { digest = "1" }`, first),
			updateStep(customTemplate + `; triggers = { digest = "2" }`).withBeforePlan(second),
		}},
		scenario{name: "new-code-without-triggers", steps: []step{launchStep(customTemplate, first), {beforePlan: second, jobs: "*running"}}},
	)
}

func TestChange_Replace(t *testing.T) {
	t.Parallel()
	const slowDrain = `worker_zone = "us-central1-b"`
	waitsForName := replaceStep("worker_zone", slowDrain)
	waitsForName.releaseWhen = isPollingAfter("drain")
	const overlap = "skip_wait_on_job_termination = true; lifecycle { create_before_destroy = true }; "
	scenarioRunner{}.runScenarios(t,
		scenario{name: "name", steps: []step{launchStep(minimalConfig), replaceStep("name", `name = "$name-2"`)}},
		scenario{name: "region", steps: []step{
			launchStep(minimalConfig),
			replaceStep("region", `region = "europe-west1"`).withCheck(func(t *testing.T, s *scenarioInstance) {
				acctest.AssertEqual(t, "region", s.getNewestJob().Region, "europe-west1")
			}),
		}},
		scenario{name: "project", steps: []step{
			launchStep(minimalConfig),
			replaceStep("project", `project = "other-project"`).withCheck(func(t *testing.T, s *scenarioInstance) {
				acctest.AssertEqual(t, "project", s.getNewestJob().Project, "other-project")
			}),
		}},
		scenario{name: "streaming-engine", steps: []step{launchStep(minimalConfig), replaceStep("enable_streaming_engine", streamingEngine)}},
		scenario{name: "zone-removed", steps: []step{launchStep(slowDrain), replaceStep("worker_zone", minimalConfig)}},
		scenario{name: "zone-in-parameters", steps: []step{
			launchStep(minimalConfig), replaceStep(`parameters["workerZone"]`, `parameters = { workerZone = "us-central1-b" }`),
		}},
		scenario{name: "forced", steps: []step{
			launchStep(minimalConfig), {forceReplace: true, plan: "replace", calls: "drain launch", jobs: "drained *running"},
		}},
		scenario{name: "by-cancel", steps: []step{
			launchStep(`on_delete = "cancel"`),
			{config: `on_delete = "cancel"; ` + slowDrain, plan: "replace", planWarnings: substrings{`Job "$name" will be cancelled and replaced`},
				calls: "cancel launch", jobs: "cancelled *running"},
		}},
		scenario{name: "slow-drain", steps: []step{launchStep(minimalConfig, holdDrain), waitsForName}},
		scenario{name: "slow-drain-not-awaited", steps: []step{launchStep("skip_wait_on_job_termination = true", holdDrain), waitsForName}},
		scenario{name: "overlapping", steps: []step{
			launchStep(overlap, holdDrain),
			{
				config: overlap + `name = "$name-2"`, plan: "replace", planWarnings: substrings{willDrain}, calls: "launch drain",
				jobs: "draining *running",
			},
		}},
		scenario{name: "overlapping-under-one-name", steps: []step{
			launchStep(overlap),
			{config: overlap + slowDrain, plan: "replace", planWarnings: substrings{willDrain}, jobs: "*running",
				errors: substrings{"$job0", "create_before_destroy", "needs a new name"}},
		}},
		scenario{name: "done-batch", batch: true, steps: []step{
			finishedBatchStep(version1),
			{config: `wait_until = "done"; ` + version2, plan: "replace", calls: "launch", jobs: "done *done",
				planWarnings: substrings{`Job "$name" will run again`, "The change to parameters runs this batch job again"}},
		}},
		scenario{name: "running-batch", batch: true, steps: []step{
			launchStep("max_workers = 5", holdRun),
			{beforePlan: holdRun, config: "max_workers = 20", plan: "replace", calls: "cancel launch", jobs: "cancelled *running",
				planWarnings: substrings{`Job "$name" will be cancelled and will run again`, "The change to max_workers", "The running job will stop"}},
		}},
	)
}

func TestChange_UnknownAtPlan(t *testing.T) {
	t.Parallel()
	// Each input is an object, so that it can change while the value that the job takes from it does not.
	withInput := func(s step, value, other string) step {
		s.input = fmt.Sprintf("{ value = %s, other = %q }", value, other)
		return s
	}
	const parameter, workers = "parameters = { version = $input.value }", streamingEngine + "max_workers = $input.value"
	scenarioRunner{}.runScenarios(t,
		scenario{name: "parameter", steps: []step{
			withInput(launchStep(parameter), "1", "a"), withInput(updateStep(""), "2", "a").withCheck(expectParameters("map[version:2]")),
		}},
		scenario{name: "same-parameter", steps: []step{withInput(launchStep(parameter), "1", "a"), withInput(stateOnlyStep(""), "1", "b")}},
		scenario{name: "all-parameters", steps: []step{
			withInput(launchStep("parameters = $input.value"), "{ version = 1 }", "a"),
			withInput(updateStep(""), "{ version = 2 }", "a").withCheck(expectParameters("map[version:2]")),
		}},
		scenario{name: "option-among-parameters", steps: []step{
			withInput(launchStep("parameters = $input.value"), `{ version = 1, workerZone = "us-central1-a" }`, "a"),
			withInput(updateStep(""), `{ version = 2, workerZone = "us-central1-a" }`, "a"),
		}},
		scenario{name: "option-among-experiments", steps: []step{
			withInput(launchStep("additional_experiments = $input.value"), `["use_runner_v2", "use_sdf_read"]`, "a"),
			withInput(updateStep(""), `["use_runner_v2", "use_deprecated_read"]`, "a"),
		}},
		scenario{name: "region-from-parameters", steps: []step{
			withInput(launchStep("parameters = $input.value"), `{ workerZone = "europe-west1-b" }`, "a").
				withState(attributes{"region": "europe-west1"}),
		}},
		scenario{name: "triggers", steps: []step{
			withInput(launchStep("triggers = $input.value"), "{ digest = 1 }", "a"), withInput(updateStep(""), "{ digest = 2 }", "a"),
		}},
		scenario{name: "limit", steps: []step{
			withInput(launchStep(workers), "5", "a"), withInput(scaleStep(""), "20", "a").withCheck(expectMaxWorkers(20)),
		}},
		scenario{name: "same-limit", steps: []step{withInput(launchStep(workers), "5", "a"), withInput(stateOnlyStep(""), "5", "b")}},
		scenario{name: "setting", steps: []step{
			withInput(launchStep("on_delete = $input.value; wait_until = $input.other"), `"drain"`, "running"),
			withInput(stateOnlyStep(""), `"cancel"`, "submitted").withState(attributes{"on_delete": "cancel", "wait_until": "submitted"}),
		}},
		scenario{name: "zone", steps: []step{
			withInput(launchStep(`region = "us-central1"; worker_zone = $input.value`), `"us-central1-a"`, "a"),
			withInput(replaceStep("worker_zone", ""), `"us-central1-b"`, "a"),
		}},
		scenario{name: "batch-parameter", batch: true, steps: []step{
			withInput(finishedBatchStep(parameter), "1", "a"),
			withInput(step{plan: "replace", planWarnings: substrings{`Job "$name" will run again`}, calls: "launch", jobs: "done *done"}, "2", "a"),
		}},
		scenario{name: "batch-label", batch: true, steps: []step{
			withInput(finishedBatchStep("labels = $input.value"), `{ team = "a" }`, "a"),
			withInput(step{plan: "update", jobs: "*done"}, `{ team = "b" }`, "a"),
		}},
	)
}

func TestChange_DefaultLabelsDoNotLaunch(t *testing.T) {
	t.Parallel()
	scenarioRunner{provider: func(stepIndex int, cli *acctest.CLIFixture) string {
		return cli.Sim.Provider([]string{
			`default_labels = { env = "test" }`, `default_labels = { env = "test", team = "data" }`,
		}[min(stepIndex, 1)])
	}}.runScenarios(t,
		scenario{name: "streaming", steps: []step{
			launchStep(version1).withCheck(expectLabel("env", "test")),
			{jobs: "*running", state: attributes{"effective_labels": "map[env:test]"}},
			updateStep(version2).withCheck(expectLabel("team", "data")).withState(attributes{"effective_labels": "map[env:test team:data]"}),
		}},
		scenario{name: "with-another-change", steps: []step{
			launchStep(streamingEngine + "max_workers = 5"),
			scaleStep(streamingEngine + "max_workers = 20").withState(attributes{"effective_labels": "map[env:test]"}),
		}},
		scenario{name: "batch", batch: true, steps: []step{finishedBatchStep(minimalConfig), {jobs: "*done", check: assertNoCalls}}},
	)
}

func TestChange_EnvironmentDoesNotMoveJob(t *testing.T) {
	t.Parallel()
	originalLocation := attributes{"project": "example-project", "region": "us-central1"}
	scenarioRunner{provider: func(stepIndex int, cli *acctest.CLIFixture) string {
		cli.Env = append(cli.Env, [][]string{
			{"GOOGLE_PROJECT=example-project", "GOOGLE_REGION=us-central1"}, {"GOOGLE_PROJECT=other-project", "GOOGLE_REGION=europe-west1"},
		}[min(stepIndex, 1)]...)
		return cli.Sim.Provider("project = null", "region = null")
	}}.runScenarios(t, scenario{name: "orders", steps: []step{
		launchStep(version1),
		{jobs: "*running", state: originalLocation},
		updateStep(version2).withState(originalLocation),
		{
			beforePlan: setJobState("CANCELLED"), plan: "update", planWarnings: substrings{willRelaunch}, calls: "launch",
			jobs: "updated cancelled *running", state: originalLocation,
		},
		{config: streamingEngine + version2, planWarnings: substrings{willDrain}, jobs: "updated cancelled *running",
			errors: substrings{
				`Job "$name" would move`, `Set region = "us-central1" to keep it there`, `Set project = "example-project" to keep it there`,
			}},
		{config: version2, forceReplace: true, jobs: "updated cancelled *running", errors: substrings{`Job "$name" would move`}},
	}})
}
