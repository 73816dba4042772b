//go:build conformance

package conformance_test

import "terraform.local/terraform-provider-beam/internal/options"

// parserCase is an attribute's value and the expected result in each SDK's parser: "NAME" for the configured value,
// "NAME+" if the parser appends it to a default list, or "NAME=JSON". The result is empty for an SDK without the
// option.
type parserCase struct {
	attribute            string
	value                any
	java, python, golang string
}

func (r parserCase) getExpectation(sdk options.SDK) string {
	return map[options.SDK]string{options.Java: r.java, options.Python: r.python, options.Go: r.golang}[sdk]
}

// newItemCase is for an option that all three SDKs take as an entry of a list.
func newItemCase(attribute string, value any, list [3]string, text string) parserCase {
	expected := "=" + encodeJSON([]string{text})
	return parserCase{attribute, value, list[0] + expected, list[1] + expected, list[2] + expected}
}

var (
	experiments    = [3]string{"experiments", "experiments", "experiments"}
	serviceOptions = [3]string{"dataflowServiceOptions", "dataflow_service_options", "dataflow_service_options"}
)

const (
	kmsKey   = "projects/other-project/locations/europe-west1/keyRings/pipelines/cryptoKeys/orders"
	diskType = `"compute.googleapis.com/projects//zones//diskTypes/hyperdisk-balanced"`
)

// commonParserCases is part of each of the launches.
var commonParserCases = []parserCase{
	{"name", "orders", "jobName", "job_name", "job_name"},
	{"project", "other-project", "project", "project", "project"},
	{"region", "europe-west1", "region", "region", "region"},
	{"runner", "dataflow", `runner="org.apache.beam.runners.dataflow.DataflowRunner"`, `runner="DataflowRunner"`, "runner"},
	{"staging_location", "gs://example-bucket/staging", "stagingLocation", "staging_location", "staging_location"},
}

