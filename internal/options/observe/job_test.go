package observe_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// These responses have the structure of Dataflow's, with a sample of the values that the service adds.
const (
	describedClassic = `{
  "type": "JOB_TYPE_BATCH", "location": "us-central1",
  "labels": {"goog-dataflow-provided-template-name": "copy", "goog-dataflow-provided-template-type": "legacy", "team": "data"},
  "environment": {
    "experiments": ["enable_oom_sampler", "primeflex_slow_start_seconds=3600"], "userAgent": {"name": "Apache Beam SDK for Java"},
    "serviceAccountEmail": "123456789012-compute@developer.gserviceaccount.com",
    "tempStoragePrefix": "storage.googleapis.com/example-bucket/tmp",
    "sdkPipelineOptions": {"options": {"source": null, "jobName": "as-built", "workerMachineType": "n1-highmem-8",
      "filesToStage": ["/build/classes"]}},
    "workerPools": [{"autoscalingSettings": {"maxNumWorkers": 3}, "diskSizeGb": 30, "machineType": "n1-standard-1", "network": "default",
      "numWorkers": 2}]
  },
  "pipelineDescription": {"displayData": [
    {"key": "stagingLocation", "namespace": "org.apache.beam.runners.dataflow.options.DataflowPipelineOptions",
      "strValue": "gs://builder/staging/"},
    {"key": "templateLocation", "namespace": "org.apache.beam.runners.dataflow.options.DataflowPipelineOptions",
      "strValue": "gs://example-templates-us-central1/copy"},
    {"key": "maxNumWorkers", "namespace": "google.dataflow.v1beta3.TemplatesService", "int64Value": "3"},
    {"key": "gcpTempLocation", "namespace": "google.dataflow.v1beta3.TemplatesService", "strValue": "gs://example-bucket/tmp"},
    {"key": "source", "strValue": "gs://example-bucket/in"}, {"key": "apiKey", "strValue": "hunter2"}
  ]}}`

	describedJavaFlex = `{
  "type": "JOB_TYPE_STREAMING", "location": "us-central1", "labels": {"goog-dataflow-provided-template-type": "flex"},
  "environment": {
    "experiments": ["enable_secure_boot", "ek_regions=", "mine"],
    "tempStoragePrefix": "storage.googleapis.com/dataflow-staging-us-central1-123456789012/tmp",
    "sdkPipelineOptions": {
      "display_data": [{"key": "topic"}, {"key": "ratio"}, {"key": "dedupe"}, {"key": "columns"}, {"key": "since"}, {"key": "appName"}],
      "options": {
        "topic": "orders", "ratio": 1.5, "dedupe": false, "columns": ["a", "b"], "since": 1700000000000000001, "window": "5m",
        "filter": null,
        "appName": "Orders", "diskSizeGb": 0, "numWorkers": 2, "network": null, "enableStreamingEngine": false, "streaming": true,
        "update": true,
        "experiments": ["disable_runner_v2_reason=java_job_google_template", "enable_streaming_java_vmr", "mine"],
        "gcpOauthScopes": ["https://www.googleapis.com/auth/cloud-platform"], "labels": {"goog-dataflow-provided-template-type": "flex"},
        "serviceAccount": "123456789012-compute@developer.gserviceaccount.com",
        "userAgent": "Apache_Beam_SDK_for_Java/2.60.0(JRE_17_environment)",
        "stagingLocation": "gs://dataflow-staging-us-central1-123456789012/staging",
        "tempLocation": "gs://dataflow-staging-us-central1-123456789012/tmp",
        "templateLocation": "gs://dataflow-staging-us-central1-123456789012/staging/template_launches/1/job_object"
      }}}}`

	describedPythonFlex = `{
  "type": "JOB_TYPE_STREAMING", "location": "us-central1",
  "environment": {
    "userAgent": {"name": "Apache Beam Python 3.12 SDK"},
    "sdkPipelineOptions": {"options": {
      "table": "a.b", "no_use_public_ips": false, "enable_streaming_engine": true, "sdk_location": "container", "direct_num_workers": 1,
      "experiments": ["beam_fn_api", "use_runner_v2", "use_unified_worker"], "machine_type": "n2-standard-2",
      "temp_location": "gs://example-bucket/tmp/orders.1700000000.123456",
      "staging_location": "gs://example-bucket/tmp/orders.1700000000.123456",
      "template_location": "gs://example-bucket/tmp/template_launches/1/job_object"
    }}}}`

	describedGoProgram = `{
  "type": "JOB_TYPE_BATCH", "location": "us-central1",
  "environment": {
    "userAgent": {"name": "Apache Beam SDK for Go"},
    "sdkPipelineOptions": {
      "options": {"project": "example-project", "pipelineUrl": "gs://example-bucket/staging/model"},
      "beam:option:go_options:v1": {"options": {"table": "a.b", "hooks": "{}", "staging_location": "gs://example-bucket/staging"}}
    }}}`
)

func decodeJSON(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestObserveJob_ReturnsOnlyRequestedOptions(t *testing.T) {
	for name, c := range map[string]struct {
		response, config          string
		kind                      options.Kind
		secretNames, invalidNames []string
	}{
		"classic": {response: describedClassic, kind: options.Classic, secretNames: []string{"apiKey"}, config: `{
			"template_gcs_path": "gs://example-templates-us-central1/copy", "temp_location": "gs://example-bucket/tmp", "max_workers": 3,
			"labels": {"team": "data"}, "parameters": {"source": "gs://example-bucket/in"}}`},
		"Java Flex": {response: describedJavaFlex, kind: options.Flex, invalidNames: []string{"since"}, config: `{
			"num_workers": 2, "additional_experiments": ["mine"],
			"parameters": {"topic": "orders", "ratio": "1.5", "dedupe": "false", "columns": "a,b"}}`},
		"Python Flex": {response: describedPythonFlex, kind: options.Flex, config: `{
			"machine_type": "n2-standard-2", "temp_location": "gs://example-bucket/tmp", "parameters": {"table": "a.b"}}`},
		"Go program": {response: describedGoProgram, kind: options.Program, config: `{
			"sdk": "go", "runner": "dataflow", "staging_location": "gs://example-bucket/staging", "parameters": {"table": "a.b"}}`},
		"queued": {response: `{"labels": {"goog-dataflow-provided-template-type": "flex"}, "environment": {}}`, kind: options.Flex,
			config: `{}`},
		"garbled": {response: `{"labels": [], "environment": {"workerPools": [], "sdkPipelineOptions": {"options": 3}}, ` +
			`"pipelineDescription": "x"}`, config: `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			observed := observe.ReadJob(decodeJSON(t, c.response), options.Classic)
			expected := []any{c.kind, options.Config(decodeJSON(t, c.config)), c.secretNames, c.invalidNames}
			if diff := cmp.Diff(expected,
				[]any{observed.Kind, observed.Config, observed.SecretParameterNames, observed.InvalidParameterNames}); diff != "" {
				t.Errorf("(-expected +actual):\n%s", diff)
			}
		})
	}
}
