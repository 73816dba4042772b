package provider_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/internal/tf"
)

const (
	batchPipeline     = "pipeline:\n  type: chain\n  transforms:\n    - type: LogForTesting\n"
	streamingPipeline = batchPipeline + "options:\n  streaming: true\n"
)

func (s *simulation) applyYAML(state *protocol.Instance, pipeline string, attributes protocol.Config) *protocol.Instance {
	config := protocol.Config{"name": "orders", "pipeline": pipeline}
	maps.Copy(config, attributes)
	return s.apply("beam_yaml_job", state, config)
}

func TestYAMLJob_Lifecycle(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		assertJobs := func(step string, expected ...string) {
			s.Helper()
			acctest.AssertEqual(s, step+": "+s.output, s.Sim.ListJobStates(), expected)
		}
		state := s.applyYAML(nil, "\ufeff"+strings.ReplaceAll(streamingPipeline, "\n", "\r\n"), nil)
		acctest.AssertEqual(s, "type and parameters", []any{state.GetString("type"), s.Sim.Jobs()[0].Parameters},
			[]any{"JOB_TYPE_STREAMING", map[string]string{"yaml_pipeline": streamingPipeline}})

		state = s.applyYAML(state, streamingPipeline, protocol.Config{
			"container_spec_gcs_path": "gs://dataflow-templates-us-central1/latest/flex/Yaml_Template",
		})
		assertJobs("other line endings and the explicit default spec", "RUNNING")

		state = s.applyYAML(state, streamingPipeline, protocol.Config{"max_workers": 3})
		assertJobs("max_workers", "RUNNING")

		state = s.applyYAML(state, streamingPipeline, protocol.Config{"jinja_variables": map[string]any{"b": "2", "a": `"1"`}})
		assertJobs("jinja_variables", "UPDATED", "RUNNING")
		acctest.AssertEqual(s, "jinja_variables", s.Sim.Jobs()[1].Parameters["jinja_variables"], `{"a":"\"1\"","b":"2"}`)

		state = s.applyYAML(state, batchPipeline, protocol.Config{"wait_until": "done"})
		acctest.AssertContains(s, s.output, "The change to pipeline or its parameters")
		assertJobs("no longer streaming", "UPDATED", "DRAINED", "DONE")

		s.applyYAML(state, batchPipeline+"# version 2\n", protocol.Config{"wait_until": "done"})
		assertJobs("a changed batch pipeline", "UPDATED", "DRAINED", "DONE", "DONE")
	})
}

func TestYAMLJob_TakesLocationFromDocument(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		pipeline := streamingPipeline + "  region: europe-west1\n"
		driver := protocol.NewDriver(s, s.Sim.Transport(), "beam_yaml_job", nil)
		unknown := driver.Plan(nil, protocol.Config{"pipeline": options.Unknown{}})
		acctest.AssertEqual(s, "the region is known without the text", unknown.Planned["region"].IsKnown(), false)

		state := s.apply("beam_yaml_job", nil, protocol.Config{"pipeline": pipeline})
		acctest.AssertEqual(s, "region: "+s.output, state.GetString("region"), "europe-west1")
		acctest.AssertContains(s, string(s.Sim.Jobs()[0].Request), "gs://dataflow-templates-europe-west1/latest/flex/Yaml_Template")
		acctest.AssertEqual(s, "action", driver.Plan(state, protocol.Config{"pipeline": pipeline}).Action, protocol.ActionNoOp)
		acctest.AssertEqual(s, "action with unknown text", driver.Plan(state, protocol.Config{"pipeline": options.Unknown{}}).Action,
			protocol.ActionUpdate)
	})
}

func TestYAMLJob_ValidatesPipeline(t *testing.T) {
	for _, c := range []struct {
		pipeline   string
		attributes protocol.Config
		// expected is empty for a valid configuration.
		expected string
	}{
		{"pipeline:\n  type: chain\n  name: a: b\n", nil, "is not valid YAML: line 3"},
		{"\ufeffpipeline:\r\n\ttype: chain\r\n", nil, "is not valid YAML: line 2"},
		{batchPipeline + "   - type: Create\noptions: {}\n", nil, "is not valid YAML: line 5"},
		{"pipeline:\n  source: *missing\n  sink: {}\n", nil, "is not valid YAML: line 2: unknown anchor"},
		{"pipeline:\n  name: \"open\n  sink: {}\n", nil, "is not valid YAML: line 2"},
		{"", nil, "pipeline is empty"},
		{"pipeline.yaml", nil, `use file("pipeline.yaml")`},
		{"transforms: []\n", nil, `no top-level key "pipeline"`},
		{batchPipeline + "---\npipeline: {}\n", nil, "a second one starts on line 5"},
		{batchPipeline + "options:\n  streaming: often\n", nil, "options.streaming on line 6"},
		{
			batchPipeline + "options:\n  region: europe-west1\n", protocol.Config{"region": "us-east1"},
			`region and "options.region" in pipeline set the same option`,
		},
		{batchPipeline, protocol.Config{"parameters": map[string]any{"yaml_pipeline": "a"}}, "also configured as a parameter"},
		{batchPipeline, protocol.Config{"parameters": map[string]any{"yaml_pipeline_file": "gs://b/p"}}, "Duplicate option"},
		{streamingPipeline, protocol.Config{"flexrs_goal": "COST_OPTIMIZED"}, "FlexRS is for batch jobs"},
		{batchPipeline + "#" + strings.Repeat("x", 1<<20), nil, "Dataflow's limit is 1048576"},
		{batchPipeline + "#" + strings.Repeat("<", 1<<18), nil, "Dataflow's limit is 1048576"},
		{batchPipeline + "#" + strings.Repeat("x", 1_000_000), nil, ""},
		{"{% if true %}\n" + streamingPipeline + "{% endif %}\n", nil, ""},
		{batchPipeline + "options:\n  streaming: yes\n  region: \"{{ region }}\"\n", nil, ""},
	} {
		simulate(t, simulator.Config{}, func(s *simulation) {
			s.applyYAML(nil, c.pipeline, c.attributes)
			acctest.AssertContains(s, s.output, c.expected)
			acctest.AssertEqual(s, "launched after: "+s.output, s.Sim.CountCalls(simulator.OpLaunch) > 0, c.expected == "")
			acctest.AssertEqual(s, "has a job", len(s.Sim.Jobs()) > 0, c.expected == "")
		})
	}
}