// parserCasesByLaunch splits the options into launches, since some are mutually exclusive.
var parserCasesByLaunch = map[string][]parserCase{
	"update": {
		{"update", true, "update", "update", "update"},
		{
			"transform_name_mapping", attributes{`Read/"a,b"`: "c=d", "Gone": ""}, "transformNameMapping", "transform_name_mapping",
			"transform_name_mapping",
		},
		{"worker_zone", "europe-west1-b", "workerZone", "worker_zone", "worker_zone"},
		{"temp_location", "gs://example-bucket/temp files", "tempLocation", "temp_location", "temp_location"},
		{"gcp_temp_location", "gs://example-bucket/gcp-temp", "gcpTempLocation", "", ""},
		{"num_workers", 3, "numWorkers", "num_workers", "num_workers"},
		{"max_workers", 10, "maxNumWorkers", "max_num_workers", "max_num_workers"},
		newItemCase("min_workers", 2, serviceOptions, "min_num_workers=2"),
		newItemCase("worker_utilization_hint", 0.35, serviceOptions, "worker_utilization_hint=0.35"),
		newItemCase("latency_tier", "high_latency", experiments, "enable_latency_tier_lightweight_update=high_latency"),
		{"autoscaling_algorithm", "THROUGHPUT_BASED", "autoscalingAlgorithm", "autoscaling_algorithm", "autoscaling_algorithm"},
		{"machine_type", "n4-standard-4", "workerMachineType", "machine_type", "worker_machine_type"},
		{"min_cpu_platform", "AMD Milan", "minCpuPlatform", "min_cpu_platform", "min_cpu_platform"},
		{
			"resource_hints", []string{"min_ram=8GB", "accelerator=type:nvidia-l4;count:1;install-nvidia-driver"},
			"resourceHints", "resource_hints", "resource_hints",
		},
		{
			"number_of_worker_harness_threads", 7, "numberOfWorkerHarnessThreads", "number_of_worker_harness_threads",
			"number_of_worker_harness_threads",
		},
		{"disk_size_gb", 55, "diskSizeGb", "disk_size_gb", "disk_size_gb"},
		newItemCase("streaming_boot_disk_size_gb", 80, experiments, "streaming_boot_disk_size_gb=80"),
		{"worker_disk_type", "hyperdisk-balanced", "workerDiskType=" + diskType, "disk_type=" + diskType, "disk_type=" + diskType},
		{"disk_provisioned_iops", 3500, "diskProvisionedIops", "disk_provisioned_iops", "disk_provisioned_iops"},
		{
			"disk_provisioned_throughput_mibps", 200, "diskProvisionedThroughputMibps", "disk_provisioned_throughput_mibps",
			"disk_provisioned_throughput_mibps",
		},
		{"sdk_container_image", "registry.example/beam/orders:1.0", "sdkContainerImage", "sdk_container_image", "sdk_container_image"},
		newItemCase("use_runner_v2", true, experiments, "use_runner_v2"),
		{"network", "pipelines", "network", "network", "network"},
		{"subnetwork", "regions/europe-west1/subnetworks/workers", "subnetwork", "subnetwork", "subnetwork"},
		{"ip_configuration", "WORKER_IP_PRIVATE", "usePublicIps=false", "use_public_ips=false", "no_use_public_ips=true"},
		{
			"service_account_email", "etl@other-project.iam.gserviceaccount.com", "serviceAccount", "service_account_email", "service_account_email",
		},
		{"gcp_oauth_scopes", []string{"https://scopes.example/one", "https://scopes.example/two"}, "gcpOauthScopes", "gcp_oauth_scopes+", ""},
		{"kms_key_name", kmsKey, "dataflowKmsKey", "dataflow_kms_key", "dataflow_kms_key"},
		newItemCase("streaming_mode", "AT_LEAST_ONCE", serviceOptions, "streaming_mode_at_least_once"),
		{"update_compatibility_version", "2.60.0", "updateCompatibilityVersion", "update_compatibility_version", ""},
		{"parameters", attributes{"text": "a, b"}, `text="a, b"`, `text="a, b"`, `text="a, b"`},
		{"labels", attributes{"team": "data", "empty": ""}, "labels", "labels", "labels"},
		{"additional_experiments", []string{"one", "two=a=b c"}, "experiments", "experiments", "experiments"},
		{
			"dataflow_service_options", []string{"three", "four=d;e"}, "dataflowServiceOptions", "dataflow_service_options",
			"dataflow_service_options",
		},
		{"files_to_stage", []string{"a b.jar", "c.jar"}, "filesToStage", "files_to_stage", ""},
		{"worker_binary", "bin/worker", "", "", "worker_binary"},
		{"requirements_file", "requirements.txt", "", "requirements_file", ""},
		{"setup_file", "./setup.py", "", "setup_file", ""},
		{"extra_packages", []string{"one.whl", "two.tar.gz"}, "", "extra_packages", ""},
		{"sdk_location", "container", "", "sdk_location", ""},
		{"save_main_session", true, "", "save_main_session", ""},
		{"pickle_library", "cloudpickle", "", "pickle_library", ""},
		{"hot_key_logging_enabled", true, "hotKeyLoggingEnabled", "enable_hot_key_logging", ""},
		{"default_sdk_harness_log_level", "warning", `defaultSdkHarnessLogLevel="WARN"`, `default_sdk_harness_log_level="WARNING"`, ""},
		{
			"sdk_harness_log_level_overrides", attributes{"a.b": "DEBUG", "c": "ERROR"}, "sdkHarnessLogLevelOverrides",
			"sdk_harness_log_level_overrides", "",
		},
		{"dump_heap_on_oom", true, "dumpHeapOnOOM", "", ""},
		{"save_heap_dumps_to_gcs_path", "gs://example-bucket/dumps", "saveHeapDumpsToGcsPath", "", ""},
		{
			"element_processing_timeout_minutes", 15, "elementProcessingTimeoutMinutes", "element_processing_timeout_minutes",
			`element_processing_timeout=900e9`,
		},
		{"max_cache_memory_usage_mb", 512, "maxCacheMemoryUsageMb", "max_cache_memory_usage_mb", ""},
		{"max_cache_memory_usage_percent", 12.5, "maxCacheMemoryUsagePercent", "", ""},
		{"worker_cache_mb", 256, "workerCacheMb", "", ""},
	},
	"restore": {
		{"create_from_snapshot", "2027-01-04_10_00_00-123", "createFromSnapshot", "create_from_snapshot", ""},
		{"streaming", true, "streaming", "streaming", ""},
		{"enable_streaming_engine", true, "enableStreamingEngine", "enable_streaming_engine", ""},
		{"zone", "europe-west1-c", "zone", "zone", "zone"},
		{"autoscaling_algorithm", "NONE", "autoscalingAlgorithm", "autoscaling_algorithm", "autoscaling_algorithm"},
		newItemCase("enable_prime", true, serviceOptions, "enable_prime"),
		{"ip_configuration", "WORKER_IP_PUBLIC", "usePublicIps=true", "use_public_ips=true", "use_public_ips=true"},
		{"save_main_session", false, "", "save_main_session", ""},
		{"additional_pipeline_options", []string{"text=-a, b"}, `text="-a, b"`, `text="-a, b"`, `text="-a, b"`},
	},
	"flexrs": {
		{"flexrs_goal", "COST_OPTIMIZED", "flexRSGoal", "flexrs_goal", `flexrs_goal="FLEXRS_COST_OPTIMIZED"`},
		{"worker_region", "europe-west4", "workerRegion", "worker_region", "worker_region"},
		newItemCase("enable_prime", false, serviceOptions, "enable_prime=false"),
	},
}
