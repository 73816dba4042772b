package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// scenarioRunner runs scenarios concurrently in one workspace: each CLI run executes one step of every
// scenario. A plan error aborts the run for all of them, so scenarios that expect one need a separate runner.
type scenarioRunner struct {
	simulator simulator.Config
	// provider returns the provider block for stepIndex. It may modify cli.Env.
	provider func(stepIndex int, cli *acctest.CLIFixture) string
	// signal is sent to the CLI once every step's signalWhen is true.
	signal *acctest.Signal
	// afterStep receives the combined output of the step's CLI runs.
	afterStep func(t *testing.T, cli *acctest.CLIFixture, output string)
}

func (runner scenarioRunner) runScenarios(t *testing.T, scenarios ...scenario) {
	t.Helper()
	cli := acctest.NewCLIFixture(t, runner.simulator)
	var instances []*scenarioInstance
	for _, scenario := range scenarios {
		for _, resourceKind := range resourceKinds {
			if scenario.onlyKind == "" || scenario.onlyKind == resourceKind.name {
				instances = append(instances, &scenarioInstance{scenario: scenario, resourceKind: resourceKind, t: t, service: cli.Sim})
			}
		}
	}
	for stepIndex := 0; len(instances) > 0; stepIndex++ {
		if runner.provider != nil {
			cli.WriteProviders(t, runner.provider(stepIndex, cli))
		}
		config := ""
		for _, s := range instances {
			config += s.prepareStep(s.steps[stepIndex])
		}
		cli.Write(t, config)
		runner.runStep(t, cli, instances, stepIndex)

		var completedAddresses []string
		state := cli.ReadState(t)
		instances = slices.DeleteFunc(instances, func(s *scenarioInstance) bool {
			_, inState := state[s.address()]
			isLastStep := len(s.steps) == stepIndex+1
			if isLastStep && inState {
				completedAddresses = append(completedAddresses, s.address())
			}
			return isLastStep
		})
		if len(completedAddresses) > 0 && len(instances) > 0 {
			cli.Run(t, append([]string{"state", "rm"}, completedAddresses...)...)
		}
	}
}

// prepareStep runs next.beforePlan and returns the step's configuration.
func (s *scenarioInstance) prepareStep(next step) string {
	if next.beforePlan != nil {
		next.beforePlan(s)
	}
	if next.config != "" {
		s.config = next.config
	}
	if next.input != "" {
		s.input = next.input
	}
	s.firstCallIndex = len(s.service.Calls())
	return s.renderConfig()
}

func (runner scenarioRunner) runStep(t *testing.T, cli *acctest.CLIFixture, instances []*scenarioInstance, stepIndex int) {
	t.Helper()
	flags := []string{"-out=" + planFileName}
	for _, s := range instances {
		if s.steps[stepIndex].untaint {
			cli.Run(t, "untaint", s.address())
		}
		if s.steps[stepIndex].forceReplace {
			flags = append(flags, "-replace="+s.address())
		}
	}
	plan, apply, next := cli.RunJSON(t, nil, "plan", flags...), acctest.Result{}, acctest.Result{}
	if !plan.Failed {
		for _, s := range instances {
			if runHook := s.steps[stepIndex].afterPlan; runHook != nil {
				runHook(s)
			}
		}
		apply = cli.RunJSON(t, runner.newWatcher(instances, stepIndex), "apply", planFileName)
	}
	expectsEmptyPlan := func(s *scenarioInstance) bool {
		return len(s.steps[stepIndex].errors) == 0 && !s.steps[stepIndex].nextPlanHasChanges
	}
	if slices.ContainsFunc(instances, expectsEmptyPlan) {
		if next = cli.RunJSON(t, nil, "plan"); next.Failed {
			t.Errorf("the plan after step %d failed:\n%s", stepIndex+1, next.Output)
		}
	}
	state := cli.ReadState(t)
	for _, s := range instances {
		t.Run(fmt.Sprintf("%s/%s/%d", s.name, s.resourceKind.name, stepIndex+1), func(t *testing.T) {
			s.assertStepResult(t, s.steps[stepIndex], plan, apply, state[s.address()])
			if expectsEmptyPlan(s) {
				acctest.AssertEqual(t, "the next plan", next.Actions[s.address()], "")
			}
		})
	}
	if runner.afterStep != nil {
		runner.afterStep(t, cli, plan.Output+apply.Output+next.Output)
	}
}

