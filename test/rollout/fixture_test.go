//go:build unix

// Package rollout_test tests health checks, rollout strategies, stopped jobs and planned_action. Template
// jobs run in simulated time. Programs run in real time, with the test binary as the program.
package rollout_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/internal/tf"
)

const fakeProgramArgument = "fake-program"

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != fakeProgramArgument {
		acctest.Main(m)
	}
	credentials := option.WithAuthCredentialsFile("external_account_authorized_user", os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	if err := (acctest.FakeProgram{Args: os.Args[2:]}).Submit(context.Background(), credentials); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const (
	classicJob = "beam_dataflow_job"
	flexJob    = "beam_flex_template_job"
	yamlJob    = "beam_yaml_job"
	programJob = "beam_pipeline_job"

	workerError = "java.lang.NullPointerException at ParseOrder"
)

type config = protocol.Config

// fixture is one resource, named "orders", with its own simulator.
type fixture struct {
	*testing.T
	*simulator.Simulator
	resourceType string
	transport    http.RoundTripper
	baseURL      string
	// attributes are added to the configuration of every release.
	attributes, providerConfig config
	// interceptRequest, unless nil, handles the provider's requests in place of transport.
	interceptRequest func(*http.Request) (*http.Response, error)

	state *protocol.Instance
	// errors and warnings are those of the last plan and its apply.
	errors, warnings string
}

func runFixture(t *testing.T, resourceType string, settings simulator.Config, run func(f *fixture)) {
	t.Helper()
	if resourceType == programJob {
		service := acctest.NewService(t, settings)
		run(&fixture{T: t, Simulator: service.Simulator, resourceType: resourceType, transport: service.Transport(), baseURL: service.URL, attributes: config{}})
		return
	}
	synctest.Test(t, func(t *testing.T) {
		settings.StateDuration, settings.WorkerStartup = 20*time.Second, 3*time.Minute
		sim := simulator.New(settings)
		sim.PutTemplate(acctest.ClassicStreaming, simulator.Template{Streaming: true, NoMetadata: true})
		sim.PutTemplate(acctest.ClassicBatch, simulator.Template{NoMetadata: true})
		sim.PutTemplate(acctest.FlexStreaming, simulator.Template{Flex: true, Streaming: true, Parameters: []simulator.Parameter{{Name: "message"}}})
		named, _ := sim.Transport().(interface{ GetBaseURL() string })
		run(&fixture{T: t, Simulator: sim, resourceType: resourceType, transport: sim.Transport(), baseURL: named.GetBaseURL(), attributes: config{}})
	})
}

// runSubtest is runFixture in a parallel subtest, with the simulator's default assumptions.
func runSubtest(t *testing.T, name, resourceType string, run func(f *fixture)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		runFixture(t, resourceType, simulator.Config{}, run)
	})
}

func (f *fixture) GetBaseURL() string { return f.baseURL }

func (f *fixture) RoundTrip(request *http.Request) (*http.Response, error) {
	if f.interceptRequest != nil {
		return f.interceptRequest(request)
	}
	return f.transport.RoundTrip(request)
}

func rejectRequest() *http.Response {
	recorder := httptest.NewRecorder()
	recorder.WriteHeader(http.StatusBadRequest)
	return recorder.Result()
}

// setStrategy adds a health check and a rollout strategy to every release.
func (f *fixture) setStrategy(strategy string) {
	f.attributes["health_check"], f.attributes["rollout"] = config{}, config{"strategy": strategy}
	if f.resourceType == programJob {
		f.attributes["health_check"] = config{"stable_for": "50ms"}
	}
}

// buildRelease returns the configuration of one version. Its jobs have the label "version". With the
// snapshot strategy, each version has another zone, which an update cannot change.
func (f *fixture) buildRelease(version int, overrides ...config) config {
	text := fmt.Sprint(version)
	release := config{"name": "orders", "labels": config{"version": text}, "parameters": config{"message": text}}
	switch f.resourceType {
	case classicJob:
		release["template_gcs_path"] = acctest.ClassicStreaming
	case flexJob:
		release["container_spec_gcs_path"] = acctest.FlexStreaming
	case yamlJob:
		delete(release, "parameters")
		release["pipeline"] = "pipeline:\n  transforms:\n    - type: ReadFromPubSub\n      config: {topic: orders-" + text + "}\noptions:\n  streaming: true\n"
	case programJob:
		maps.Copy(release, config{
			"sdk": "python", "runner": "dataflow", "command": []any{os.Args[0], fakeProgramArgument}, "streaming": true, "temp_location": "gs://example-bucket/temp",
		})
	}
	if rollout, _ := f.attributes["rollout"].(config); rollout["strategy"] == "snapshot" {
		release["worker_zone"] = "us-central1-" + string(rune('a'+version))
	}
	for _, attributes := range append([]config{f.attributes}, overrides...) {
		maps.Copy(release, attributes)
	}
	return release
}

