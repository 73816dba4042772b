package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// launchStep is a first step that launches a job and expects it to run.
func launchStep(config string, beforePlan ...hook) step {
	return step{beforePlan: combineHooks(beforePlan...), config: config, plan: "create", calls: "launch", jobs: "*running"}
}

// finishedBatchStep is a first step that launches a batch job and waits until it is done.
func finishedBatchStep(config string) step {
	return step{
		config: `wait_until = "done"; ` + config, plan: "create", calls: "launch", jobs: "*done", state: attributes{"state": "JOB_STATE_DONE"},
	}
}

// updateStep is a second step that updates the job by name.
func updateStep(config string) step {
	return step{config: config, plan: "update", calls: "update", jobs: "updated *running"}
}

// stateOnlyStep is a second step that changes only state.
func stateOnlyStep(config string) step { return step{config: config, plan: "update", jobs: "*running"} }

func (s step) withCheck(check func(*testing.T, *scenarioInstance)) step {
	s.check = check
	return s
}

func (s step) withBeforePlan(beforePlan ...hook) step {
	s.beforePlan = combineHooks(beforePlan...)
	return s
}

func (s step) withState(state attributes) step {
	s.state = state
	return s
}

const (
	streamingEngine = "enable_streaming_engine = true; "
	version1        = `parameters = { version = "1" }`
	version2        = `parameters = { version = "2" }`
	// shortTimeout is expected to expire, but is long enough for the first calls on a loaded machine.
	shortTimeout = "5s"

	willDrain        = `Job "$name" will be drained`
	willRevert       = `Job "$name" will be updated to its configuration`
	willRelaunch     = `Job "$name" will be launched again`
	launchInProgress = `Job "$name" has a launch in progress`
)

func formatTimeout(operation string) string {
	return fmt.Sprintf("; timeouts { %s = %q }", operation, shortTimeout)
}

// formatConsoleLink returns the console link that a diagnostic contains for the job with this id.
func formatConsoleLink(id string) string {
	return "Console: https://console.cloud.google.com/dataflow/jobs/us-central1/" + id + "?project=example-project"
}

func combineHooks(hooks ...hook) hook {
	return func(s *scenarioInstance) {
		for _, runHook := range hooks {
			runHook(s)
		}
	}
}

func injectFault(fault simulator.Fault) hook {
	return func(s *scenarioInstance) {
		scoped := fault
		scoped.JobName = s.jobName()
		s.service.InjectFault(scoped)
	}
}

// scriptNextJob applies script to the next job that is launched with the instance's name.
func scriptNextJob(script simulator.Script) hook {
	return func(s *scenarioInstance) {
		scoped := script
		scoped.JobName, scoped.Times = s.jobName(), 1
		s.service.AddScript(scoped)
	}
}

var (
	holdStart            = scriptNextJob(simulator.Script{HoldStart: true})
	holdRun              = scriptNextJob(simulator.Script{HoldRun: true})
	holdDrain            = scriptNextJob(simulator.Script{HoldDrain: true})
	rejectAsIncompatible = scriptNextJob(simulator.Script{Incompatible: true})
)

func releaseJobs(s *scenarioInstance) {
	for _, job := range s.listJobs() {
		s.service.ReleaseJob(job.ID)
	}
	s.service.RunPendingEvents()
}

func purgeJob(s *scenarioInstance) { s.service.PurgeJob(s.getNewestJob().ID) }

func setJobState(state string) hook {
	return func(s *scenarioInstance) { s.service.SetState(s.getNewestJob().ID, state) }
}

func scaleJobExternally(maxWorkers int64) hook {
	return func(s *scenarioInstance) { s.service.ScaleJob(s.getNewestJob().ID, maxWorkers) }
}

// launchExternalJob launches a job with the instance's name, without Terraform.
func launchExternalJob(launch simulator.ExternalLaunch) hook {
	return func(s *scenarioInstance) {
		scoped := launch
		scoped.Name = s.jobName()
		s.service.StartExternalJob(s.t, scoped)
	}
}

// repeatLaunchExternally updates the newest job with its own launch, as the service does for maintenance.
func repeatLaunchExternally(s *scenarioInstance) {
	if _, err := s.service.UpdateJobExternally(s.getNewestJob().ID, func(*simulator.ExternalLaunch) {}); err != nil {
		s.t.Fatalf("%s: %v", s.jobName(), err)
	}
	s.service.RunPendingEvents()
}

// hasCalls is true once formatWriteCalls equals calls.
func hasCalls(calls string) condition {
	return func(s *scenarioInstance) bool { return s.formatWriteCalls() == calls }
}

// isPollingAfter is true once formatWriteCalls equals calls and the last pollCount calls are reads.
func isPollingAfter(calls string) condition {
	const pollCount = 6
	return func(s *scenarioInstance) bool {
		latest := s.listCalls()
		return s.formatWriteCalls() == calls && len(latest) >= pollCount &&
			!slices.ContainsFunc(latest[len(latest)-pollCount:], func(call simulator.Call) bool {
				return call.Op != simulator.OpGet && call.Op != simulator.OpList
			})
	}
}

func expectParameters(expected string) func(*testing.T, *scenarioInstance) {
	return func(t *testing.T, s *scenarioInstance) {
		acctest.AssertEqual(t, "parameters", fmt.Sprint(s.getNewestJob().Parameters), expected)
	}
}

func expectLabel(key, expected string) func(*testing.T, *scenarioInstance) {
	return func(t *testing.T, s *scenarioInstance) {
		acctest.AssertEqual(t, "label "+key, s.getNewestJob().Labels[key], expected)
	}
}

func expectMaxWorkers(expected int64) func(*testing.T, *scenarioInstance) {
	return func(t *testing.T, s *scenarioInstance) {
		acctest.AssertEqual(t, "max workers", s.getNewestJob().MaxWorkers, expected)
	}
}

func expectTuning(minWorkers int64, hint float64) func(*testing.T, *scenarioInstance) {
	return func(t *testing.T, s *scenarioInstance) {
		acctest.AssertEqual(t, "min workers", s.getNewestJob().MinWorkers, minWorkers)
		acctest.AssertEqual(t, "utilization hint", s.getNewestJob().UtilizationHint, hint)
	}
}

func expectNotInRequest(text string) func(*testing.T, *scenarioInstance) {
	return func(t *testing.T, s *scenarioInstance) {
		if request := string(s.getNewestJob().Request); strings.Contains(request, text) {
			t.Errorf("the launch has %q: %s", text, request)
		}
	}
}

func assertNoCalls(t *testing.T, s *scenarioInstance) {
	acctest.AssertEqual(t, "number of calls", len(s.listCalls()), 0)
}
