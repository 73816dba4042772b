package protocol_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var ordersConfig = protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming}

func TestApplyUntil_WritesStateOnlyAfterInterrupt(t *testing.T) {
	for name, signal := range map[string]protocol.Signal{"Interrupt": protocol.Interrupt, "KillCLI": protocol.KillCLI, "Kill": protocol.Kill} {
		t.Run(name, func(t *testing.T) {
			protocol.Simulate(t, "beam_dataflow_job", simulator.Config{}, func(f *protocol.Fixture) {
				f.Sim.ScriptNextJob(simulator.Script{HoldStart: true})
				callCount := 0
				isSignalled := f.ApplyUntil(f.Plan(ordersConfig), signal, func() bool {
					callCount = len(f.Sim.Calls())
					return len(f.Sim.Jobs()) > 0
				})

				acctest.AssertEqual(f, "signalled", isSignalled, true)
				acctest.AssertEqual(f, "state was written", f.State != nil, signal == protocol.Interrupt)
				if signal == protocol.Kill {
					acctest.AssertEqual(f, "call count", len(f.Sim.Calls()), callCount)
				}
			})
		})
	}
}

func TestAddWorkspace_SharesSimulatorButNotState(t *testing.T) {
	protocol.Simulate(t, "beam_dataflow_job", simulator.Config{}, func(first *protocol.Fixture) {
		first.Apply(ordersConfig)
		second := first.AddWorkspace()

		second.ExpectApplyError(second.Plan(ordersConfig), "already has the name")

		first.ExpectJobs("*running")
		second.ExpectJobs("running")
	})
}
