package lifecycle_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// destroyStep is a step that removes the resource from the configuration.
func destroyStep(warning, calls, jobs string) step {
	return step{config: noResource, plan: "delete", planWarnings: substrings{warning, formatConsoleLink("$job0")}, calls: calls, jobs: jobs}
}

func TestStop_Modes(t *testing.T) {
	t.Parallel()
	const willCancel = `Job "$name" will be cancelled`
	releasedWhilePolling := destroyStep(willDrain, "drain", "drained")
	releasedWhilePolling.releaseWhen = isPollingAfter("")
	waitStep := destroyStep(willDrain, "drain", "drained")
	waitStep.releaseWhen = isPollingAfter("drain")
	scenarioRunner{}.runScenarios(t,
		scenario{name: "drain", steps: []step{launchStep(minimalConfig, holdDrain), waitStep}},
		scenario{name: "cancel", steps: []step{launchStep(`on_delete = "cancel"`), destroyStep(willCancel, "cancel", "cancelled")}},
		scenario{name: "drain-in-time", steps: []step{
			launchStep(`on_delete = "drain_then_cancel"`), destroyStep("drained (cancelled at the timeout)", "drain", "drained"),
		}},
		scenario{name: "batch", batch: true, steps: []step{
			launchStep(`on_delete = "drain"`, holdRun), destroyStep(willCancel, "cancel", "cancelled"),
		}},
		scenario{name: "skip-wait", steps: []step{
			launchStep("skip_wait_on_job_termination = true", holdDrain), destroyStep(willDrain, "drain", "draining"),
		}},
		scenario{name: "abandon", steps: []step{
			launchStep(`deletion_policy = "ABANDON"`), destroyStep(`Job "$name" will be left running`, "", "running"),
		}},
		scenario{name: "already-stopped", steps: []step{
			launchStep(minimalConfig), {beforePlan: setJobState("CANCELLED"), config: noResource, plan: "delete", jobs: "cancelled"},
		}},
		scenario{name: "purged", steps: []step{
			launchStep(minimalConfig), {beforePlan: purgeJob, config: noResource, plan: "delete", jobs: "purged"},
		}},
		scenario{name: "not-ready", onlyKind: "classic", steps: []step{
			{beforePlan: holdStart, config: `wait_until = "submitted"`, plan: "create", calls: "launch", jobs: "*starting"},
			releasedWhilePolling,
		}},
		scenario{name: "queued", onlyKind: "flex", batch: true, steps: []step{
			{beforePlan: holdStart, config: `flexrs_goal = "COST_OPTIMIZED"`, plan: "create", calls: "launch", jobs: "*starting"},
			destroyStep(willCancel, "cancel", "cancelled"),
		}},
		scenario{name: "throttled", steps: []step{
			launchStep(minimalConfig),
			destroyStep(willDrain, "drain:429 drain", "drained").withBeforePlan(injectFault(simulator.Fault{
				Op: simulator.OpStop, Status: 429, Times: 2,
			})),
		}},
		scenario{name: "forbidden", steps: []step{
			launchStep(minimalConfig),
			{beforePlan: injectFault(simulator.Fault{
				Op: simulator.OpStop, Status: 403, Message: "Permission 'dataflow.jobs.cancel' denied.", Times: 1,
			}),
				config: noResource, plan: "delete", planWarnings: substrings{willDrain}, calls: "drain:403", jobs: "*running",
				errors: substrings{
					`Unable to stop job "$name"`, "'dataflow.jobs.cancel' denied", "Job: $job0 (running)", "roles/dataflow.admin", "stays in state",
				}},
		}},
	)
}

func TestStop_EndlessDrain(t *testing.T) {
	t.Parallel()
	drainTimedOut := destroyStep(willDrain, "drain", "*draining")
	drainTimedOut.state = attributes{"state": "JOB_STATE_DRAINING"}
	drainTimedOut.errors = substrings{
		`Unable to stop job "$name"`, "still draining", `timeouts.delete = "5s" expired`, "timeouts.delete", "drain_then_cancel",
		"gcloud dataflow jobs cancel $job0 --project=example-project --region=us-central1", "stays in state",
	}
	cancelled := destroyStep("cancelled at the timeout", "drain cancel", "cancelled")
	cancelled.applyWarnings = substrings{`Job "$name" did not drain in time`, "drops the data"}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "fails", steps: []step{
			launchStep(minimalConfig+formatTimeout("delete"), holdDrain), drainTimedOut, {beforePlan: releaseJobs, plan: "delete", jobs: "drained"},
		}},
		scenario{name: "drain-then-cancel", steps: []step{
			launchStep(`on_delete = "drain_then_cancel"`+formatTimeout("delete"), holdDrain), cancelled,
		}},
		scenario{name: "cancelled-externally", steps: []step{
			launchStep(minimalConfig+formatTimeout("delete"), holdDrain), drainTimedOut,
			{beforePlan: setJobState("CANCELLED"), plan: "delete", jobs: "cancelled"},
		}},
	)
}

func TestStop_Prevented(t *testing.T) {
	t.Parallel()
	const prevent = `deletion_policy = "PREVENT"; `
	protected := substrings{`Job "$name" is protected`, `first apply deletion_policy = "DELETE"`}
	scenarioRunner{}.runScenarios(t,
		scenario{name: "destroy", steps: []step{
			launchStep(prevent), {config: noResource, jobs: "*running", errors: protected},
			stateOnlyStep(`deletion_policy = "DELETE"`), destroyStep(willDrain, "drain", "drained"),
		}},
		scenario{name: "forced", steps: []step{
			launchStep(prevent), {forceReplace: true, jobs: "*running", errors: protected},
			{beforePlan: setJobState("CANCELLED"), config: noResource, plan: "delete", jobs: "cancelled"},
		}},
		scenario{name: "replace", steps: []step{
			launchStep(prevent), {config: prevent + streamingEngine, jobs: "*running", errors: protected}, updateStep(prevent + version2),
		}},
	)
}
