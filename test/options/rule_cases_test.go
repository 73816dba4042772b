package options_test

import "strings"

// ruleCase is a configuration that yields exactly one diagnostic, or none.
type ruleCase struct {
	// target is a resource type, or the SDK of a program.
	target string
	// config has "; " between its lines. The finding must point at the first.
	config          string
	expectedMessage string
}

const (
	kmsKeyLine       = `kms_key_name = "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k"`
	tempLocationLine = `temp_location = "gs://b/temp"`
	flexRS           = `flexrs_goal = "COST_OPTIMIZED"`
	dataflow         = `runner = "dataflow"`
	countMessage     = "must be a whole number from 1 to 2147483647, such as `5`, but is "
	directoryMessage = "must be a Cloud Storage directory, such as `gs://example-bucket/"
	hostVPC          = `network = "projects/example-host/global/networks/shared"; project = "example-project"`
)

var invalidValues = []ruleCase{
	{
		classic, `template_gcs_path = "gs://bucket/"`,
		"template_gcs_path must be the path of a Cloud Storage object, such as `gs://example-bucket/templates/orders`, but is \"gs://bucket/\".",
	},
	{classic, `template_gcs_path = ""`, "must be the path of a Cloud Storage object"},
	{flex, `container_spec_gcs_path = "spec.json"`, "must be the path of a Cloud Storage object"},
	{flex, `image = "my image"; sdk = "java"; container_spec_gcs_path = null`, "must be a container image, such as"},
	{flex, `sdk = "scala"`, "must be one of `java`, `python`, `go`"},
	{"java", `sdk = ""`, "must be one of `java`, `python`, `go`"},
	{"java", `command = []`, "command must start with a program"},
	{"java", `command = ["", "x"]`, "command must start with a program"},
	{"java", `environment = { "A=B" = "c" }`, "must be a variable's name, without spaces or ="},
	{"java", `environment = { A = "b\u0000" }`, "contains a NUL character"},
	{"java", `secret_environment_wo = { "A B" = "c" }`, "must be a variable's name"},
	{flex, `secret_parameters_wo = { "--token" = "c" }`, "must be an option's name, without leading dashes"},
	{flex, `secret_parameters_wo_version = 1.5`, "must be a whole number"},
	{"java", `secret_environment_wo_version = 1.5`, "must be a whole number"},
	{flex, `max_workers = 5 / 2`, countMessage + `"2.5"`},
	{flex, `wait_until = "ready"`, "must be one of `submitted`, `running`, `done`"},
	{flex, `on_delete = "stop"`, "must be one of `drain`, `cancel`, `drain_then_cancel`"},
	{flex, `on_incompatible_update = "retry"`, "must be one of `fail`, `drain_and_relaunch`"},
	{flex, `on_external_update = "ignore"`, "must be one of `revert`, `keep`"},
	{flex, `desired_state = "paused"`, "must be one of `running`, `stopped`"},
	{flex, `restart_policy = "sometimes"`, "must be one of `always`, `on_failure`, `never`"},
	{flex, `deletion_policy = "KEEP"`, "must be one of `DELETE`, `PREVENT`, `ABANDON`"},
	{flex, `name = ""`, "must be a job's name, such as `orders`"},
	{flex, `project = ""`, "must be a project's ID, such as `example-project`"},
	{flex, `project = "My Project"`, "must be a project's ID"},
	{flex, `region = ""`, "must be a region, such as `us-central1`"},
	{flex, `region = "us-central1-a"`, "must be a region"},
	{"java", `runner = "my runner"`, "must be `direct`, `dataflow`"},
	{flex, `zone = "us-central1"`, "must be a zone, such as `us-central1-a`"},
	{flex, `worker_zone = "a"`, "must be a zone"},
	{flex, `worker_region = "europe"`, "must be a region"},
	{flex, `temp_location = "/tmp"`, "must be a Cloud Storage directory with no `@` before a digit or `*`"},
	{flex, `temp_location = "gs://b/temp@3"`, "with no `@` before a digit"},
	{"java", `temp_location = "/tmp"; ` + dataflow, "must be a Cloud Storage directory"},
	{"java", `temp_location = "/tmp"; parameters = { runner = "DataflowRunner" }`, "must be a Cloud Storage directory"},
	{"java", `temp_location = "/tmp"; additional_pipeline_options = ["--runner=DataflowRunner"]`, "must be a Cloud Storage directory"},
	{flex, `gcp_temp_location = "bucket/temp"`, directoryMessage},
	{flex, `staging_location = "s3://bucket/code"`, directoryMessage},
	{flex, `save_heap_dumps_to_gcs_path = "gs://"`, directoryMessage},
	{flex, `num_workers = -1`, countMessage + `"-1"`},
	{flex, `max_workers = 2147483648`, countMessage + `"2147483648"`},
	{flex, `min_workers = -1`, countMessage},
	{flex, `number_of_worker_harness_threads = -1`, countMessage},
	{flex, `disk_size_gb = -1`, countMessage},
	{flex, `streaming_boot_disk_size_gb = -1`, countMessage},
	{flex, `disk_provisioned_iops = -1`, countMessage},
	{flex, `disk_provisioned_throughput_mibps = -1`, countMessage},
	{flex, `element_processing_timeout_minutes = -1`, countMessage},
	{flex, `max_cache_memory_usage_mb = -1`, "must be a whole number from 0 to 2147483647"},
	{flex, `worker_cache_mb = -1`, "must be a whole number from 0 to 2147483647"},
	{flex, `worker_utilization_hint = 0.95`, "must be a number from 0.1 to 0.9, such as `0.5`"},
	{flex, `worker_utilization_hint = 0.09`, "must be a number from 0.1 to 0.9"},
	{flex, `max_cache_memory_usage_percent = 101`, "must be a number from 0 to 100"},
	{flex, `latency_tier = "fast"`, "must be one of `low_latency`, `medium_latency`, `high_latency`"},
	{flex, `autoscaling_algorithm = "ON"`, "must be one of `NONE`, `THROUGHPUT_BASED`"},
	{flex, `flexrs_goal = "CHEAP"`, "must be one of `COST_OPTIMIZED`, `SPEED_OPTIMIZED`"},
	{flex, `ip_configuration = "INTERNAL"`, "must be one of `WORKER_IP_PRIVATE`, `WORKER_IP_PUBLIC`"},
	{flex, `streaming_mode = "ONCE"`, "must be one of `AT_LEAST_ONCE`, `EXACTLY_ONCE`"},
	{flex, `machine_type = "n2 standard 4"`, "must be a machine type, such as `n2-standard-4`"},
	{flex, `launcher_machine_type = "large"`, "must be a machine type"},
	{flex, `min_cpu_platform = "AMD Milan, Rome"`, "must be the name of a CPU platform"},
	{flex, `resource_hints = ["ram=8GB"]`, "where NAME is min_ram, cpu_count"},
	{flex, `worker_disk_type = "ssd"`, "must be a disk type's name or path, such as `pd-ssd`"},
	{flex, `sdk_container_image = "-rm"`, "must be a container image"},
	{flex, `network = "my_network"`, "must be a network's name or self link"},
	{flex, `subnetwork = "us-central1/etl"`, "must be a subnetwork's name, path or self link"},
	{flex, `service_account_email = "serviceAccount:etl@p.iam.gserviceaccount.com"`, "an email address with no serviceAccount: prefix"},
	{flex, `gcp_oauth_scopes = ["drive"]`, "must be an OAuth scope URL"},
	{flex, `kms_key_name = "projects/p/locations/l/keyRings/r/cryptoKeys/k/cryptoKeyVersions/1"`, "must be a key's full name"},
	{"java", `create_from_snapshot = "my snapshot"`, "must be a snapshot's ID"},
	{flex, `update_compatibility_version = "2.60"`, "must be a Beam version, such as `2.60.0`"},
	{flex, `parameters = { "--input" = "a" }`, "A key of parameters must be an option's name, without leading dashes"},
	{flex, `parameters = { "" = "a" }`, "A key of parameters must be an option's name"},
	{flex, `parameters = { input = "a", "input " = "b" }`, `has the key "input" twice`},
	{flex, `parameters = { maxNumWorkers = "many" }`, `parameters["maxNumWorkers"] ` + countMessage + `"many"`},
	{flex, `parameters = { enableStreamingEngine = "yes" }`, "must be one of `true`, `false`"},
	{flex, `parameters = { usePublicIps = "no" }`, `parameters["usePublicIps"] must be one of ` + "`true`, `false`"},
	{flex, `parameters = { no_use_public_ips = "yes" }`, `parameters["no_use_public_ips"] must be one of ` + "`true`, `false`"},
	{flex, `parameters = { labels = "team" }`, "must be one JSON object of strings"},
	{flex, `labels = { Team = "data" }`, "A key of labels must be 1 to 63 lower-case letters"},
	{flex, `labels = { team = "Data" }`, `labels["team"] must be at most 63 lower-case letters`},
	{flex, `labels = { team = "` + strings.Repeat("語", 43) + `" }`, "at most 128 bytes"},
	{flex, `labels = { team = "` + strings.Repeat("a", 64) + `" }`, "must be at most 63 lower-case letters"},
	{flex, `labels = { ` + strings.Repeat("a", 64) + ` = "a" }`, "A key of labels must be 1 to 63"},
	{flex, `labels = { for i in range(62) : "k${i}" => "v" }`, "A job can have 61 labels"},
	{flex, `labels = { terraform-beam-launch = "x" }`, "it marks each launch"},
	{flex, `additional_experiments = ["a,b"]`, "must be NAME or NAME=VALUE, without commas or leading dashes"},
	{
		flex, `additional_experiments = ["streaming_boot_disk_size_gb=big"]`,
		`"streaming_boot_disk_size_gb=big" in additional_experiments ` + countMessage,
	},
	{flex, `dataflow_service_options = ["--a"]`, "without commas or leading dashes"},
	{flex, `additional_pipeline_options = ["tuning fast"]`, "must be NAME=VALUE, or NAME for a flag"},
	{"java", `files_to_stage = ["a.jar,b.jar"]`, "must be a local path without commas"},
	{"python", `extra_packages = ["helpers"]`, "must be the path of a .tar, .tar.gz, .whl or .zip file"},
	{"python", `pickle_library = "pickle"`, "must be one of `default`, `cloudpickle`, `dill`, `dill_unsafe`"},
	{flex, `default_sdk_harness_log_level = "LOUD"`, "must be a log level of the pipeline's SDK, such as `DEBUG`"},
	{"java", `default_sdk_harness_log_level = "CRITICAL"`, "For the Java SDK, default_sdk_harness_log_level must be one of `OFF`"},
	{
		"python", `sdk_harness_log_level_overrides = { a = "TRACE" }`,
		"For the Python SDK, sdk_harness_log_level_overrides must be a number or one of",
	},
	{flex, `sdk_harness_log_level_overrides = { a = "" }`, "must be a log level"},
}

