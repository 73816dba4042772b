package protocol

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// Fixture is one resource instance and the simulator that its provider calls. Each plan and each apply starts a
// new provider, as under the CLI.
type Fixture struct {
	*testing.T
	Sim          *acctest.Service
	ResourceType string
	// ProviderConfig adds to or overrides the default provider attributes.
	ProviderConfig Config
	State          *Instance
	// ForceReplace makes the next plan as -replace does.
	ForceReplace bool
	// VerifyFastPath is passed to each Driver.
	VerifyFastPath bool
	// Intercept, unless nil, handles the provider's requests. Sim.Transport forwards one to the simulator.
	Intercept func(*http.Request) (*http.Response, error)
	// FormatJob formats one job for FormatJobs. The default is acctest.SummarizeState.
	FormatJob func(simulator.Job) string
	// Errors and Warnings are the diagnostics of the latest plan and its apply, joined by newlines.
	Errors, Warnings string

	isRealTime bool
}

// Simulate runs test in simulated time, with a simulator that stores acctest's templates.
func Simulate(t *testing.T, resourceType string, config simulator.Config, test func(*Fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newFixture(t, resourceType, acctest.NewInProcessService(config))) })
}

// NewRealTimeFixture returns a Fixture whose simulator listens on loopback. A beam_pipeline_job needs one, since
// its program is another process.
func NewRealTimeFixture(t *testing.T, resourceType string, config simulator.Config) *Fixture {
	t.Helper()
	f := newFixture(t, resourceType, acctest.NewService(t, config))
	f.isRealTime = true
	return f
}

func newFixture(t *testing.T, resourceType string, sim *acctest.Service) *Fixture {
	return &Fixture{T: t, Sim: sim, ResourceType: resourceType, ProviderConfig: Config{}, FormatJob: acctest.SummarizeState}
}

// AddWorkspace returns a Fixture with the same simulator and settings, and empty state.
func (f *Fixture) AddWorkspace() *Fixture {
	added := *f
	added.ProviderConfig, added.State, added.Errors, added.Warnings = maps.Clone(f.ProviderConfig), nil, "", ""
	return &added
}

// NewDriver starts a provider, for a test that needs several calls in one process.
func (f *Fixture) NewDriver() *Driver {
	f.Helper()
	return f.newDriver(f.roundTrip)
}

func (f *Fixture) newDriver(roundTrip func(*http.Request) (*http.Response, error)) *Driver {
	f.Helper()
	driver := NewDriver(f.T, fixtureTransport{f.Sim.URL, roundTrip}, f.ResourceType, f.ProviderConfig)
	driver.VerifyFastPath = f.VerifyFastPath
	return driver
}

func (f *Fixture) roundTrip(request *http.Request) (*http.Response, error) {
	if f.Intercept != nil {
		return f.Intercept(request)
	}
	return f.Sim.Transport().RoundTrip(request)
}

type fixtureTransport struct {
	baseURL   string
	roundTrip func(*http.Request) (*http.Response, error)
}

func (t fixtureTransport) GetBaseURL() string { return t.baseURL }

func (t fixtureTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.roundTrip(request)
}

// Plan validates and plans config, or a destroy if it is nil. It returns nil after an error, and does not change State.
func (f *Fixture) Plan(config Config) (plan *Plan) {
	f.Helper()
	driver := f.NewDriver()
	driver.ForceReplace, f.ForceReplace = f.ForceReplace, false
	if config == nil || driver.Validate(config) {
		plan = driver.Plan(f.State, config)
	}
	f.storeDiagnostics(driver)
	return plan
}

func (f *Fixture) storeDiagnostics(driver *Driver) {
	f.Errors, f.Warnings = strings.Join(driver.Errors, "\n"), strings.Join(driver.Warnings, "\n")
}

// RequirePlan is Plan, but ends the test after an error.
func (f *Fixture) RequirePlan(config Config) *Plan {
	f.Helper()
	plan := f.Plan(config)
	if plan == nil {
		f.Fatalf("the plan failed: %s", f.Errors)
	}
	return plan
}

