package lifecycle_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// scenario is a sequence of steps on one resource. It runs once for each resourceKind.
type scenario struct {
	name  string
	batch bool
	// onlyKind restricts the scenario to the resourceKind with this name.
	onlyKind string
	steps    []step
}

// step is one plan, its apply, and the expected results. In its strings, $name expands to the job name,
// $source to the template path attribute, and $job0, $job1 and so on to the job IDs, oldest first.
type step struct {
	// beforePlan runs before the plan, and afterPlan between the plan and the apply.
	beforePlan, afterPlan hook
	// config is the resource body, with "; " between lines. If it is empty, the previous step's applies.
	config string
	// input is the value of $input. It is unknown at plan time whenever it changes.
	input string
	// untaint runs `terraform untaint` before the plan.
	untaint bool
	// forceReplace plans with -replace.
	forceReplace bool
	// During the apply, held jobs are released once releaseWhen is true, and the CLI is signalled once signalWhen
	// is true.
	releaseWhen, signalWhen condition

	// plan is the expected action, or "" for no change.
	plan string
	// planWarnings, applyWarnings and errors are expected in the diagnostics of that kind. If a field is empty, no
	// such diagnostic may occur.
	planWarnings, applyWarnings, errors substrings
	// calls are the expected write calls, each failed one with its HTTP status.
	calls string
	// jobs are the expected job states, oldest first. "*" marks the job whose ID is in state.
	jobs string
	// state is a subset of the expected attributes in state, formatted by fmt.Sprint.
	state   attributes
	tainted bool
	// nextPlanHasChanges disables the empty-plan assertion that follows a successful apply.
	nextPlanHasChanges bool
	check              func(*testing.T, *scenarioInstance)
}

type (
	hook       func(*scenarioInstance)
	condition  func(*scenarioInstance) bool
	substrings []string
	attributes map[string]string
)

// Special values of step.config: only the name and the template path, and no resource block.
const (
	minimalConfig = "# minimal"
	noResource    = "# removed"
)

// scenarioInstance is one scenario for one resourceKind.
type scenarioInstance struct {
	scenario
	resourceKind resourceKind
	t            *testing.T
	service      *acctest.Service
	// config and input are the latest non-empty values from the steps.
	config, input string
	// firstCallIndex is the index of the current step's first call in service.Calls.
	firstCallIndex int
}

func (s *scenarioInstance) jobName() string {
	return s.resourceKind.name + "-" + strings.ToLower(s.name)
}
func (s *scenarioInstance) address() string { return s.resourceKind.resource + "." + s.jobName() }

// ownsJobName reports whether name is jobName, with or without the suffix "-2" that rename scenarios add.
func (s *scenarioInstance) ownsJobName(name string) bool {
	return strings.TrimSuffix(name, "-2") == s.jobName()
}

func (s *scenarioInstance) listJobs() []simulator.Job {
	return slices.DeleteFunc(s.service.Jobs(), func(job simulator.Job) bool { return !s.ownsJobName(job.Name) })
}

func (s *scenarioInstance) getNewestJob() simulator.Job {
	if jobs := s.listJobs(); len(jobs) > 0 {
		return jobs[len(jobs)-1]
	}
	return simulator.Job{}
}

// listCalls returns the current step's calls for this instance's jobs.
func (s *scenarioInstance) listCalls() []simulator.Call {
	return slices.DeleteFunc(s.service.Calls()[s.firstCallIndex:], func(call simulator.Call) bool { return !s.ownsJobName(call.JobName) })
}

func (s *scenarioInstance) templatePath() string {
	if s.batch {
		return s.resourceKind.batch
	}
	return s.resourceKind.streaming
}

func (s *scenarioInstance) expandVariables(text string) string {
	values := map[string]string{
		"name": s.jobName(), "source": s.resourceKind.sourceAttribute, "resource": s.resourceKind.resource,
		"input": "terraform_data." + s.jobName() + ".output",
	}
	for i, job := range s.listJobs() {
		values[fmt.Sprint("job", i)] = job.ID
	}
	return os.Expand(text, func(name string) string { return cmp.Or(values[name], "$"+name) })
}

var nameAttributePattern = regexp.MustCompile(`(^|; )name =`)

func (s *scenarioInstance) renderConfig() string {
	var blocks string
	if s.input != "" {
		blocks = acctest.FormatBlock("resource", "terraform_data", s.jobName(), "input = "+s.input)
	}
	if s.config == noResource {
		return blocks
	}
	lines := strings.Split(s.config, "; ")
	if !nameAttributePattern.MatchString(s.config) {
		lines = append(lines, `name = "$name"`)
	}
	if !strings.Contains(s.config, "$source") {
		lines = append(lines, fmt.Sprintf("$source = %q", s.templatePath()))
	}
	return blocks + s.expandVariables(acctest.FormatBlock("resource", "$resource", "$name", lines...))
}

// formatWriteCalls returns the write calls in the format of step.calls. Consecutive identical failures appear
// once.
func (s *scenarioInstance) formatWriteCalls() string {
	var tokens []string
	for _, call := range s.listCalls() {
		token, body := string(call.Op), string(call.Body)
		switch {
		case call.Op == simulator.OpLaunch && strings.Contains(body, `"update":true`):
			token = "update"
		case call.Op == simulator.OpStop && strings.Contains(body, "JOB_STATE_DRAINED"):
			token = "drain"
		case call.Op == simulator.OpStop:
			token = "cancel"
		case call.Op != simulator.OpLaunch && call.Op != simulator.OpScale:
			continue
		}
		if call.Status != 200 {
			if token += fmt.Sprint(":", call.Status); len(tokens) > 0 && tokens[len(tokens)-1] == token {
				continue
			}
		}
		tokens = append(tokens, token)
	}
	return strings.Join(tokens, " ")
}

func formatJobState(job simulator.Job) string {
	if job.Purged {
		return "purged"
	}
	return acctest.SummarizeState(job)
}
