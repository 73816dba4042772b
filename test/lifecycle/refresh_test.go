package lifecycle_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestRefresh_FollowsUpdates(t *testing.T) {
	t.Parallel()
	updateExternally := func(version string) hook {
		return launchExternalJob(simulator.ExternalLaunch{Update: true, Parameters: map[string]string{"version": version}})
	}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "same-launch", steps: []step{launchStep(version1), {beforePlan: repeatLaunchExternally, jobs: "updated *running"}}},
		scenario{name: "same-launch-twice", steps: []step{
			launchStep(version1), {beforePlan: combineHooks(repeatLaunchExternally, repeatLaunchExternally), jobs: "updated updated *running"},
		}},
		scenario{name: "no-hash", steps: []step{
			launchStep(version1),
			{
				beforePlan: updateExternally("1"), plan: "update", planWarnings: substrings{willRevert}, calls: "update",
				jobs: "updated updated *running",
			},
		}},
		scenario{name: "other-options", steps: []step{
			launchStep(version1),
			{
				beforePlan: updateExternally("3"), plan: "update", planWarnings: substrings{willRevert}, calls: "update",
				jobs: "updated updated *running", check: expectParameters("map[version:1]"),
			},
		}},
		scenario{name: "kept", steps: []step{
			launchStep(`on_external_update = "keep"; ` + version1),
			{beforePlan: updateExternally("3"), jobs: "updated *running", check: expectParameters("map[version:3]")},
		}},
		scenario{name: "never-by-name", steps: []step{
			launchStep(version1),
			{beforePlan: combineHooks(setJobState("CANCELLED"), launchExternalJob(simulator.ExternalLaunch{})), plan: "update",
				planWarnings: substrings{willRelaunch},
				jobs:         "*cancelled running", errors: append(nameConflictErrors("$job1"), "terraform state rm")},
		}},
	)
}

func TestRefresh_EndedJob(t *testing.T) {
	t.Parallel()
	relaunchStep := func(beforePlan hook, endState, reason string) step {
		return step{
			beforePlan: beforePlan, plan: "update", planWarnings: substrings{willRelaunch, reason, formatConsoleLink("$job0")}, calls: "launch",
			jobs: endState + " *running",
		}
	}
	draining := relaunchStep(startHeldDrain, "drained", "A new one starts when it has stopped")
	draining.releaseWhen = isPollingAfter("")
	notFound := injectFault(simulator.Fault{Op: simulator.OpGet, Status: 404})
	scenarioRunner{}.runScenarios(t,
		scenario{name: "failed", steps: []step{
			launchStep(minimalConfig), relaunchStep(setJobState("FAILED"), "failed", "The job failed. Dataflow reports: - Workflow failed."),
		}},
		scenario{name: "cancelled", steps: []step{
			launchStep(minimalConfig), relaunchStep(setJobState("CANCELLED"), "cancelled", "The job was cancelled."),
		}},
		scenario{name: "drained", steps: []step{
			launchStep(minimalConfig), relaunchStep(setJobState("DRAINED"), "drained", "The job was drained."),
		}},
		scenario{name: "draining", steps: []step{launchStep(minimalConfig), draining}},
		scenario{name: "purged", steps: []step{launchStep(minimalConfig), relaunchStep(purgeJob, "purged", "Dataflow no longer has the job")}},
		scenario{name: "false-404", steps: []step{
			launchStep(minimalConfig), {beforePlan: notFound, jobs: "*running", state: attributes{"state": "JOB_STATE_RUNNING"}},
		}},
		scenario{name: "failed-batch", batch: true, steps: []step{
			launchStep(minimalConfig, holdRun), relaunchStep(combineHooks(setJobState("FAILED"), holdRun), "failed", "The job failed."),
		}},
		scenario{name: "finished-batch", batch: true, steps: []step{
			finishedBatchStep(minimalConfig),
			{beforePlan: purgeJob, jobs: "*purged", state: attributes{"state": "JOB_STATE_DONE"}, check: assertNoCalls},
			{config: noResource, plan: "delete", jobs: "purged", check: assertNoCalls},
		}},
		scenario{name: "batch-purged-before-refresh", batch: true, steps: []step{
			launchStep(minimalConfig, holdRun),
			{beforePlan: combineHooks(releaseJobs, purgeJob), planWarnings: substrings{"may not be running"}, jobs: "*purged"},
			{config: noResource, plan: "delete", jobs: "purged"},
		}},
	)
}

func TestRefresh_UnconfirmedNotFoundFailsPlan(t *testing.T) {
	t.Parallel()
	scenarioRunner{}.runScenarios(t, scenario{name: "orders", steps: []step{
		launchStep(minimalConfig),
		{beforePlan: combineHooks(injectFault(simulator.Fault{Op: simulator.OpGet, Status: 404}),
			injectFault(simulator.Fault{Op: simulator.OpList, Status: 403})),
			jobs: "*running", errors: substrings{`Unable to read job "$name"`, "403", formatConsoleLink("$job0")}},
	}})
}

func TestRefresh_ResponseDiffersFromRequest(t *testing.T) {
	t.Parallel()
	const config = `$source = "gs://dataflow-templates/latest/$name"; ` +
		`additional_experiments = ["enable_stackdriver_agent_metrics"]; labels = { team = "data" }`
	put := func(s *scenarioInstance) {
		s.service.PutTemplate(s.expandVariables("gs://dataflow-templates/latest/$name"),
			simulator.Template{Flex: s.resourceKind.name == "flex", Streaming: true, Revision: s.getNewestJob().ID})
	}
	asConfigured := attributes{"effective_labels": "map[team:data]", "additional_experiments": "[enable_stackdriver_agent_metrics]"}
	scenarioRunner{}.runScenarios(t, scenario{
		name: "orders", steps: []step{launchStep(config, put).withState(asConfigured), {beforePlan: put, jobs: "*running", state: asConfigured}},
	})
}

func TestRefresh_SparseResponses(t *testing.T) {
	t.Parallel()
	scenarioRunner{provider: func(_ int, cli *acctest.CLIFixture) string {
		cli.Sim.SetSparse(true)
		return cli.Sim.Provider()
	}}.runScenarios(t,
		scenario{name: "streaming", steps: []step{
			launchStep(streamingEngine + "max_workers = 5; " + version1),
			// The responses do not show whether the update changed an option.
			{
				beforePlan: repeatLaunchExternally, plan: "update", planWarnings: substrings{willRevert}, calls: "update",
				jobs: "updated updated *running", check: expectMaxWorkers(5),
			},
		}},
		scenario{name: "batch", batch: true, steps: []step{finishedBatchStep(version1), {jobs: "*done"}}},
		scenario{name: "destroyed", onlyKind: "classic", steps: []step{
			launchStep(minimalConfig), {config: noResource, plan: "delete", planWarnings: substrings{willDrain}, calls: "drain", jobs: "drained"},
		}},
		scenario{name: "type-never-shown", onlyKind: "flex", batch: true, steps: []step{
			launchStep(minimalConfig, holdRun),
			{
				config: noResource, plan: "delete", planWarnings: substrings{"will be drained or cancelled"}, calls: "drain:400 cancel",
				jobs: "cancelled",
			},
		}},
	)
}
