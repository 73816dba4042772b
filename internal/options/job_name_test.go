package options_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
)

// After a killed apply, the name conflict prevents a second job only if the generated name is unchanged.
func TestDefaultName_HashIsStable(t *testing.T) {
	for expected, launch := range map[string]*options.Resolved{
		"true-a28f8e09": options.Resolve(options.Program, options.Config{"sdk": "go", "command": []any{"true"}}),
		"orders-50b4855f": options.Resolve(options.Flex, options.Config{
			"container_spec_gcs_path": "gs://example-bucket/orders.json", "project": "example-project", "region": "us-central1",
			"max_workers": 5.0, "enable_streaming_engine": true, "subnetwork": "default", "zone": "us-central1-a",
			"parameters": map[string]any{"input": "a"}, "labels": map[string]any{"team": "data"}, "additional_experiments": []any{"b", "a"},
		}),
		"word-count-933e4079": options.Resolve(options.Classic, options.Config{
			"template_gcs_path": "gs://example-bucket/Word_Count", "project": "example-project", "region": "us-central1",
			"triggers": map[string]any{"digest": "abc"}, "on_delete": "cancel", "parameters": map[string]any{"maxNumWorkers": "3"},
			"additional_experiments": []any{"use_runner_v2"},
		}),
		// Raw forms of the options that have a nested attribute.
		"orders-feacf09b": options.Resolve(options.Flex, options.Config{
			"container_spec_gcs_path": "gs://example-bucket/orders.json", "parameters": map[string]any{"useStorageWriteApi": "true", "input": "a"},
			"additional_experiments":      []any{"use_network_tags=b;a", "enable_portable_runner", "enable_streaming_engine", "enable_secure_boot"},
			"dataflow_service_options":    []any{"worker_accelerator=type:nvidia-l4;count:1;install-nvidia-driver", "enable_lineage"},
			"additional_pipeline_options": []any{"appName=orders", "logMdc=false"},
		}),
		"orders-a5c44fb8": options.Resolve(options.Program, options.Config{
			"sdk": "python", "command": []any{"python3", "orders.py"}, "runner": "flink", "parameters": map[string]any{"parallelism": "2"},
			"additional_pipeline_options": []any{"operator_chaining", "environment_type=loopback"}, "additional_experiments": []any{"beam_fn_api"},
		}),
		"orders-2aaa704a": options.Resolve(options.Program, options.Config{
			"sdk": "java", "command": []any{"java", "-jar", "orders.jar"}, "runner": "TestDataflowRunner", "max_cache_memory_usage_mb": 0.0,
			"additional_experiments":   []any{"flexible_resource_scheduling", "shuffle_mode=service", "delayed_launch", "block_project_ssh_keys"},
			"dataflow_service_options": []any{"pause_on_failure", "pause_on_failure=pause_duration:1d"},
		}),
	} {
		if actual := launch.DefaultName(); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}
