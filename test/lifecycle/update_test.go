package lifecycle_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

var (
	oldValues = attributes{"parameters": "map[version:1]"}
	newValues = attributes{"parameters": "map[version:2]"}
)

func TestUpdate_Fails(t *testing.T) {
	t.Parallel()
	const relaunch = `on_incompatible_update = "drain_and_relaunch"; `
	mayRelaunch := substrings{`Job "$name" may be drained and launched again`}
	failsToStart := scriptNextJob(simulator.Script{FailStart: "The subnetwork does not exist."})
	rejected := step{beforePlan: rejectAsIncompatible, config: version2, plan: "update", calls: "update", jobs: "*running failed",
		state: oldValues, errors: substrings{
			`Unable to update job "$name"`, "The Coder or type for step Aggregate/GroupByKey has changed", "Job: $job1 (failed)",
			formatConsoleLink("$job1"),
			"did not stop job $job0", "transform_name_mapping", "drain_and_relaunch",
		}}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "incompatible", steps: []step{
			launchStep(version1), rejected, {plan: "update", calls: "update", jobs: "updated failed *running", state: newValues},
		}},
		scenario{name: "incompatible-then-reverted", steps: []step{launchStep(version1), rejected, {config: version1, jobs: "*running failed"}}},
		scenario{name: "request-rejected", steps: []step{
			launchStep(version1),
			{beforePlan: injectFault(simulator.Fault{
				Op: simulator.OpLaunch, Status: 400, Message: "The template parameters are invalid.", Times: 1,
			}), config: version2,
				plan: "update", calls: "update:400", jobs: "*running", state: oldValues,
				errors: substrings{"The template parameters are invalid.", "Job: $job0 (running)"}},
			updateStep(""),
		}},
		scenario{name: "response-lost", steps: []step{
			launchStep(version1),
			{
				beforePlan: injectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Times: 1}), config: version2, plan: "update",
				calls: "update:503", jobs: "updated *running",
			},
		}},
		scenario{name: "drain-and-relaunch", steps: []step{
			launchStep(version1),
			{beforePlan: rejectAsIncompatible, config: relaunch + version2, plan: "update", planWarnings: mayRelaunch,
				applyWarnings: substrings{"The update is incompatible", "The Coder or type"},
				calls:         "update drain launch", jobs: "drained failed *running", state: newValues, check: expectParameters("map[version:2]")},
		}},
		scenario{name: "compatible-needs-no-drain", steps: []step{
			launchStep(version1),
			{config: relaunch + version2, plan: "update", planWarnings: mayRelaunch, calls: "update", jobs: "updated *running"},
		}},
		scenario{name: "other-failure-drains-nothing", steps: []step{
			launchStep(version1),
			{beforePlan: failsToStart, config: relaunch + version2, plan: "update", planWarnings: mayRelaunch, calls: "update",
				jobs:  "*running failed",
				state: oldValues, errors: substrings{"The subnetwork does not exist.", "did not stop job $job0"}},
		}},
		scenario{name: "relaunch-fails", steps: []step{
			launchStep(version1),
			{beforePlan: combineHooks(rejectAsIncompatible, failsToStart), config: relaunch + version2, plan: "update", planWarnings: mayRelaunch,
				applyWarnings: substrings{"The update is incompatible"},
				calls:         "update drain launch", jobs: "drained failed *failed",
				errors: substrings{"The subnetwork does not exist.", formatConsoleLink("$job2")}},
			{plan: "update", planWarnings: substrings{willRelaunch}, calls: "launch", jobs: "drained failed failed *running", state: newValues},
		}},
	)
}

