package options_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestBuildArguments_LaunchModes(t *testing.T) {
	for _, c := range []struct {
		sdk    string
		launch options.Launch
		flags  string
	}{
		{"java", options.Launch{Async: true}, "--runner=DataflowRunner"},
		{"python", options.Launch{Async: true}, "--runner=DataflowRunner --no_wait_until_finish"},
		{"go", options.Launch{Async: true}, "--runner=dataflow --async=true"},
		{"java", options.Launch{Restore: true}, "--runner=DataflowRunner --createFromSnapshot=s"},
		{"java", options.Launch{Update: true}, `--runner=DataflowRunner --transformNameMapping={"a":"b"} --update=true`},
		{"python", options.Launch{Update: true}, `--runner=DataflowRunner --streaming --transform_name_mapping={"a":"b"} --update`},
	} {
		r := options.Resolve(options.Program, options.Config{
			"sdk": c.sdk, "runner": "dataflow", "create_from_snapshot": "s", "transform_name_mapping": map[string]any{"a": "b"},
		})
		if diff := cmp.Diff(strings.Fields(c.flags), r.BuildArguments(c.launch)); diff != "" {
			t.Errorf("%s with %+v (-expected +actual):\n%s", c.sdk, c.launch, diff)
		}
	}
}

// Go keeps only the last of a repeated flag.
func TestBuildArguments_GoJoinsListItems(t *testing.T) {
	r := options.Resolve(options.Program, options.Config{
		"sdk": "go", "use_runner_v2": true, "additional_experiments": []any{"a"}, "parameters": map[string]any{"experiments": "b"},
		"enable_prime": true, "min_workers": 2.0, "additional_pipeline_options": []any{"dataflow_service_options=c"},
	})
	expected := []string{"--runner=prism", "--experiments=a,b,use_runner_v2", "--dataflow_service_options=c,enable_prime,min_num_workers=2"}
	if diff := cmp.Diff(expected, r.BuildArguments(options.Launch{})); diff != "" {
		t.Error(diff)
	}
}

func TestBuildTemplateEnvironment_RejectsUnsendableOptions(t *testing.T) {
	for expectedMessage, config := range map[string]options.Config{
		"worker_cache_mb must be spelled for the template's language": {"worker_cache_mb": 200.0},
		"whose SDK has no worker_cache_mb option":                     {"worker_cache_mb": 200.0, "sdk": "go"},
		"max_workers must be a whole number":                          {"max_workers": -1.0},
	} {
		if _, err := options.Resolve(options.Flex, config).BuildTemplateEnvironment(options.Launch{}); err == nil ||
			!strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("%v: actual %v, expected %q", config, err, expectedMessage)
		}
	}
}

func TestBuildScalingUpdate_ResetsUnsetOptions(t *testing.T) {
	r := options.Resolve(options.Flex, options.Config{"latency_tier": "HIGH_LATENCY", "min_workers": 2.0})
	params, mask := r.BuildScalingUpdate([]string{"latency_tier", "max_workers", "worker_utilization_hint"})
	if diff := cmp.Diff(map[string]any{"latencyTier": "high_latency", "maxNumWorkers": 100.0}, params); diff != "" {
		t.Error(diff)
	}
	const expectedMask = "runtime_updatable_params.max_num_workers,runtime_updatable_params.worker_utilization_hint," +
		"runtime_updatable_params.latency_tier"
	if mask != expectedMask {
		t.Errorf("mask = %s, expected %s", mask, expectedMask)
	}
}

func TestBuildScalingUpdate_ResetsLatencyTierByMask(t *testing.T) {
	params, mask := options.Resolve(options.Flex, options.Config{}).BuildScalingUpdate([]string{"latency_tier"})
	if len(params) > 0 || mask != "runtime_updatable_params.latency_tier" {
		t.Errorf("params = %v and mask = %s, expected only the mask", params, mask)
	}
}

func TestParseScalingValues_KeepsValidValues(t *testing.T) {
	actual := options.ParseScalingValues(map[string]any{"latencyTier": "high-latency", "minNumWorkers": 0.0, "maxNumWorkers": 9.0,
		"workerUtilizationHint": 0.8})
	if diff := cmp.Diff(map[string]string{"latency_tier": "high_latency", "max_workers": "9", "worker_utilization_hint": "0.8"},
		actual); diff != "" {
		t.Error(diff)
	}
}
