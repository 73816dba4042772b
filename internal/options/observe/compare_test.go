package observe_test

import (
	"maps"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

func TestCompareChange_ImportedJob(t *testing.T) {
	const moved = `"container_spec_gcs_path": "gs://example-bucket/spec.json"`
	for _, c := range []struct {
		response, state, config string
		expected                observe.MatchResult
	}{
		{describedClassic, ``, `"template_gcs_path": "gs://example-templates/copy"`, observe.Match},
		{describedClassic, ``, `"template_gcs_path": "gs://example-templates/other"`, observe.Mismatch},
		{describedClassic, ``, `"max_workers": null, "labels": {}, "parameters": null`, observe.Match},
		{describedClassic, ``, `"machine_type": "n1-standard-1", "network": "global/networks/default"`, observe.Match},
		{describedClassic, ``, `"machine_type": "n1-highmem-8"`, observe.Mismatch},
		{describedClassic, ``, `"subnetwork": "pipelines"`, observe.Mismatch},
		{describedClassic, ``, `"num_workers": 2`, observe.Unverified},
		{describedClassic, ``, `"parameters": {"apiKey": "hunter2"}`, observe.Unverified},
		{describedClassic, ``, `"parameters": {"new": "a"}`, observe.Mismatch},
		{describedJavaFlex, ``, `"parameters": {"ratio": "1.50", "dedupe": "FALSE", "columns": "[\"a\", \"b\"]", "window": "5m"}`, observe.Match},
		{describedJavaFlex, ``, `"parameters": {"since": "1700000000000000001"}`, observe.Match},
		{describedJavaFlex, ``, `"parameters": {"ratio": "2"}`, observe.Mismatch},
		{describedJavaFlex, ``, `"parameters": {"filter": "a"}`, observe.Mismatch},
		{describedJavaFlex, ``, `"parameters": {"new": "a"}`, observe.Mismatch},
		{describedJavaFlex, ``, `"additional_experiments": ["mine", "enable_secure_boot"]`, observe.Match},
		{describedJavaFlex, ``, `"additional_experiments": ["other"]`, observe.Unverified},
		{describedPythonFlex, ``, `"parameters": {"table": "a.b", "read_by_argparse": "a"}`, observe.Unverified},
		{describedPythonFlex, ``, `"parameters": {"table": "c.d"}`, observe.Mismatch},
		{describedPythonFlex, moved, `"parameters": {"new": "a"}`, observe.Mismatch},
	} {
		observed := observe.ReadJob(decodeJSON(t, c.response), options.Classic)
		observed.Config[options.Region] = "us-central1"
		maps.Copy(observed.Config, decodeJSON(t, "{"+c.state+"}"))
		state := options.Resolve(observed.Kind, observed.Config)
		config := state.With(decodeJSON(t, "{"+c.config+"}"))
		changes, actual := options.Diff(state, config), observe.Match
		for _, change := range changes {
			actual = max(actual, observed.ObservedOptions.CompareChange(change, state, config))
		}
		if actual != c.expected || len(changes) == 0 {
			t.Errorf("a %s job with {%s}: %d changes and verdict %d, expected verdict %d", observed.SDK, c.config, len(changes), actual, c.expected)
		}
	}
}