// newWatcher returns a Watcher that releases each instance's jobs once its releaseWhen is true, and sends
// runner.signal once every signalWhen is true.
func (runner scenarioRunner) newWatcher(instances []*scenarioInstance, stepIndex int) *acctest.Watcher {
	awaitingRelease := slices.DeleteFunc(slices.Clone(instances), func(s *scenarioInstance) bool {
		return s.steps[stepIndex].releaseWhen == nil
	})
	awaitingSignal := slices.DeleteFunc(slices.Clone(instances), func(s *scenarioInstance) bool {
		return s.steps[stepIndex].signalWhen == nil
	})
	w := &acctest.Watcher{ListPending: func() (names []string) {
		awaitingRelease = slices.DeleteFunc(awaitingRelease, func(s *scenarioInstance) bool {
			ready := s.steps[stepIndex].releaseWhen(s)
			if ready {
				releaseJobs(s)
			}
			return ready
		})
		awaitingSignal = slices.DeleteFunc(awaitingSignal, func(s *scenarioInstance) bool { return s.steps[stepIndex].signalWhen(s) })
		for _, s := range slices.Concat(awaitingRelease, awaitingSignal) {
			names = append(names, fmt.Sprintf("%s (calls: %s)", s.jobName(), s.formatWriteCalls()))
		}
		return names
	}}
	if len(awaitingSignal) > 0 {
		w.Signal = runner.signal
	}
	return w
}

func (s *scenarioInstance) assertStepResult(t *testing.T, expected step, plan, apply acctest.Result, stateInstance acctest.StateInstance) {
	planWarnings := s.listDiagnostics(plan, "warning")
	s.assertDiagnostics(t, "plan's warnings", planWarnings, expected.planWarnings)
	s.assertDiagnostics(t, "apply's warnings", slices.DeleteFunc(s.listDiagnostics(apply, "warning"), func(text string) bool {
		// The apply plans again, and Terraform then also plans the destroy of an object that create_before_destroy has
		// deposed.
		return slices.Contains(planWarnings, text) || expected.plan == "replace" && strings.Contains(text, "Destroying the resource")
	}), expected.applyWarnings)
	s.assertDiagnostics(t, "errors", slices.Concat(s.listDiagnostics(plan, "error"), s.listDiagnostics(apply, "error")), expected.errors)
	if plan.Failed && len(expected.errors) == 0 {
		t.Fatalf("the plan failed:\n%s", plan.FormatErrors())
	}
	if !plan.Failed {
		acctest.AssertEqual(t, "planned action", plan.Actions[s.address()], expected.plan)
	} else if expected.plan != "" {
		t.Errorf("the plan failed, expected action %s", expected.plan)
	}
	acctest.AssertEqual(t, "calls", s.formatWriteCalls(), expected.calls)
	acctest.AssertEqual(t, "jobs", acctest.FormatJobs(s.listJobs(), stateInstance.Attributes["job_id"], formatJobState), expected.jobs)
	acctest.AssertEqual(t, "tainted", stateInstance.Status == "tainted", expected.tainted)
	acctest.AssertEqual(t, "id", stateInstance.Attributes["id"], stateInstance.Attributes["job_id"])
	for name, value := range expected.state {
		acctest.AssertEqual(t, name+" in state", fmt.Sprint(stateInstance.Attributes[name]), s.expandVariables(value))
	}
	if expected.check != nil {
		expected.check(t, s)
	}
}

// listDiagnostics matches by address or by job name, because a diagnostic for a removed resource has no
// address.
func (s *scenarioInstance) listDiagnostics(r acctest.Result, severity string) (texts []string) {
	for _, d := range r.Diagnostics {
		_, quoted, _ := strings.Cut(d.Summary, `"`)
		name, _, _ := strings.Cut(quoted, `"`)
		if d.Severity == severity && (s.ownsJobName(name) || d.Address == s.address() && !d.IsInterruptNotice()) {
			texts = append(texts, d.Summary+"\n"+d.Detail)
		}
	}
	return texts
}

func (s *scenarioInstance) assertDiagnostics(t *testing.T, description string, texts []string, expected substrings) {
	t.Helper()
	text := strings.Join(texts, "\n\n")
	if len(expected) == 0 && text != "" {
		t.Errorf("expected no %s:\n%s", description, text)
	} else if text != "" {
		t.Logf("the %s:\n%s", description, text)
	}
	for _, substring := range expected {
		if substring = s.expandVariables(substring); !strings.Contains(acctest.CollapseWhitespace(text), substring) {
			t.Errorf("the %s do not contain %q", description, substring)
		}
	}
}
