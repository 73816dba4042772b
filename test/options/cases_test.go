package options_test

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
)

// optionCase is one value of an option, and what must be sent for it. Nothing here comes from the table.
type optionCase struct {
	// config is the option's line, then the lines that it needs.
	config string
	// The members of a launch's environment, as JSON. Empty where the resource lacks the attribute.
	classic, flex string
	// inFlight is the body of the update that follows the launch.
	inFlight string
	// A program's flags, in any order, joined by " --". Empty where the SDK lacks the option.
	java, python, golang string
}

const (
	// asFlags is for an option that travels in additionalPipelineOptions, as the flags of the template's SDK.
	asFlags = "as flags"
	// sendsNothing is for a value that is accepted, and adds nothing to a launch.
	sendsNothing = " "
	// outsideEnvironment is for an option outside a launch's environment, which TestLaunch_SendsRequestFields shows.
	outsideEnvironment = "elsewhere"
)

func parseAttributeName(line string) string {
	name, _, _ := strings.Cut(line, " ")
	return name
}

func (c optionCase) attribute() string { return parseAttributeName(c.config) }

func (c optionCase) flags(sdk string) string {
	return map[string]string{"java": c.java, "python": c.python, "go": c.golang}[sdk]
}

func (c optionCase) environment(resourceType string) string {
	return map[string]string{classic: c.classic, flex: c.flex}[resourceType]
}

func splitFlags(flags string) []string { return strings.Split(" "+flags, " --")[1:] }

var sdks = []string{"java", "python", "go"}

