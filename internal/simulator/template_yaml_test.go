package simulator_test

import (
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

func TestYAMLTemplate_DerivesJobTypeFromPipeline(t *testing.T) {
	const streaming = "pipeline: {}\r\noptions:\r\n  streaming: true\r\n"
	for name, test := range map[string]struct {
		parameters    stringMap
		expectedState string
	}{
		"batch":     {stringMap{"yaml_pipeline": "pipeline: {}"}, "DONE"},
		"streaming": {stringMap{"yaml_pipeline": streaming}, "RUNNING"},
		"file":      {stringMap{"yaml_pipeline_file": "gs://b/pipeline.yaml"}, "RUNNING"},
		"jinja": {
			stringMap{"yaml_pipeline": "{% set a = 1 %}\noptions:\n  streaming: {{ live }}", "jinja_variables": `{"live": true}`}, "RUNNING",
		},
		"invalid": {stringMap{"yaml_pipeline": "a: ["}, "FAILED"},
		"no-file": {stringMap{"yaml_pipeline_file": "gs://b/absent.yaml"}, "FAILED"},
		"no-text": {nil, "FAILED"},
	} {
		t.Run(name, func(t *testing.T) {
			runSimulation(t, config{}, func(f fixture) {
				f.PutObject("gs://b/pipeline.yaml", []byte(streaming))
				f.assertState(f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{
					JobName: name, Parameters: test.parameters, ContainerSpecGcsPath: "gs://dataflow-templates-europe-west9/latest/flex/Yaml_Template",
				})), test.expectedState)
			})
		})
	}
}