func TestYAMLJob_RedactsWriteOnlyJinjaVariable(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		s.Sim.AddScript(simulator.Script{FailStart: "Bad value " + secret})
		s.applyYAML(nil, batchPipeline, protocol.Config{
			"secret_parameters_wo": map[string]any{"jinja_variables": `{"header": "` + secret + `"}`}, "secret_parameters_wo_version": 1,
		})
		acctest.AssertContains(s, s.output, "Bad value (secret)")
	})
}

func TestYAMLJob_NamesItsTypeInImportAdvice(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		must(s.Sim.LaunchExternalJob(simulator.ExternalLaunch{Project: acctest.Project, Name: "orders"}))
		s.applyYAML(nil, streamingPipeline, nil)
		acctest.AssertContains(s, s.output, "to = beam_yaml_job.NAME")
	})
}

func TestYAMLJob_RollsBackUnhealthyRelease(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		release := protocol.Config{"health_check": map[string]any{}, "rollout": map[string]any{"rollback": true}}
		state := s.applyYAML(nil, streamingPipeline, release)
		s.Sim.AddScript(simulator.Script{WorkerError: "The sink is unavailable.", Times: 1})

		state = s.applyYAML(state, streamingPipeline+"# version 2\n", release)

		acctest.AssertContains(s, s.output, "The sink is unavailable.")
		acctest.AssertEqual(s, "jobs", s.Sim.ListJobStates(), []string{"UPDATED", "UPDATED", "RUNNING"})
		acctest.AssertEqual(s, "running and stored pipeline", []string{s.Sim.Jobs()[2].Parameters["yaml_pipeline"], state.GetString("pipeline")},
			[]string{streamingPipeline, streamingPipeline})
	})
}

func TestYAMLJob_RevertsExternalUpdate(t *testing.T) {
	for name, edit := range map[string]func(*simulator.ExternalLaunch){
		"labels kept":    func(launch *simulator.ExternalLaunch) { launch.Parameters["yaml_pipeline"] += "# edited\n" },
		"labels dropped": func(launch *simulator.ExternalLaunch) { launch.Labels = nil },
	} {
		simulate(t, simulator.Config{}, func(s *simulation) {
			state := s.applyYAML(nil, streamingPipeline, nil)
			must(s.Sim.UpdateJobExternally(state.GetString("job_id"), edit))
			s.Sim.RunPendingEvents()
			s.applyYAML(state, streamingPipeline, nil)
			acctest.AssertEqual(s, name+": "+s.output, s.Sim.ListJobStates(), []string{"UPDATED", "UPDATED", "RUNNING"})
		})
	}
}

func TestYAMLJob_ImportsPipelineAndVariables(t *testing.T) {
	h := newHarness(t, nil)
	h.configure(block{"access_token": "dummy"})
	for name, launch := range map[string]simulator.ExternalLaunch{
		"yaml": {
			Template:   "gs://dataflow-templates-us-central1/latest/flex/Yaml_Template",
			Parameters: map[string]string{"yaml_pipeline": streamingPipeline, "jinja_variables": `{"a": "1"}`},
		},
		"java": {Template: acctest.FlexStreaming},
	} {
		launch.Project, launch.Name = acctest.Project, name
		must(h.LaunchExternalJob(launch))
	}
	h.RunPendingEvents()

	response := must(h.server.ImportResourceState(t.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: "beam_yaml_job", ID: "yaml"}))

	state := tf.Decode(must(response.ImportedResources[0].State.Unmarshal(h.schemas.ResourceSchemas["beam_yaml_job"].ValueType())))
	acctest.AssertEqual(t, "state", []any{state["pipeline"], state["jinja_variables"], state["parameters"]},
		[]any{streamingPipeline, map[string]any{"a": "1"}, nil})
	acctest.AssertContains(t, h.importJob("beam_yaml_job", "java"), "Import it as a beam_flex_template_job")
}