var invalidCombinations = []ruleCase{
	{flex, `image = "example.com/launcher"; sdk = "java"`, "image cannot be set together with container_spec_gcs_path"},
	{flex, `container_spec_gcs_path = ""`, `container_spec_gcs_path = "gs://BUCKET/PATH.json"`},
	{flex, `sdk = ""; image = "example.com/launcher"; container_spec_gcs_path = null`, "image needs sdk"},
	{flex, `num_workers = 10; max_workers = 9`, "num_workers must be at most max_workers, which is 9, but is 10."},
	{flex, `min_workers = 5; parameters = { maxNumWorkers = 4 }`, `min_workers must be at most parameters["maxNumWorkers"]`},
	{flex, `worker_zone = "us-central1-a"; zone = "us-central1-a"`, "worker_zone cannot be set together with zone"},
	{flex, `worker_region = "us-west1"; zone = "us-central1-a"`, "worker_region cannot be set together with zone"},
	{flex, `worker_region = "us-west1"; worker_zone = "us-west1-a"`, "worker_region cannot be set together with worker_zone"},
	{
		flex, `additional_experiments = ["worker_region=us-west1"]; zone = "us-west1-a"`,
		`"worker_region=us-west1" in additional_experiments cannot be set together with zone`,
	},
	{flex, hostVPC, "For Shared VPC, set subnetwork to a self link"},
	{flex, hostVPC + `; subnetwork = "etl"`, "For Shared VPC, set subnetwork to a self link"},
	{flex, hostVPC + `; subnetwork = "regions/us-central1/subnetworks/etl"`, "For Shared VPC, set subnetwork to a self link"},
	{flex, `machine_type = "n2-standard-4"; enable_prime = true`, "Dataflow Prime chooses the machines"},
	{
		flex, `min_cpu_platform = "AMD Milan"; dataflow_service_options = ["enable_prime"]`,
		`together with "enable_prime" in dataflow_service_options`,
	},
	{flex, `sdk_container_image = "example.com/worker"; use_runner_v2 = false`, "a custom container needs Runner v2"},
	{flex, `autoscaling_algorithm = "NONE"; ` + flexRS, "FlexRS scales and places the workers itself"},
	{flex, `zone = "us-central1-a"; ` + flexRS, "FlexRS scales and places the workers itself"},
	{flex, `worker_zone = "us-central1-a"; ` + flexRS, "FlexRS scales and places the workers itself"},
	{flex, `enable_streaming_engine = true; ` + flexRS, "FlexRS is for batch jobs"},
	{"java", `streaming = true; ` + flexRS + "; " + dataflow, "FlexRS is for batch jobs"},
	{flex, `enable_prime = true; ` + flexRS, "Dataflow Prime has no FlexRS"},
	{flex, `machine_type = "m3-ultramem-32"; ` + flexRS, "FlexRS has no M2, M3 or H3 machines"},
	{flex, `resource_hints = ["accelerator=type:nvidia-l4;count:1"]; ` + flexRS, "FlexRS has no GPUs"},
	{flex, `dataflow_service_options = ["worker_accelerator=type:nvidia-l4;count:1"]; ` + flexRS, "FlexRS has no GPUs"},
	{
		flex, `dataflow_service_options = ["worker_accelerator=type:nvidia-l4"]; additional_experiments = ["a"]; ` + flexRS, "FlexRS has no GPUs",
	},
	{flex, kmsKeyLine + "; " + tempLocationLine + `; region = "us-east1"`, "is in us-central1, but must be in us-east1"},
	{flex, kmsKeyLine + "; " + tempLocationLine + `; worker_zone = "us-east1-b"`, "is in us-central1, but must be in us-east1"},
	{"go", `staging_location = ""; ` + dataflow, "A Go program needs staging_location on Dataflow"},
	{"python", `project = "123456789"; ` + dataflow, "The Python SDK refuses a project number"},
	{"python", `parameters = { text = "--" }`, `drops a value that is only "--", so parameters["text"] needs another`},
	{"python", `additional_pipeline_options = ["text=--"]`, `drops a value that is only "--"`},
	{"python", `use_runner_v2 = false`, "The Python SDK always uses Runner v2"},
	{flex, `dump_heap_on_oom = true; sdk = "python"`, "The Python SDK has no dump_heap_on_oom option"},
	{classic, `worker_cache_mb = 200; sdk = "python"`, "The Python SDK has no worker_cache_mb option"},
	{"java", `create_from_snapshot = "s"`, `needs runner = "dataflow"`},
	{"java", `create_from_snapshot = "s"; ` + dataflow, "create_from_snapshot needs Streaming Engine"},
	{"java", `min_workers = 2; ` + dataflow, "min_workers needs Streaming Engine"},
	{flex, `worker_utilization_hint = 0.5; enable_streaming_engine = false`, "worker_utilization_hint needs Streaming Engine"},
	{flex, `latency_tier = "low_latency"; enable_streaming_engine = false`, "latency_tier needs Streaming Engine"},
	{"java", `autoscaling_algorithm = "THROUGHPUT_BASED"; streaming = true; ` + dataflow, "needs max_workers to autoscale"},
	{"java", `wait_until = "done"; streaming = true; ` + dataflow, `must be "running" or "submitted" for a streaming job`},
}

