//go:build unix

// Package rollout_test tests health checks, rollout strategies, stopped jobs and planned_action. Template
// jobs run in simulated time. Programs run in real time, with the test binary as the program.
package rollout_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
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

// fixture is one resource, named "orders". It formats each job as "VERSION:state".
type fixture struct {
	*protocol.Fixture
	// attributes are added to the configuration of every release.
	attributes config
}

func runFixture(t *testing.T, resourceType string, settings simulator.Config, run func(f *fixture)) {
	t.Helper()
	if resourceType == programJob {
		f := protocol.NewRealTimeFixture(t, resourceType, settings)
		f.FormatJob = formatJob
		run(&fixture{f, config{}})
		return
	}
	settings.StateDuration, settings.WorkerStartup = 20*time.Second, 3*time.Minute
	protocol.Simulate(t, resourceType, settings, func(f *protocol.Fixture) {
		f.Sim.PutTemplate(acctest.FlexStreaming, simulator.Template{
			Flex: true, Streaming: true, Parameters: []simulator.Parameter{{Name: "message"}},
		})
		f.FormatJob = formatJob
		run(&fixture{f, config{}})
	})
}

func formatJob(job simulator.Job) string {
	return job.Labels["version"] + ":" + strings.ToLower(acctest.FormatState(job))
}

// runSubtest is runFixture in a parallel subtest, with the simulator's default assumptions.
func runSubtest(t *testing.T, name, resourceType string, run func(f *fixture)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		runFixture(t, resourceType, simulator.Config{}, run)
	})
}

// setStrategy adds a health check and a rollout strategy to every release.
func (f *fixture) setStrategy(strategy string) {
	f.attributes["health_check"], f.attributes["rollout"] = config{}, config{"strategy": strategy}
	if f.ResourceType == programJob {
		f.attributes["health_check"] = config{"stable_for": "50ms"}
	}
}

// buildRelease returns the configuration of one version. Its jobs have the label "version". With the
// snapshot strategy, each version has another zone, which an update cannot change.
func (f *fixture) buildRelease(version int, overrides ...config) config {
	text := fmt.Sprint(version)
	release := config{"name": "orders", "labels": config{"version": text}, "parameters": config{"message": text}}
	switch f.ResourceType {
	case classicJob:
		release["template_gcs_path"] = acctest.ClassicStreaming
	case flexJob:
		release["container_spec_gcs_path"] = acctest.FlexStreaming
	case yamlJob:
		delete(release, "parameters")
		release["pipeline"] = "pipeline:\n  transforms:\n    - type: ReadFromPubSub\n" +
			"      config: {topic: orders-" + text + "}\noptions:\n  streaming: true\n"
	case programJob:
		maps.Copy(release, config{
			"sdk": "python", "runner": "dataflow", "command": []any{os.Args[0], fakeProgramArgument}, "streaming": true,
			"temp_location": "gs://example-bucket/temp",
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
	f.Sim.AddScript(script)
}

func (f *fixture) applyExpectingError(release config, substrings ...string) {
	f.Helper()
	f.ExpectApplyError(f.Plan(release), substrings...)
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
	if actual := getPlannedAction(f.RequirePlan(release)); actual != expected {
		f.Errorf("planned_action: actual %s, expected %s\njobs: %s\n%s", actual, expected, f.FormatJobs(), f.Warnings)
	}
	acctest.AssertContains(f, f.Warnings, warnings...)
}

// expectStateMatchesJob checks that the attributes in state are those of the job that it holds.
func (f *fixture) expectStateMatchesJob() {
	f.Helper()
	job := f.GetJob()
	labels := config{"version": job.Labels["version"]}
	acctest.AssertEqual(f, "labels, effective_labels, job_name and state",
		[]any{f.State.GetValue("labels"), f.State.GetValue("effective_labels"), f.State.GetValue("job_name"), f.State.GetValue("state")},
		[]any{labels, labels, job.Name, job.State})
}

// destroy checks that a destroy leaves no active job, which shows that state tracked every job.
func (f *fixture) destroy() {
	f.Helper()
	f.Sim.ClearFaults()
	f.Sim.ReleaseJob("")
	f.Apply(nil)
	for _, job := range f.Sim.Jobs() {
		if job.Active() {
			f.Errorf("the destroy left job %s; jobs: %s", job.ID, f.FormatJobs())
		}
	}
}