// RequireAction ends the test unless the plan has the expected action, and checks that it has the warnings.
func (f *Fixture) RequireAction(config Config, expected Action, warnings ...string) *Plan {
	f.Helper()
	plan := f.RequirePlan(config)
	if plan.Action != expected {
		f.Fatalf("the planned action is %s, expected %s\njobs: %s\nwarnings: %s", plan.Action, expected, f.FormatJobs(), f.Warnings)
	}
	acctest.AssertContains(f, f.Warnings, warnings...)
	return plan
}

// ExpectPlanError ends the test if the plan succeeds, and checks that its errors contain each substring.
func (f *Fixture) ExpectPlanError(config Config, substrings ...string) {
	f.Helper()
	if plan := f.Plan(config); plan != nil {
		f.Fatalf("the plan succeeded with action %s\nwarnings: %s", plan.Action, f.Warnings)
	}
	acctest.AssertContains(f, f.Errors, substrings...)
}

// ApplyPlan applies plan and stores the result in State. Cancelling ctx simulates SIGINT.
func (f *Fixture) ApplyPlan(ctx context.Context, plan *Plan) {
	f.Helper()
	f.applyWithDriver(ctx, f.NewDriver(), plan) //nolint:contextcheck // ctx simulates SIGINT for the apply only
}

func (f *Fixture) applyWithDriver(ctx context.Context, driver *Driver, plan *Plan) {
	f.Helper()
	if plan == nil {
		f.Fatalf("the plan failed: %s", f.Errors)
	}
	if f.Warnings != "" {
		driver.Warnings = append([]string{f.Warnings}, driver.Warnings...)
	}
	f.State, _ = driver.Apply(ctx, plan)
	f.storeDiagnostics(driver)
}

// Apply ends the test unless the apply of config succeeds and the next plan is empty.
func (f *Fixture) Apply(config Config) {
	f.Helper()
	if f.ApplyPlan(f.Context(), f.Plan(config)); f.Errors != "" {
		f.Fatalf("the apply failed: %s\njobs: %s", f.Errors, f.FormatJobs())
	}
	warnings := f.Warnings
	f.RequireAction(config, ActionNoOp)
	f.Warnings = warnings
}

// ExpectApplyError ends the test if the apply of plan succeeds, and checks that its errors contain each substring.
func (f *Fixture) ExpectApplyError(plan *Plan, substrings ...string) {
	f.Helper()
	if f.ApplyPlan(f.Context(), plan); f.Errors == "" {
		f.Fatalf("the apply succeeded\njobs: %s\nwarnings: %s", f.FormatJobs(), f.Warnings)
	}
	acctest.AssertContains(f, f.Errors, substrings...)
}

// Import replaces State with the result of importing id.
func (f *Fixture) Import(id string) {
	f.Helper()
	driver := f.NewDriver()
	f.State = driver.Import(id)
	f.storeDiagnostics(driver)
}

// InvokeAction plans and invokes an action, and returns its progress messages. Cancelling ctx simulates SIGINT.
//
//nolint:contextcheck // ctx simulates SIGINT for the invocation only
func (f *Fixture) InvokeAction(ctx context.Context, actionType string, config Config) (progress []string) {
	f.Helper()
	driver := f.NewDriver()
	if driver.PlanAction(actionType, config) {
		progress = driver.InvokeAction(ctx, actionType, config)
	}
	f.storeDiagnostics(driver)
	return progress
}

// GetJob returns the job whose ID is in State, or the zero Job.
func (f *Fixture) GetJob() simulator.Job {
	job, _ := f.Sim.Job(f.State.GetString("job_id"))
	return job
}

// FormatJobs formats every job, oldest first. The job in State has the prefix "*".
func (f *Fixture) FormatJobs() string {
	return acctest.FormatJobs(f.Sim.Jobs(), f.State.GetString("job_id"), f.FormatJob)
}

// ExpectJobs ends the test unless FormatJobs returns expected, such as "updated *running".
func (f *Fixture) ExpectJobs(expected string) {
	f.Helper()
	if actual := f.FormatJobs(); actual != expected {
		f.Fatalf("the jobs are %q, expected %q\n%s\n%s", actual, expected, f.Errors, f.Warnings)
	}
}