var duplicateOptions = []ruleCase{
	{
		flex, `parameters = { maxNumWorkers = 4 }; max_workers = 8`,
		`max_workers and parameters["maxNumWorkers"] set the same option to different values`,
	},
	{flex, `parameters = { maxNumWorkers = 4, max_num_workers = 5 }`, `parameters["maxNumWorkers"] and parameters["max_num_workers"]`},
	{flex, `parameters = { enableStreamingEngine = true }; enable_streaming_engine = false`, "set the same option to different values"},
	{flex, `parameters = { usePublicIps = true }; ip_configuration = "WORKER_IP_PRIVATE"`, "set the same option to different values"},
	{flex, `parameters = { labels = "{\"team\":\"a\"}" }; labels = { team = "b" }`, "set the same option to different values"},
	{
		flex, `additional_pipeline_options = ["workerCacheMb=1"]; worker_cache_mb = 2`,
		`worker_cache_mb and "workerCacheMb=1" in additional_pipeline_options`,
	},
	{
		flex, `additional_pipeline_options = ["input=a"]; parameters = { input = "b" }`,
		`parameters["input"] and "input=a" in additional_pipeline_options`,
	},
	{flex, `additional_experiments = ["disable_runner_v2"]; use_runner_v2 = true`, "set the same option to different values"},
	{flex, `additional_experiments = ["min_num_workers=3"]; min_workers = 2`, "set the same option to different values"},
	{
		flex, `parameters = { token = "a" }; secret_parameters_wo = { token = "b" }; secret_parameters_wo_version = 1`,
		`parameters["token"] is also in secret_parameters_wo`,
	},
	{
		"go", `environment = { TOKEN = "a" }; secret_environment_wo = { TOKEN = "b" }; secret_environment_wo_version = 1`,
		`environment["TOKEN"] is also in secret_environment_wo`,
	},
	{flex, `parameters = { update = true }`, "The provider sets it when a change updates a streaming job"},
	{"go", `additional_pipeline_options = ["async"]`, "The provider sets it from `wait_until`"},
	{"java", `parameters = { impersonateServiceAccount = "a@example.com" }; ` + dataflow, "Set the provider's `impersonate_service_account`"},
	{"python", `command = ["python3", "p.py", "--runner=DataflowRunner"]`, `Set the attribute instead, such as runner = "dataflow"`},
	{"python", `command = ["python3", "p.py", "--runner", "DataflowRunner"]`, "Remove --runner from command"},
}