// scriptVersion applies script to every later launch of version.
func (f *fixture) scriptVersion(version int, script simulator.Script) {
	script.Labels = map[string]string{"version": fmt.Sprint(version)}
	f.AddScript(script)
}

func (f *fixture) newDriver() *protocol.Driver {
	return protocol.NewDriver(f, f, f.resourceType, f.providerConfig)
}

// plan validates and plans release, or a destroy if it is nil.
func (f *fixture) plan(release config) *protocol.Plan {
	f.Helper()
	driver := f.newDriver()
	var plan *protocol.Plan
	if release == nil || driver.Validate(release) {
		plan = driver.Plan(f.state, release)
	}
	if plan == nil {
		f.Fatalf("the plan failed: %v", driver.Errors)
	}
	f.errors, f.warnings = "", plan.Warnings
	return plan
}

func (f *fixture) applyPlan(ctx context.Context, plan *protocol.Plan) {
	driver := f.newDriver() //nolint:contextcheck // ctx simulates SIGINT for the apply only
	f.state, _ = driver.Apply(ctx, plan)
	f.errors, f.warnings = strings.Join(driver.Errors, "\n"), strings.Join(append(driver.Warnings, plan.Warnings), "\n")
}

// apply ends the test unless the apply succeeds and the next plan is empty.
func (f *fixture) apply(release config) {
	f.Helper()
	if f.applyPlan(f.Context(), f.plan(release)); f.errors != "" {
		f.Fatalf("the apply failed: %s\njobs: %s", f.errors, f.formatJobs())
	}
	warnings := f.warnings
	f.expectAction(release, noChanges)
	f.warnings = warnings
}

// applyExpectingError fails the test unless the apply has an error with each substring.
func (f *fixture) applyExpectingError(release config, substrings ...string) {
	f.Helper()
	if f.applyPlan(f.Context(), f.plan(release)); f.errors == "" {
		f.Fatalf("the apply succeeded; jobs: %s", f.formatJobs())
	}
	acctest.AssertContains(f, f.errors, substrings...)
}

// The results of getPlannedAction that are not values of planned_action.
const (
	noChanges     = "(no changes)"
	unknownAction = "(unknown)"
)

func getPlannedAction(plan *protocol.Plan) string {
	if plan.Action == protocol.ActionNoOp {
		return noChanges
	}
	if action, isKnown := tf.DecodeValue(plan.Planned["planned_action"]).(string); isKnown {
		return action
	}
	return unknownAction
}

// expectAction plans release, and checks planned_action and the warnings.
func (f *fixture) expectAction(release config, expected string, warnings ...string) {
	f.Helper()
	if actual := getPlannedAction(f.plan(release)); actual != expected {
		f.Errorf("planned_action: actual %s, expected %s\njobs: %s\n%s", actual, expected, f.formatJobs(), f.warnings)
	}
	acctest.AssertContains(f, f.warnings, warnings...)
}

// formatJobs returns every job as "VERSION:state", oldest first. The job in state has the prefix "*".
func (f *fixture) formatJobs() string {
	var jobs []string
	for _, job := range f.Jobs() {
		text := job.Labels["version"] + ":" + strings.ToLower(acctest.FormatState(job))
		if job.ID == f.state.GetString("job_id") {
			text = "*" + text
		}
		jobs = append(jobs, text)
	}
	return strings.Join(jobs, " ")
}

func (f *fixture) expectJobs(expected string) {
	f.Helper()
	if actual := f.formatJobs(); actual != expected {
		f.Fatalf("jobs: actual %q, expected %q\n%s", actual, expected, f.errors)
	}
}

// expectStateMatchesJob checks that the attributes in state are those of the job that it holds.
func (f *fixture) expectStateMatchesJob() {
	f.Helper()
	job, _ := f.Job(f.state.GetString("job_id"))
	labels := config{"version": job.Labels["version"]}
	acctest.AssertEqual(f, "labels, effective_labels, job_name and state",
		[]any{f.state.GetValue("labels"), f.state.GetValue("effective_labels"), f.state.GetValue("job_name"), f.state.GetValue("state")},
		[]any{labels, labels, job.Name, job.State})
}

// destroy checks that a destroy leaves no active job, which shows that state tracked every job.
func (f *fixture) destroy() {
	f.Helper()
	f.ClearFaults()
	f.ReleaseJob("")
	f.apply(nil)
	for _, job := range f.Jobs() {
		if job.Active() {
			f.Errorf("the destroy left job %s; jobs: %s", job.ID, f.formatJobs())
		}
	}
}
