// Package platform_test covers default_options and autoscaling_schedules, mostly through the plugin protocol in simulated time.
package platform_test

import (
	"maps"
	"strings"
	"testing"
	"testing/synctest"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestMain(m *testing.M) { acctest.Main(m) }

type object = map[string]any

const flexResource = "beam_flex_template_job"

// fixture is one resource with its simulator. Each plan and each apply has its own provider process, as under the CLI.
type fixture struct {
	t            *testing.T
	sim          *simulator.Simulator
	resourceType string
	// defaults is the provider's default_options, and config the resource's configuration.
	defaults any
	config   object
	state    *protocol.Instance
}

// runWithFixture runs test in simulated time, with a configuration of the streaming Flex job "orders".
func runWithFixture(t *testing.T, config simulator.Config, test func(*fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(config)
		sim.PutTemplate(acctest.FlexStreaming, simulator.Template{Flex: true, Streaming: true})
		sim.PutTemplate(acctest.FlexBatch, simulator.Template{Flex: true, NoMetadata: true})
		sim.PutTemplate(acctest.ClassicBatch, simulator.Template{NoMetadata: true})
		test(&fixture{t: t, sim: sim, resourceType: flexResource, config: object{
			"name": "orders", "container_spec_gcs_path": acctest.FlexStreaming, "enable_streaming_engine": true,
		}})
	})
}

func (f *fixture) newDriver() *protocol.Driver {
	driver := protocol.NewDriver(f.t, f.sim.Transport(), f.resourceType, object{"default_options": f.defaults})
	driver.VerifyFastPath = true
	return driver
}

// set changes attributes of the configuration. A nil value removes one.
func (f *fixture) set(changes object) { maps.Copy(f.config, changes) }

// setVersion changes triggers, which needs a launch.
func (f *fixture) setVersion(version string) { f.set(object{"triggers": object{"version": version}}) }

func (f *fixture) plan() *protocol.Plan {
	f.t.Helper()
	driver := f.newDriver()
	plan := driver.Plan(f.state, f.config)
	if plan == nil {
		f.t.Fatalf("the plan failed: %v", driver.Errors)
	}
	return plan
}

func (f *fixture) getPlanErrors() string {
	driver := f.newDriver()
	if driver.Validate(f.config) {
		driver.Plan(f.state, f.config)
	}
	return strings.Join(driver.Errors, "\n")
}

// applyPlan returns the errors of the apply.
func (f *fixture) applyPlan(plan *protocol.Plan) string {
	driver := f.newDriver()
	f.state, _ = driver.Apply(f.t.Context(), plan)
	return strings.Join(driver.Errors, "\n")
}

// apply expects a successful apply with the given planned_action, and then an empty plan.
func (f *fixture) apply(expectedAction string) {
	f.t.Helper()
	acctest.AssertEqual(f.t, "errors", f.applyPlan(f.plan()), "")
	acctest.AssertEqual(f.t, "planned_action", f.state.GetString("planned_action"), expectedAction)
	f.expectEmptyPlan()
}

func (f *fixture) expectEmptyPlan() {
	f.t.Helper()
	plan := f.plan()
	acctest.AssertEqual(f.t, "action", plan.Action, protocol.ActionNoOp)
	f.state = plan.Prior
}

func (f *fixture) getJob() simulator.Job {
	job, _ := f.sim.Job(f.state.GetString("job_id"))
	return job
}

func (f *fixture) expectJobStates(expected ...string) {
	f.t.Helper()
	var actual []string
	for _, job := range f.sim.Jobs() {
		actual = append(actual, acctest.FormatState(job))
	}
	acctest.AssertEqual(f.t, "job states", actual, expected)
}