var warningCases = []ruleCase{
	{"java", kmsKeyLine + "; " + dataflow, "kms_key_name needs temp_location"},
	{flex, `disk_size_gb = 25`, "disk_size_gb = 25 is below the 30 GB that Google advises"},
	{flex, `streaming_boot_disk_size_gb = 10`, "is below the 30 GB"},
	{flex, `max_workers = 1001`, "is above the 1000 workers"},
	{flex, `subnetwork = "regions/us-west1/subnetworks/etl"; region = "us-east1"`, "is not in us-east1, where the workers run"},
	{flex, `on_delete = "drain_then_cancel"; skip_wait_on_job_termination = true`, "a destroy ends as soon as the drain starts"},
	{flex, `parameters = { no_use_public_ips = "" }`, "is empty, so it is not sent"},
}

// validCases are common ways to write Dataflow jobs, and the boundary values of the rules.
var validCases = []ruleCase{
	{
		target: flex,
		config: `parameters = { filter = null, prefix = "", shards = 3, strict = true, password = "hunter2" }; labels = { team = null }`,
	},
	{
		target: flex,
		config: `service_account_email = ""; subnetwork = ""; network = ""; machine_type = ""; launcher_machine_type = ""; ip_configuration = ""`,
	},
	{
		target: flex,
		config: `max_workers = 0; num_workers = 0; disk_size_gb = 0; additional_experiments = []; ` +
			`labels = {}; parameters = {}; kms_key_name = null`,
	},
	{target: flex, config: `network = "projects/example-project/global/networks/etl"; project = "example-project"`},
	{
		target: flex,
		config: `network = "https://www.googleapis.com/compute/v1/projects/example-project/global/networks/etl"; project = "123456789"`,
	},
	{
		target: flex,
		config: hostVPC + `; subnetwork = "https://www.googleapis.com/compute/v1/projects/example-host/regions/us-central1/subnetworks/etl"`,
	},
	{
		target: classic,
		config: `region = "https://www.googleapis.com/compute/v1/projects/p/regions/europe-west10"; project = "example.com:legacy"`,
	},
	{target: classic, config: `zone = "https://www.googleapis.com/compute/v1/projects/p/zones/northamerica-northeast1-b"; subnetwork = "etl"`},
	{
		target: classic,
		config: `name = "gcs_to_pubsub"; on_delete = "CANCEL"; deletion_policy = "abandon"; ip_configuration = "WORKER_IP_UNSPECIFIED"`,
	},
	{target: flex, config: `additional_experiments = ["use_network_tags=a;b", "enable_stackdriver_agent_metrics", "", null]`},
	{
		target: flex,
		config: `additional_pipeline_options = ["numberOfWorkerHarnessThreads=20"]; parameters = { defaultSdkHarnessLogLevel = "DEBUG" }`,
	},
	{
		target: flex,
		config: `parameters = { maxNumWorkers = 4, enableStreamingEngine = "True" }; max_workers = 4; enable_streaming_engine = true`,
	},
	{
		target: flex,
		config: `parameters = { dataflowKmsKey = "projects/p/locations/us-east1/keyRings/r/cryptoKeys/k", tempLocation = "gs://b/t" }; ` +
			`region = "us-east1"`,
	},
	{target: flex, config: `num_workers = 1000; max_workers = 1000; min_workers = 1; disk_size_gb = 30; worker_utilization_hint = 0.1`},
	{
		target: flex,
		config: `worker_utilization_hint = 0.9; max_cache_memory_usage_percent = 100; labels = { for i in range(61) : "k${i}" => "größe" }`,
	},
	{target: flex, config: `flexrs_goal = "SPEED_OPTIMIZED"; zone = "us-central1-a"; enable_prime = false; machine_type = "m3-ultramem-32"`},
	{target: flex, config: `labels = { ` + strings.Repeat("a", 63) + ` = "` + strings.Repeat("é", 63) + `" }`},
	{target: "python", config: `temp_location = "/tmp/beam"; default_sdk_harness_log_level = "15"; parameters = { project_table = "t" }`},
	{target: "python", config: `min_workers = 2; create_from_snapshot = "s"; ` + dataflow},
	{
		target: "go",
		config: `streaming = false; enable_streaming_engine = false; project = "123456789"; staging_location = "gs://b"; ` + dataflow,
	},
	{target: "java", config: `command = ["uv", "run", "--project", "p", "", "--runner-name=x"]`},
}
