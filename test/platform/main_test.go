// Package platform_test covers default_options and autoscaling_schedules, mostly through the plugin protocol in simulated time.
package platform_test

import (
	"maps"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestMain(m *testing.M) { acctest.Main(m) }

type object = map[string]any

const flexResource = "beam_flex_template_job"

// fixture is one resource whose configuration the test edits between applies.
type fixture struct {
	*protocol.Fixture
	config object
}

// runWithFixture runs test in simulated time, with a configuration of the streaming Flex job "orders".
func runWithFixture(t *testing.T, config simulator.Config, test func(*fixture)) {
	t.Helper()
	protocol.Simulate(t, flexResource, config, func(f *protocol.Fixture) {
		f.Sim.PutTemplate(acctest.FlexStreaming, simulator.Template{Flex: true, Streaming: true})
		f.VerifyFastPath = true
		test(&fixture{f, object{"name": "orders", "container_spec_gcs_path": acctest.FlexStreaming, "enable_streaming_engine": true}})
	})
}

func (f *fixture) setDefaults(defaults any) { f.ProviderConfig["default_options"] = defaults }

// set changes attributes of the configuration. A nil value removes one.
func (f *fixture) set(changes object) { maps.Copy(f.config, changes) }

// setVersion changes triggers, which needs a launch.
func (f *fixture) setVersion(version string) { f.set(object{"triggers": object{"version": version}}) }

// applyWithAction expects a successful apply with the given planned_action, and then an empty plan.
func (f *fixture) applyWithAction(expected string) {
	f.Helper()
	f.ApplyPlan(f.Context(), f.Plan(f.config))
	acctest.AssertEqual(f, "errors", f.Errors, "")
	acctest.AssertEqual(f, "planned_action", f.State.GetString("planned_action"), expected)
	f.expectEmptyPlan()
}

// expectEmptyPlan also stores the refreshed state.
func (f *fixture) expectEmptyPlan() {
	f.Helper()
	f.State = f.RequireAction(f.config, protocol.ActionNoOp).Prior
}
