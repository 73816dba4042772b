//go:build unix

package lifecycle_test

import (
	"syscall"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// delayLaunchResponse delays the next launch response by an hour. The job is created first if takesEffect is
// true.
func delayLaunchResponse(takesEffect bool) hook {
	return injectFault(simulator.Fault{Op: simulator.OpLaunch, After: takesEffect, Delay: time.Hour, Times: 1})
}

func TestInterrupt_Launch(t *testing.T) {
	t.Parallel()
	incompleteWarnings := substrings{`Job "$name" is not yet as configured`, "interrupted", "The next apply continues with it"}
	waiting := step{beforePlan: holdStart, config: minimalConfig, plan: "create", signalWhen: isPollingAfter("launch"), calls: "launch",
		jobs:          "*starting",
		applyWarnings: append(substrings{formatConsoleLink("$job0")}, incompleteWarnings...), nextPlanHasChanges: true}
	waitStep := step{
		plan: "update", planWarnings: substrings{`Job "$name" will be waited for`}, releaseWhen: isPollingAfter(""), jobs: "*running",
	}
	scenarioRunner{signal: acctest.NewGroupSignal(syscall.SIGINT)}.runScenarios(t,
		scenario{name: "while-waiting", steps: []step{waiting, waitStep}},
		scenario{name: "runs-meanwhile", steps: []step{waiting, {beforePlan: releaseJobs, plan: "update", jobs: "*running"}}},
		scenario{name: "batch", batch: true, steps: []step{
			{
				beforePlan: holdRun, config: `wait_until = "done"`, plan: "create", signalWhen: isPollingAfter("launch"), calls: "launch",
				jobs: "*running", applyWarnings: incompleteWarnings, nextPlanHasChanges: true,
			},
			{beforePlan: releaseJobs, plan: "update", jobs: "*done"},
		}},
		scenario{name: "before-response", steps: []step{
			{
				beforePlan: combineHooks(holdStart, delayLaunchResponse(true)), config: minimalConfig, plan: "create", signalWhen: hasCalls("launch:0"),
				calls: "launch:0", jobs: "*starting", applyWarnings: incompleteWarnings, nextPlanHasChanges: true,
			},
			waitStep,
		}},
		scenario{name: "request-never-arrives", steps: []step{
			{beforePlan: delayLaunchResponse(false), config: minimalConfig, plan: "create", signalWhen: hasCalls("launch:0"), calls: "launch:0",
				nextPlanHasChanges: true,
				applyWarnings:      substrings{"not known whether the launch took effect", "searches for the job before it launches another"}},
			{plan: "update", planWarnings: substrings{launchInProgress}, calls: "launch", jobs: "*running"},
		}},
		scenario{name: "job-cannot-be-listed", steps: []step{
			{beforePlan: combineHooks(delayLaunchResponse(true), injectFault(simulator.Fault{Op: simulator.OpList, Skip: 1, Times: 1, Status: 403})),
				config: minimalConfig, plan: "create",
				signalWhen: hasCalls("launch:0"), calls: "launch:0", jobs: "running",
				applyWarnings: substrings{"not known whether the launch took effect"}, nextPlanHasChanges: true},
			{plan: "update", jobs: "*running"},
		}},
	)
}

func TestInterrupt_UpdateAndDrain(t *testing.T) {
	t.Parallel()
	interruptedUpdate := func(beforePlan hook, calls string, when condition) step {
		return step{beforePlan: beforePlan, config: version2, plan: "update", signalWhen: when, calls: calls, jobs: "*running starting",
			state:  oldValues,
			errors: substrings{`Unable to update job "$name"`, "interrupted", formatConsoleLink("$job1"), "The next run continues with it"}}
	}
	updating := interruptedUpdate(holdStart, "update", isPollingAfter("update"))
	resumed := step{
		plan: "update", planWarnings: substrings{launchInProgress}, releaseWhen: isPollingAfter(""), jobs: "updated *running", state: newValues,
	}
	interruptedDrain := func(s step) step {
		s.signalWhen, s.calls, s.jobs = isPollingAfter("drain"), "drain", "*draining"
		s.errors = substrings{`Unable to stop job "$name"`, "still draining", "interrupted", "stays in state"}
		return s
	}
	scenarioRunner{signal: acctest.NewGroupSignal(syscall.SIGINT)}.runScenarios(t,
		scenario{name: "update", steps: []step{launchStep(version1), updating, resumed}},
		scenario{name: "update-runs-meanwhile", steps: []step{
			launchStep(version1), updating, {beforePlan: releaseJobs, jobs: "updated *running", state: newValues},
		}},
		scenario{name: "update-before-response", steps: []step{
			launchStep(version1), interruptedUpdate(combineHooks(holdStart, delayLaunchResponse(true)), "update:0", hasCalls("update:0")), resumed,
		}},
		scenario{name: "drain", steps: []step{
			launchStep(`on_delete = "drain_then_cancel"`, holdDrain), interruptedDrain(destroyStep(willDrain, "", "")),
			{plan: "delete", planWarnings: substrings{willDrain}, releaseWhen: isPollingAfter(""), jobs: "drained"},
		}},
		scenario{name: "replacement", steps: []step{
			launchStep(minimalConfig, holdDrain), interruptedDrain(replaceStep("enable_streaming_engine", streamingEngine)),
			{plan: "replace", planWarnings: substrings{willDrain}, releaseWhen: isPollingAfter(""), calls: "launch", jobs: "drained *running"},
		}},
	)
}

func TestKill_NextApplyContinuesWithJob(t *testing.T) {
	t.Parallel()
	scenarioRunner{signal: acctest.NewGroupSignal(syscall.SIGKILL)}.runScenarios(t, scenario{name: "orders", steps: []step{
		{
			beforePlan: holdStart, config: minimalConfig, plan: "create", signalWhen: isPollingAfter("launch"), calls: "launch", jobs: "starting",
			nextPlanHasChanges: true,
		},
		{beforePlan: releaseJobs, plan: "create", jobs: "*running", applyWarnings: substrings{"continues from an earlier apply", "$job0"}},
	}})
}
