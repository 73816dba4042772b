package options_test

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestParseDefaults_ReportsInvalidValues(t *testing.T) {
	for expected, attribute := range map[string]map[string]any{
		"default_options.service_account_email must be":             {"service_account_email": "workers"},
		"default_options.service_options.network_tags must be":      {"service_options": map[string]any{"network_tags": []any{"Not A Tag"}}},
		"cannot be set together with default_options.worker_zone":   {"worker_zone": "us-central1-a", "worker_region": "us-east1"},
		"cannot be set together with default_options.enable_prime":  {"enable_prime": true, "machine_type": "n2-standard-2"},
		"must be at most default_options.max_workers, which is 2, ": {"num_workers": 3.0, "max_workers": 2.0},
	} {
		if _, actual := options.ParseDefaults(attribute); len(actual) != 1 || actual[0].Warning || !strings.Contains(actual[0].Detail, expected) {
			t.Errorf("ParseDefaults(%v) reports %v, expected one error with %q", attribute, actual, expected)
		}
	}
}

func TestSelectDefaults_SkipsFlagInCommandAndOtherSDK(t *testing.T) {
	own := options.Resolve(options.Program,
		options.Config{"sdk": "python", "runner": "dataflow", "command": []any{"python3", "main.py", "--machine_type=n2-standard-8"}})

	merged := own.SelectDefaults(options.Defaults{"machine_type": "n2-standard-2", "gcp_temp_location": "gs://example-bucket/temp",
		"network": "shared"}, nil, nil)

	if actual := merged.GetDefaults(); len(actual) != 1 || actual["network"] != "shared" {
		t.Errorf("the defaults are %v, expected only network", actual)
	}
	if actual, expected := merged.DefaultName(), own.DefaultName(); actual != expected {
		t.Errorf("the generated name is %s, expected %s", actual, expected)
	}
}
