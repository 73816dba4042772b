package promise_test

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

type (
	config = protocol.Config
	object = map[string]any
)

// templateKind holds the values that differ between the template resources.
type templateKind struct {
	name, resourceType, streaming, batch string
	isFlex                               bool
}

var (
	classic       = templateKind{"classic", "beam_dataflow_job", acctest.ClassicStreaming, acctest.ClassicBatch, false}
	flex          = templateKind{"flex", "beam_flex_template_job", acctest.FlexStreaming, acctest.FlexBatch, true}
	templateKinds = []templateKind{classic, flex}
)

const tempLocation = "gs://example-bucket/temp"

var (
	version1     = config{"parameters": object{"version": "1"}}
	version2     = config{"parameters": object{"version": "2"}}
	waitForDone  = config{"wait_until": "done"}
	noWait       = config{"wait_until": "submitted"}
	prevent      = config{"deletion_policy": "PREVENT"}
	abandon      = config{"deletion_policy": "ABANDON"}
	engine       = config{"enable_streaming_engine": true}
	sharedBucket = config{"temp_location": tempLocation}
)

// fixture is one resource named orders, and a simulator in simulated time. Each plan and each apply starts a new provider.
type fixture struct {
	*testing.T
	kind      templateKind
	sim       *acctest.Service
	transport http.RoundTripper
	state     *protocol.Instance
	// forceReplace makes the next plan as -replace does.
	forceReplace bool
	// errors and warnings are the diagnostics of the latest plan and its apply.
	errors, warnings string
}

// runKinds runs test for each template resource.
func runKinds(t *testing.T, name string, switches simulator.Config, test func(*fixture)) {
	t.Helper()
	for _, kind := range templateKinds {
		runKind(t, kind, name, switches, test)
	}
}

func runKind(t *testing.T, kind templateKind, name string, switches simulator.Config, test func(*fixture)) {
	t.Helper()
	t.Run(strings.TrimSuffix(kind.name+"/"+name, "/"), func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			switches.StateDuration, switches.BatchRun = 2*time.Second, 10*time.Second
			sim := simulator.New(switches)
			sim.PutTemplate(kind.streaming, simulator.Template{Flex: kind.isFlex, Streaming: true, NoMetadata: true})
			sim.PutTemplate(kind.batch, simulator.Template{Flex: kind.isFlex, NoMetadata: true})
			test(&fixture{T: t, kind: kind, sim: &acctest.Service{Simulator: sim}, transport: sim.Transport()})
		})
	})
}

func (f *fixture) buildConfig(templatePath string, overrides ...config) config {
	return mergeConfigs(config{"name": "orders", acctest.TemplateAttribute[f.kind.resourceType]: templatePath}, overrides...)
}

// mergeConfigs copies overrides into merged. A nil value removes the attribute.
func mergeConfigs(merged config, overrides ...config) config {
	for _, override := range overrides {
		maps.Copy(merged, override)
	}
	maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
	return merged
}

func (f *fixture) buildStreaming(overrides ...config) config {
	return f.buildConfig(f.kind.streaming, overrides...)
}

func (f *fixture) buildBatch(overrides ...config) config {
	return f.buildConfig(f.kind.batch, overrides...)
}

func (f *fixture) newDriver() *protocol.Driver {
	return protocol.NewDriver(f.T, f.transport, f.kind.resourceType, nil)
}

// plan returns nil after an error. A nil desired plans a destroy.
func (f *fixture) plan(desired config) (plan *protocol.Plan) {
	driver := f.newDriver()
	if driver.ForceReplace, f.forceReplace = f.forceReplace, false; desired == nil || driver.Validate(desired) {
		plan = driver.Plan(f.state, desired)
	}
	f.errors, f.warnings = strings.Join(driver.Errors, "\n"), strings.Join(driver.Warnings, "\n")
	return plan
}

// requirePlan ends the test unless the plan has the expected action and warnings.
func (f *fixture) requirePlan(desired config, expected protocol.Action, warnings ...string) *protocol.Plan {
	f.Helper()
	plan := f.plan(desired)
	if plan == nil {
		f.Fatalf("the plan failed: %s", f.errors)
	}
	if plan.Action != expected {
		f.Fatalf("the planned action is %s, expected %s. Warnings: %s", plan.Action, expected, f.warnings)
	}
	acctest.AssertContains(f, f.warnings, warnings...)
	return plan
}

func (f *fixture) expectPlanError(desired config, substrings ...string) {
	f.Helper()
	if plan := f.plan(desired); plan != nil {
		f.Fatalf("the plan succeeded with action %s. Warnings: %s", plan.Action, f.warnings)
	}
	acctest.AssertContains(f, f.errors, substrings...)
}

func (f *fixture) applyPlan(ctx context.Context, plan *protocol.Plan) {
	f.Helper()
	if plan == nil {
		f.Fatalf("the plan failed: %s", f.errors)
	}
	driver := f.newDriver() //nolint:contextcheck // ctx simulates SIGINT for the apply only
	f.state, _ = driver.Apply(ctx, plan)
	f.errors, f.warnings = strings.Join(driver.Errors, "\n"), f.warnings+"\n"+strings.Join(driver.Warnings, "\n")
}

// apply ends the test unless the apply succeeds and the next plan is empty.
func (f *fixture) apply(desired config) {
	f.Helper()
	if f.applyPlan(f.Context(), f.plan(desired)); f.errors != "" {
		f.Fatalf("the apply failed: %s", f.errors)
	}
	warnings := f.warnings
	f.requirePlan(desired, protocol.ActionNoOp)
	f.warnings = warnings
}

func (f *fixture) expectApplyError(plan *protocol.Plan, substrings ...string) {
	f.Helper()
	if f.applyPlan(f.Context(), plan); f.errors == "" {
		f.Fatalf("the apply succeeded. Warnings: %s", f.warnings)
	}
	acctest.AssertContains(f, f.errors, substrings...)
}

// expectJobs ends the test unless the jobs are in these states, oldest first. "*" marks the job in state.
func (f *fixture) expectJobs(expected string) {
	f.Helper()
	if actual := formatJobs(f.sim.Jobs(), f.state.GetString("job_id")); actual != expected {
		f.Fatalf("the jobs are %q, expected %q\n%s\n%s", actual, expected, f.errors, f.warnings)
	}
}

func formatJobs(jobs []simulator.Job, stateJobID any) string {
	var states []string
	for _, job := range jobs {
		state := strings.ToLower(acctest.FormatState(job))
		if state == "queued" || state == "pending" {
			state = "starting"
		}
		if job.ID == stateJobID {
			state = "*" + state
		}
		states = append(states, state)
	}
	return strings.Join(states, " ")
}

func (f *fixture) getNewestJob() simulator.Job {
	jobs := f.sim.Jobs()
	return jobs[len(jobs)-1]
}

func (f *fixture) scriptNextJob(script simulator.Script) {
	script.Times = 1
	f.sim.AddScript(script)
}

// releaseJobsAfter ends every hold after delay, also during an apply.
func (f *fixture) releaseJobsAfter(delay time.Duration) {
	timer := time.AfterFunc(delay, func() { f.sim.ReleaseJob("") })
	f.Cleanup(func() { timer.Stop() })
}

// updateExternally updates the newest job as another client would, and waits for the result.
func (f *fixture) updateExternally(edit func(*simulator.ExternalLaunch)) {
	f.Helper()
	if _, err := f.sim.UpdateJobExternally(f.getNewestJob().ID, edit); err != nil {
		f.Fatal(err)
	}
	time.Sleep(time.Minute)
}