var optionCases = []optionCase{
	{
		config:  `name = "orders"`,
		classic: outsideEnvironment, flex: outsideEnvironment,
		java: "--jobName=orders", python: "--job_name=orders", golang: "--job_name=orders",
	},
	{
		config:  `project = "other-project"`,
		classic: outsideEnvironment, flex: outsideEnvironment,
		java: "--project=other-project", python: "--project=other-project", golang: "--project=other-project",
	},
	{
		config:  `region = "europe-west1"`,
		classic: outsideEnvironment, flex: outsideEnvironment,
		java: "--region=europe-west1", python: "--region=europe-west1", golang: "--region=europe-west1",
	},
	{
		config: `runner = "flink"`,
		java:   "--runner=FlinkRunner", python: "--runner=FlinkRunner", golang: "--runner=flink",
	},
	{
		config: `runner = "dataflow"
staging_location = "gs://example-bucket/code"`,
		java:   "--runner=DataflowRunner --project=example-project --region=us-central1 --stagingLocation=gs://example-bucket/code",
		python: "--runner=DataflowRunner --project=example-project --region=us-central1 --staging_location=gs://example-bucket/code",
		golang: "--runner=dataflow --project=example-project --region=us-central1 --staging_location=gs://example-bucket/code",
	},
	{
		config: "streaming = true",
		java:   "--streaming=true", python: "--streaming",
	},
	{
		config:  `temp_location = "gs://example-bucket/temp"`,
		classic: `"tempLocation": "gs://example-bucket/temp"`, flex: `"tempLocation": "gs://example-bucket/temp"`,
		java:   "--tempLocation=gs://example-bucket/temp",
		python: "--temp_location=gs://example-bucket/temp",
		golang: "--temp_location=gs://example-bucket/temp",
	},
	{
		config:  `gcp_temp_location = "gs://example-bucket/temp"`,
		classic: asFlags, flex: asFlags,
		java: "--gcpTempLocation=gs://example-bucket/temp",
	},
	{
		config:  `staging_location = "gs://example-bucket/code"`,
		classic: asFlags, flex: `"stagingLocation": "gs://example-bucket/code"`,
		java:   "--stagingLocation=gs://example-bucket/code",
		python: "--staging_location=gs://example-bucket/code",
		golang: "--staging_location=gs://example-bucket/code",
	},
	{
		config:  "num_workers = 3",
		classic: `"numWorkers": 3`, flex: `"numWorkers": 3`,
		java: "--numWorkers=3", python: "--num_workers=3", golang: "--num_workers=3",
	},
	{
		config:  "max_workers = 7",
		classic: `"maxWorkers": 7`, flex: `"maxWorkers": 7`,
		java: "--maxNumWorkers=7", python: "--max_num_workers=7", golang: "--max_num_workers=7",
	},
	{
		config:  "min_workers = 2",
		classic: sendsNothing, flex: sendsNothing, inFlight: `{"runtimeUpdatableParams": {"minNumWorkers": 2}}`,
		java:   "--dataflowServiceOptions=min_num_workers=2",
		python: "--dataflow_service_options=min_num_workers=2",
		golang: "--dataflow_service_options=min_num_workers=2",
	},
	{
		config:  "worker_utilization_hint = 0.3",
		classic: sendsNothing, flex: sendsNothing, inFlight: `{"runtimeUpdatableParams": {"workerUtilizationHint": 0.3}}`,
		java:   "--dataflowServiceOptions=worker_utilization_hint=0.3",
		python: "--dataflow_service_options=worker_utilization_hint=0.3",
		golang: "--dataflow_service_options=worker_utilization_hint=0.3",
	},
	{
		config:  `latency_tier = "high_latency"`,
		classic: `"additionalExperiments": ["enable_latency_tier_lightweight_update=high_latency"]`,
		flex:    `"additionalExperiments": ["enable_latency_tier_lightweight_update=high_latency"]`,
		java:    "--experiments=enable_latency_tier_lightweight_update=high_latency",
		python:  "--experiments=enable_latency_tier_lightweight_update=high_latency",
		golang:  "--experiments=enable_latency_tier_lightweight_update=high_latency",
	},
	{
		config:  `autoscaling_algorithm = "THROUGHPUT_BASED"`,
		classic: asFlags, flex: `"autoscalingAlgorithm": "AUTOSCALING_ALGORITHM_BASIC"`,
		java:   "--autoscalingAlgorithm=THROUGHPUT_BASED",
		python: "--autoscaling_algorithm=THROUGHPUT_BASED",
		golang: "--autoscaling_algorithm=THROUGHPUT_BASED",
	},
	{
		config:  `autoscaling_algorithm = "NONE"`,
		classic: asFlags, flex: `"autoscalingAlgorithm": "AUTOSCALING_ALGORITHM_NONE"`,
		java: "--autoscalingAlgorithm=NONE", python: "--autoscaling_algorithm=NONE", golang: "--autoscaling_algorithm=NONE",
	},
	{
		config: `flexrs_goal = "COST_OPTIMIZED"`,
		classic: `"additionalPipelineOptions": ["flexRSGoal=COST_OPTIMIZED"], ` +
			`"additionalExperiments": ["delayed_launch", "flexible_resource_scheduling", "shuffle_mode=service"]`,
		flex: `"flexrsGoal": "FLEXRS_COST_OPTIMIZED"`,
		java: "--flexRSGoal=COST_OPTIMIZED", python: "--flexrs_goal=COST_OPTIMIZED", golang: "--flexrs_goal=FLEXRS_COST_OPTIMIZED",
	},
	{
		config:  `flexrs_goal = "SPEED_OPTIMIZED"`,
		classic: asFlags, flex: `"flexrsGoal": "FLEXRS_SPEED_OPTIMIZED"`,
		java: "--flexRSGoal=SPEED_OPTIMIZED", python: "--flexrs_goal=SPEED_OPTIMIZED", golang: "--flexrs_goal=FLEXRS_SPEED_OPTIMIZED",
	},
	{
		config:  "number_of_worker_harness_threads = 20",
		classic: asFlags, flex: asFlags,
		java: "--numberOfWorkerHarnessThreads=20", python: "--number_of_worker_harness_threads=20",
		golang: "--number_of_worker_harness_threads=20",
	},
	{
		config:  `machine_type = "n2-custom-6-3072"`,
		classic: `"machineType": "n2-custom-6-3072"`, flex: `"machineType": "n2-custom-6-3072"`,
		java: "--workerMachineType=n2-custom-6-3072", python: "--machine_type=n2-custom-6-3072", golang: "--worker_machine_type=n2-custom-6-3072",
	},
	{
		config:  `min_cpu_platform = "AMD Milan"`,
		classic: `"additionalExperiments": ["min_cpu_platform=AMD Milan"]`, flex: `"additionalExperiments": ["min_cpu_platform=AMD Milan"]`,
		java: "--minCpuPlatform=AMD Milan", python: "--min_cpu_platform=AMD Milan", golang: "--min_cpu_platform=AMD Milan",
	},
	{
		config:  `resource_hints = ["min_ram=8GB", "cpu_count=4"]`,
		classic: asFlags, flex: asFlags,
		java:   "--resourceHints=min_ram=8GB --resourceHints=cpu_count=4",
		python: "--resource_hints=min_ram=8GB --resource_hints=cpu_count=4",
		golang: "--resource_hints=min_ram=8GB --resource_hints=cpu_count=4",
	},
	{
		config:  "disk_size_gb = 50",
		classic: `"diskSizeGb": 50`, flex: `"diskSizeGb": 50`,
		java: "--diskSizeGb=50", python: "--disk_size_gb=50", golang: "--disk_size_gb=50",
	},
	{
		config:  "streaming_boot_disk_size_gb = 80",
		classic: `"additionalExperiments": ["streaming_boot_disk_size_gb=80"]`,
		flex:    `"additionalExperiments": ["streaming_boot_disk_size_gb=80"]`,
		java:    "--experiments=streaming_boot_disk_size_gb=80",
		python:  "--experiments=streaming_boot_disk_size_gb=80",
		golang:  "--experiments=streaming_boot_disk_size_gb=80",
	},
	{
		config:  `worker_disk_type = "pd-ssd"`,
		classic: asFlags, flex: asFlags,
		java:   "--workerDiskType=compute.googleapis.com/projects//zones//diskTypes/pd-ssd",
		python: "--worker_disk_type=compute.googleapis.com/projects//zones//diskTypes/pd-ssd",
		golang: "--disk_type=compute.googleapis.com/projects//zones//diskTypes/pd-ssd",
	},
	{
		config:  "disk_provisioned_iops = 4000",
		classic: asFlags, flex: asFlags,
		java: "--diskProvisionedIops=4000", python: "--disk_provisioned_iops=4000", golang: "--disk_provisioned_iops=4000",
	},
	{
		config:  "disk_provisioned_throughput_mibps = 200",
		classic: asFlags, flex: asFlags,
		java:   "--diskProvisionedThroughputMibps=200",
		python: "--disk_provisioned_throughput_mibps=200",
		golang: "--disk_provisioned_throughput_mibps=200",
	},
	{
		config:  `zone = "us-central1-b"`,
		classic: `"zone": "us-central1-b"`, flex: `"zone": "us-central1-b"`,
		java: "--zone=us-central1-b", python: "--zone=us-central1-b", golang: "--zone=us-central1-b",
	},
	{
		config:  `worker_region = "us-west1"`,
		classic: `"workerRegion": "us-west1"`, flex: `"workerRegion": "us-west1"`,
		java: "--workerRegion=us-west1", python: "--worker_region=us-west1", golang: "--worker_region=us-west1",
	},
	{
		config:  `worker_zone = "us-central1-c"`,
		classic: `"workerZone": "us-central1-c"`, flex: `"workerZone": "us-central1-c"`,
		java: "--workerZone=us-central1-c", python: "--worker_zone=us-central1-c", golang: "--worker_zone=us-central1-c",
	},
	{
		config:  `network = "pipelines"`,
		classic: `"network": "pipelines"`, flex: `"network": "pipelines"`,
		java: "--network=pipelines", python: "--network=pipelines", golang: "--network=pipelines",
	},
	{
		config:  `subnetwork = "regions/us-central1/subnetworks/etl"`,
		classic: `"subnetwork": "regions/us-central1/subnetworks/etl"`, flex: `"subnetwork": "regions/us-central1/subnetworks/etl"`,
		java:   "--subnetwork=regions/us-central1/subnetworks/etl",
		python: "--subnetwork=regions/us-central1/subnetworks/etl",
		golang: "--subnetwork=regions/us-central1/subnetworks/etl",
	},
	{
		config:  `ip_configuration = "WORKER_IP_PRIVATE"`,
		classic: `"ipConfiguration": "WORKER_IP_PRIVATE"`, flex: `"ipConfiguration": "WORKER_IP_PRIVATE"`,
		java: "--usePublicIps=false", python: "--no_use_public_ips", golang: "--no_use_public_ips",
	},
	{
		config:  `ip_configuration = "WORKER_IP_PUBLIC"`,
		classic: `"ipConfiguration": "WORKER_IP_PUBLIC"`, flex: `"ipConfiguration": "WORKER_IP_PUBLIC"`,
		java: "--usePublicIps=true", python: "--use_public_ips", golang: "--use_public_ips",
	},
	{
		config:  `service_account_email = "etl@example-project.iam.gserviceaccount.com"`,
		classic: `"serviceAccountEmail": "etl@example-project.iam.gserviceaccount.com"`,
		flex:    `"serviceAccountEmail": "etl@example-project.iam.gserviceaccount.com"`,
		java:    "--serviceAccount=etl@example-project.iam.gserviceaccount.com",
		python:  "--service_account_email=etl@example-project.iam.gserviceaccount.com",
		golang:  "--service_account_email=etl@example-project.iam.gserviceaccount.com",
	},
	{
		config:  `gcp_oauth_scopes = ["https://www.googleapis.com/auth/drive", "https://www.googleapis.com/auth/bigquery"]`,
		classic: asFlags, flex: asFlags,
		java:   "--gcpOauthScopes=https://www.googleapis.com/auth/drive,https://www.googleapis.com/auth/bigquery",
		python: "--gcp_oauth_scopes=https://www.googleapis.com/auth/drive --gcp_oauth_scopes=https://www.googleapis.com/auth/bigquery",
	},
	{
		config: `kms_key_name = "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k"
temp_location = "gs://example-bucket/temp"`,
		classic: `"kmsKeyName": "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k", "tempLocation": "gs://example-bucket/temp"`,
		flex:    `"kmsKeyName": "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k", "tempLocation": "gs://example-bucket/temp"`,
		java:    "--dataflowKmsKey=projects/p/locations/us-central1/keyRings/r/cryptoKeys/k --tempLocation=gs://example-bucket/temp",
		python:  "--dataflow_kms_key=projects/p/locations/us-central1/keyRings/r/cryptoKeys/k --temp_location=gs://example-bucket/temp",
		golang:  "--dataflow_kms_key=projects/p/locations/us-central1/keyRings/r/cryptoKeys/k --temp_location=gs://example-bucket/temp",
	},
	{
		config:  `labels = { team = "data", tier = "" }`,
		classic: `"additionalUserLabels": {"team": "data", "tier": ""}`, flex: `"additionalUserLabels": {"team": "data", "tier": ""}`,
		java: `--labels={"team":"data","tier":""}`, python: `--labels={"team":"data","tier":""}`, golang: `--labels={"team":"data","tier":""}`,
	},
	{
		config:  "enable_streaming_engine = true",
		classic: `"enableStreamingEngine": true`, flex: `"enableStreamingEngine": true`,
		java: "--enableStreamingEngine=true", python: "--enable_streaming_engine",
	},
	{
		config:  "enable_streaming_engine = false",
		classic: sendsNothing, flex: sendsNothing,
		java: sendsNothing, python: sendsNothing, golang: sendsNothing,
	},
	{
		config:  `streaming_mode = "AT_LEAST_ONCE"`,
		classic: `"streamingMode": "STREAMING_MODE_AT_LEAST_ONCE"`, flex: `"streamingMode": "STREAMING_MODE_AT_LEAST_ONCE"`,
		java:   "--dataflowServiceOptions=streaming_mode_at_least_once",
		python: "--dataflow_service_options=streaming_mode_at_least_once",
		golang: "--dataflow_service_options=streaming_mode_at_least_once",
	},
	{
		config:  `streaming_mode = "EXACTLY_ONCE"`,
		classic: `"streamingMode": "STREAMING_MODE_EXACTLY_ONCE"`, flex: `"streamingMode": "STREAMING_MODE_EXACTLY_ONCE"`,
		java: sendsNothing, python: sendsNothing, golang: sendsNothing,
	},
	{
		config: `create_from_snapshot = "snapshot-1"
runner = "dataflow"
enable_streaming_engine = true`,
		java: "--createFromSnapshot=snapshot-1 --enableStreamingEngine=true " +
			"--runner=DataflowRunner --project=example-project --region=us-central1",
		python: "--create_from_snapshot=snapshot-1 --enable_streaming_engine " +
			"--runner=DataflowRunner --project=example-project --region=us-central1",
	},
	{
		config: `transform_name_mapping = { Read = "Load", Gone = "" }
update = true
name = "orders"`,
		classic: outsideEnvironment, flex: outsideEnvironment,
		java:   `--transformNameMapping={"Gone":"","Read":"Load"} --update=true --jobName=orders`,
		python: `--transform_name_mapping={"Gone":"","Read":"Load"} --update --streaming --job_name=orders`,
		golang: `--transform_name_mapping={"Gone":"","Read":"Load"} --update=true --job_name=orders`,
	},
	{
		config:  `update_compatibility_version = "2.60.0"`,
		classic: asFlags, flex: asFlags,
		java: "--updateCompatibilityVersion=2.60.0", python: "--update_compatibility_version=2.60.0",
	},
	{
		config:  `additional_experiments = ["b=1", "a"]`,
		classic: `"additionalExperiments": ["a", "b=1"]`, flex: `"additionalExperiments": ["a", "b=1"]`,
		java: "--experiments=a,b=1", python: "--experiments=a --experiments=b=1", golang: "--experiments=a,b=1",
	},
	{
		config:  `dataflow_service_options = ["b=1", "a"]`,
		classic: `"additionalExperiments": ["a", "b=1"]`, flex: `"additionalExperiments": ["a", "b=1"]`,
		java:   "--dataflowServiceOptions=a,b=1",
		python: "--dataflow_service_options=a --dataflow_service_options=b=1",
		golang: "--dataflow_service_options=a,b=1",
	},
	{
		config:  "enable_prime = true",
		classic: `"additionalExperiments": ["enable_prime"]`, flex: `"additionalExperiments": ["enable_prime"]`,
		java:   "--dataflowServiceOptions=enable_prime",
		python: "--dataflow_service_options=enable_prime",
		golang: "--dataflow_service_options=enable_prime",
	},
	{
		config:  "enable_prime = false",
		classic: `"additionalExperiments": ["enable_prime=false"]`, flex: `"additionalExperiments": ["enable_prime=false"]`,
		java:   "--dataflowServiceOptions=enable_prime=false",
		python: "--dataflow_service_options=enable_prime=false",
		golang: "--dataflow_service_options=enable_prime=false",
	},
	{
		config:  "use_runner_v2 = true",
		classic: `"additionalExperiments": ["use_runner_v2"]`, flex: `"additionalExperiments": ["use_runner_v2"]`,
		java: "--experiments=use_runner_v2", python: "--experiments=use_runner_v2", golang: "--experiments=use_runner_v2",
	},
	{
		config:  "use_runner_v2 = false",
		classic: `"additionalExperiments": ["disable_runner_v2"]`, flex: `"additionalExperiments": ["disable_runner_v2"]`,
		java: "--experiments=disable_runner_v2",
	},
	{
		config:  `additional_pipeline_options = ["--tuning=a b", "verbose"]`,
		classic: `"additionalPipelineOptions": ["tuning=a b", "verbose"]`, flex: `"additionalPipelineOptions": ["tuning=a b", "verbose"]`,
		java: "--tuning=a b --verbose", python: "--tuning=a b --verbose", golang: "--tuning=a b --verbose",
	},
	{
		config:  `parameters = { input = "a b,c=d" }`,
		classic: outsideEnvironment, flex: outsideEnvironment,
		java: "--input=a b,c=d", python: "--input=a b,c=d", golang: "--input=a b,c=d",
	},
	{
		config:  `sdk_container_image = "example.com/beam/worker:1"`,
		classic: asFlags, flex: `"sdkContainerImage": "example.com/beam/worker:1"`,
		java:   "--sdkContainerImage=example.com/beam/worker:1",
		python: "--sdk_container_image=example.com/beam/worker:1",
		golang: "--sdk_container_image=example.com/beam/worker:1",
	},
	{
		config: `files_to_stage = ["b.jar", "a.jar"]`,
		java:   "--filesToStage=b.jar,a.jar", python: "--files_to_stage=b.jar --files_to_stage=a.jar",
	},
	{
		config: `worker_binary = "bin/worker"`,
		golang: "--worker_binary=bin/worker",
	},
	{
		config: `requirements_file = "requirements.txt"`,
		python: "--requirements_file=requirements.txt",
	},
	{
		config: `setup_file = "./setup.py"`,
		python: "--setup_file=./setup.py",
	},
	{
		config: `extra_packages = ["a.whl", "b.tar.gz"]`,
		python: "--extra_packages=a.whl --extra_packages=b.tar.gz",
	},
	{
		config: `sdk_location = "container"`,
		python: "--sdk_location=container",
	},
	{
		config: "save_main_session = true",
		python: "--save_main_session",
	},
	{
		config: "save_main_session = false",
		python: "--no_save_main_session",
	},
	{
		config: `pickle_library = "dill"`,
		python: "--pickle_library=dill",
	},
	{
		config:  "hot_key_logging_enabled = true",
		classic: asFlags, flex: asFlags,
		java: "--hotKeyLoggingEnabled=true", python: "--enable_hot_key_logging",
	},
	{
		config:  `default_sdk_harness_log_level = "warn"`,
		classic: asFlags, flex: asFlags,
		java: "--defaultSdkHarnessLogLevel=WARN", python: "--default_sdk_harness_log_level=WARNING",
	},
	{
		config:  `sdk_harness_log_level_overrides = { "a.b" = "WARNING" }`,
		classic: asFlags, flex: asFlags,
		java: `--sdkHarnessLogLevelOverrides={"a.b":"WARN"}`, python: `--sdk_harness_log_level_overrides={"a.b":"WARNING"}`,
	},
	{
		config:  "dump_heap_on_oom = true",
		classic: asFlags, flex: `"dumpHeapOnOom": true`,
		java: "--dumpHeapOnOOM=true",
	},
	{
		config:  `save_heap_dumps_to_gcs_path = "gs://example-bucket/dumps"`,
		classic: asFlags, flex: `"saveHeapDumpsToGcsPath": "gs://example-bucket/dumps"`,
		java: "--saveHeapDumpsToGcsPath=gs://example-bucket/dumps",
	},
	{
		config:  "element_processing_timeout_minutes = 15",
		classic: asFlags, flex: asFlags,
		java: "--elementProcessingTimeoutMinutes=15", python: "--element_processing_timeout_minutes=15",
		golang: "--element_processing_timeout=15m",
	},
	{
		config:  "max_cache_memory_usage_mb = 512",
		classic: asFlags, flex: asFlags,
		java: "--maxCacheMemoryUsageMb=512", python: "--max_cache_memory_usage_mb=512",
	},
	{
		config:  "max_cache_memory_usage_percent = 12.5",
		classic: asFlags, flex: asFlags,
		java: "--maxCacheMemoryUsagePercent=12.5",
	},
	{
		config:  "worker_cache_mb = 400",
		classic: asFlags, flex: asFlags,
		java: "--workerCacheMb=400",
	},
	{
		config: `launcher_machine_type = "e2-standard-4"`,
		flex:   `"launcherMachineType": "e2-standard-4"`,
	},
	{
		config: "enable_launcher_vm_serial_port_logging = true",
		flex:   `"enableLauncherVmSerialPortLogging": true`,
	},
	{
		config:  "bypass_temp_dir_validation = true",
		classic: `"bypassTempDirValidation": true`,
	},
}

// isTopLevelAttribute is false for the groups and their members, which groups_test.go covers.
func isTopLevelAttribute(option *options.Option) bool {
	return option.Presence != options.Reserved && option.Presence != options.RawOnly && option.Type != options.Group &&
		option.Name == option.ShortName()
}

func TestOptionCases_CoverTable(t *testing.T) {
	for _, option := range options.All {
		if !option.IsPipelineOption() || !isTopLevelAttribute(option) || option.Only == options.FlinkJar {
			continue
		}
		cases := slices.DeleteFunc(slices.Clone(optionCases), func(c optionCase) bool { return c.attribute() != option.Name })
		for _, kind := range options.Kinds {
			shown := slices.ContainsFunc(cases, func(c optionCase) bool {
				return c.environment(kind.Resource()) != "" || kind == options.Program && c.java+c.python+c.golang != ""
			})
			if shown != option.On(kind) {
				t.Errorf("%s has %s: %t, but optionCases says what it sends there: %t", kind.Resource(), option.Name, option.On(kind), shown)
			}
		}
	}
}
