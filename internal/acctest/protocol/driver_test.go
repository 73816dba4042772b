package protocol_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestDriver_SendsResourceAndProviderConfig(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(simulator.Config{})
		sim.PutTemplate(acctest.ClassicStreaming, simulator.Template{Streaming: true, NoMetadata: true})
		driver := protocol.NewDriver(t, sim.Transport(), "beam_dataflow_job", protocol.Config{"region": "europe-west1"})
		config := protocol.Config{
			"name": "orders", "template_gcs_path": acctest.ClassicStreaming, "max_workers": 3, "additional_experiments": []any{"a"},
			"secret_parameters_wo": map[string]any{"token": "example"}, "secret_parameters_wo_version": 1,
			"timeouts": map[string]any{"create": "5m"},
		}

		acctest.AssertEqual(t, "valid", driver.Validate(config), true)
		state, _ := driver.Apply(t.Context(), driver.Plan(nil, config))

		acctest.AssertEqual(t, "errors", driver.Errors, nil)
		job := sim.Jobs()[0]
		acctest.AssertEqual(t, "job", []any{job.ID, job.Region, job.MaxWorkers, job.Parameters["token"]},
			[]any{state.GetString("job_id"), "europe-west1", int64(3), "example"})
		acctest.AssertEqual(t, "next action", driver.Plan(state, config).Action, protocol.ActionNoOp)

		config["max_workers"] = -1
		acctest.AssertEqual(t, "valid with max_workers = -1", driver.Validate(config), false)
	})
}

// recordingTB stores the message of Fatalf instead of failing the test.
type recordingTB struct {
	*testing.T
	message string
}

func (r *recordingTB) Fatalf(format string, args ...any) { r.message = fmt.Sprintf(format, args...) }

func TestDriver_RejectsConfigThatDoesNotMatchSchema(t *testing.T) {
	for expected, config := range map[string]protocol.Config{
		"config.max_worker = 3":      {"max_worker": 3},
		`config.max_workers = "3"`:   {"max_workers": "3"},
		"config.timeouts.create = 5": {"timeouts": map[string]any{"create": 5}},
	} {
		tb := &recordingTB{T: t}
		protocol.NewDriver(tb, simulator.New(simulator.Config{}).Transport(), "beam_dataflow_job", nil).Validate(config)
		acctest.AssertContains(t, tb.message, expected)
	}
}
