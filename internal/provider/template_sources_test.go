package provider_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// evaluateDataSource validates a data source and, unless that reports anything, reads it.
func (h *harness) evaluateDataSource(name string, attributes map[string]any) (state options.Config, diagnostics string) {
	objectType := h.schemas.DataSourceSchemas[name].ValueType()
	config := must(tfprotov6.NewDynamicValue(objectType, tf.Encode(objectType, attributes)))
	validated := must(h.server.ValidateDataResourceConfig(h.Context(),
		&tfprotov6.ValidateDataResourceConfigRequest{TypeName: name, Config: &config}))
	if len(validated.Diagnostics) > 0 {
		return nil, formatDiagnostics(validated.Diagnostics)
	}
	response := must(h.server.ReadDataSource(h.Context(), &tfprotov6.ReadDataSourceRequest{TypeName: name, Config: &config}))
	return tf.Decode(must(response.State.Unmarshal(objectType))), formatDiagnostics(response.Diagnostics)
}

func TestFlexSpec_NormalizesMetadata(t *testing.T) {
	state, diagnostics := newHarness(t, nil).evaluateDataSource("beam_flex_template_spec", map[string]any{
		"image": "example.com/orders:1", "sdk": "YAML", "kms_key_name": "projects/example-project/locations/us-central1/keyRings/r/cryptoKeys/k",
		"metadata": "\ufeff{\r\n" +
			`"name": "a<b", "streaming": true, "mainClass": "x", ` +
			`"parameters": [{"name": "n", "label": "l", "help_text": "h", "is_optional": true, "extra": 1}]}`,
	})
	acctest.AssertEqual(t, "diagnostics", diagnostics, "")
	acctest.AssertEqual(t, "spec", strings.Join(strings.Fields(state.Text("json")), ""),
		`{"defaultEnvironment":{"kmsKeyName":"projects/example-project/locations/us-central1/keyRings/r/cryptoKeys/k"},`+
			`"image":"example.com/orders:1",`+
			`"metadata":{"name":"a<b","parameters":[{"extra":1,"helpText":"h","isOptional":true,"label":"l","name":"n"}],`+
			`"streaming":true},"sdkInfo":{"language":"YAML"}}`)
}

func TestFlexSpec_RejectsInvalidInput(t *testing.T) {
	const parameter = `{"name": "n", "label": "l", "helpText": "h"}`
	for expected, attributes := range map[string]map[string]any{
		"not valid JSON: line 3":                       {"metadata": "{\r\n\"name\": \"a\",\r\n}"},
		"not a JSON object":                            {"metadata": "[]"},
		"name is missing":                              {"metadata": "{}"},
		"streaming must be a boolean, but is a string": {"metadata": `{"name": "a", "streaming": "true"}`},
		"in parameters[1], helpText is missing": {
			"metadata": `{"name": "a", "parameters": [` + parameter + `, {"name": "m", "label": "l"}]}`,
		},
		"in parameters[0], helpText is missing": {"metadata": `{"name": "a", "parameters": [null]}`},
		`the name "n" is declared twice`:        {"metadata": `{"name": "a", "parameters": [` + parameter + `,` + parameter + `]}`},
		"sdk must be one of":                    {"sdk": "scala"},
		"image must be":                         {"image": ""},
		"subnetwork must be a path":             {"subnetwork": "private"},
		`AttributeName("num_workers")`:          {"num_workers": 5, "max_workers": 2},
	} {
		config := map[string]any{"image": "example.com/orders:1", "sdk": "java"}
		maps.Copy(config, attributes)
		_, diagnostics := newHarness(t, nil).evaluateDataSource("beam_flex_template_spec", config)
		acctest.AssertContains(t, diagnostics, expected)
	}
}

func TestTemplateLaunch_RequestLaunchesJob(t *testing.T) {
	for attribute, path := range map[string]string{
		"template_gcs_path": "gs://example-bucket/a+b c", "container_spec_gcs_path": "gs://example-bucket/spec.json",
	} {
		h := newHarness(t, nil)
		h.PutTemplate(path, simulator.Template{Flex: attribute != "template_gcs_path", Parameters: []simulator.Parameter{{Name: "input"}}})
		h.configure(block{"access_token": "dummy", "default_labels": map[string]string{"team": "data"}})

		state, diagnostics := h.evaluateDataSource("beam_template_launch", map[string]any{
			"name": "nightly", attribute: path, "parameters": map[string]any{"input": "a&b"}, "max_workers": 4, "worker_zone": "europe-west1-b",
		})

		acctest.AssertEqual(t, "diagnostics and job count", []any{diagnostics, len(h.Jobs())}, []any{"", 0})
		post(t, h.Transport(), state.Text("url"), state.Text("body"))
		job := h.Jobs()[0]
		acctest.AssertEqual(t, "job", []any{
			job.Name, job.Region, job.MaxWorkers, job.Parameters["input"], job.Labels["team"], job.Labels["terraform-beam-launch"],
		},
			[]any{"nightly", "europe-west1", int64(4), "a&b", "data", ""})
	}
}

func TestTemplateLaunch_RejectsInvalidInput(t *testing.T) {
	const classic = "gs://example-bucket/checked"
	for expected, attributes := range map[string]map[string]any{
		"Set template_gcs_path for a classic template":   {"template_gcs_path": nil},
		"container_spec_gcs_path is for a Flex template": {"container_spec_gcs_path": acctest.FlexBatch},
		"launcher_machine_type is for a Flex template":   {"launcher_machine_type": "e2-small"},
		"name must be a job's name":                      {"name": ""},
		`Did you mean "input"?`:                          {"parameters": map[string]any{"inptu": "a"}},
		"Dataflow's limit":                               {"parameters": map[string]any{"input": strings.Repeat("x", 1<<20)}},
		"Launch it with":                                 {"template_gcs_path": acctest.FlexBatch},
	} {
		h := newHarness(t, nil)
		h.PutTemplate(classic, simulator.Template{Parameters: []simulator.Parameter{{Name: "input"}}})
		h.configure(block{"access_token": "dummy"})
		config := map[string]any{"name": "nightly", "template_gcs_path": classic}
		maps.Copy(config, attributes)
		_, diagnostics := h.evaluateDataSource("beam_template_launch", config)
		acctest.AssertContains(t, diagnostics, expected)
	}
}