func TestUpdate_Timeout(t *testing.T) {
	t.Parallel()
	slow := step{beforePlan: holdStart, config: version2 + formatTimeout("update"), plan: "update", calls: "update", jobs: "*running starting",
		state: oldValues,
		errors: substrings{
			`Unable to update job "$name"`, `timeouts.update = "5s" expired`, formatConsoleLink("$job1"), "does not launch it again",
		}}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "runs-later", steps: []step{
			launchStep(version1), slow, {beforePlan: releaseJobs, jobs: "updated *running", state: newValues},
		}},
		scenario{name: "still-starting", steps: []step{
			launchStep(version1), slow,
			{
				config: version2, plan: "update", planWarnings: substrings{launchInProgress}, releaseWhen: isPollingAfter(""), jobs: "updated *running",
				state: newValues,
			},
		}},
		scenario{name: "fails-later", steps: []step{
			launchStep(version1), slow,
			{
				beforePlan: setJobState("FAILED"), config: version2, plan: "update", calls: "update", jobs: "updated failed *running", state: newValues,
			},
		}},
		scenario{name: "reverted-meanwhile", steps: []step{
			launchStep(version1), slow,
			{config: version1, plan: "update", planWarnings: substrings{launchInProgress}, releaseWhen: isPollingAfter(""), calls: "update",
				jobs: "updated updated *running", state: oldValues, check: expectParameters("map[version:1]")},
		}},
		scenario{name: "destroyed-meanwhile", steps: []step{
			launchStep(version1), slow,
			{
				config: noResource, plan: "delete", planWarnings: substrings{willDrain}, releaseWhen: isPollingAfter(""), calls: "drain",
				jobs: "updated drained",
			},
		}},
	)
}

func TestUpdate_JobChangedSincePlan(t *testing.T) {
	t.Parallel()
	updateExternally := launchExternalJob(simulator.ExternalLaunch{Update: true, Parameters: map[string]string{"version": "1"}})
	scenarioRunner{}.runScenarios(t,
		scenario{name: "updated", steps: []step{
			launchStep(version1),
			{afterPlan: updateExternally, config: version2, plan: "update", calls: "update", jobs: "updated updated *running", state: newValues},
		}},
		scenario{name: "cancelled", steps: []step{
			launchStep(version1), {afterPlan: setJobState("CANCELLED"), config: version2, plan: "update", jobs: "*cancelled", state: oldValues,
				errors: substrings{"changed after the plan was made", "Make a new plan"}},
			{plan: "update", planWarnings: substrings{willRelaunch}, calls: "launch", jobs: "cancelled *running"},
		}},
		scenario{name: "name-conflict", steps: []step{
			launchStep(version1),
			{afterPlan: combineHooks(setJobState("CANCELLED"), launchExternalJob(simulator.ExternalLaunch{})), config: version2, plan: "update",
				jobs: "*cancelled running", state: oldValues, errors: substrings{"Make a new plan"}},
			{
				plan: "update", planWarnings: substrings{willRelaunch}, jobs: "*cancelled running", state: oldValues,
				errors: nameConflictErrors("$job1"),
			},
		}},
		scenario{name: "cancelled-before-scaling", steps: []step{
			launchStep(streamingEngine + "max_workers = 5"),
			{afterPlan: setJobState("CANCELLED"), config: streamingEngine + "max_workers = 20", plan: "update", jobs: "*cancelled",
				errors: substrings{"entered state JOB_STATE_CANCELLED before it reached", "Job: $job0 (cancelled)"}},
			{plan: "update", planWarnings: substrings{willRelaunch}, calls: "launch", jobs: "cancelled *running", check: expectMaxWorkers(20)},
		}},
		scenario{name: "updated-before-scaling", steps: []step{
			launchStep(streamingEngine + "max_workers = 5"),
			{afterPlan: repeatLaunchExternally, config: streamingEngine + "max_workers = 20",
				plan: "update", calls: "scale", jobs: "*updated running", check: expectMaxWorkers(20)},
			{jobs: "updated *running"},
		}},
		scenario{name: "updated-before-destroy", steps: []step{
			launchStep(version1),
			{
				afterPlan: updateExternally, config: noResource, plan: "delete", planWarnings: substrings{willDrain}, calls: "drain",
				jobs: "updated drained",
			},
		}},
		scenario{name: "name-conflict-before-destroy", steps: []step{
			launchStep(version1),
			{
				afterPlan: combineHooks(setJobState("CANCELLED"), launchExternalJob(simulator.ExternalLaunch{})), config: noResource, plan: "delete",
				planWarnings: substrings{willDrain}, jobs: "cancelled running",
			},
		}},
	)
}
