package options

import "regexp"

var (
	re = regexp.MustCompile

	shortAutoscaling = map[string]string{autoscalingOn: "THROUGHPUT_BASED", autoscalingOff: "NONE"}
	shortFlexRS      = map[string]string{costOptimized: "COST_OPTIMIZED", speedOptimized: "SPEED_OPTIMIZED"}
	addressSwitches  = map[string]string{privateWorkers: "no_use_public_ips", publicWorkers: "use_public_ips"}
	defaultBucket    = re(`^gs://dataflow-staging-[a-z0-9-]+(/|$)`)
	javaLogLevels    = oneOf("OFF", "ERROR", "WARN", "INFO", "DEBUG", "TRACE")
	pythonLogLevels  = patternRule(`CRITICAL|FATAL|ERROR|WARN|INFO|DEBUG|NOTSET|\d+`,
		"a number or one of `CRITICAL`, `ERROR`, `WARNING`, `INFO`, `DEBUG`, `NOTSET`", "")
	dataflowOnly = []string{DataflowRunner}

	runnerV2Aliases = map[string]string{
		"enable_portable_runner": textTrue, "use_unified_worker": textTrue, "beam_fn_api": textTrue, "use_portable_job_submission": textTrue,
		"disable_portable_runner": textFalse, "enable_streaming_java_runner": textFalse,
	}
	streamingEngineAliases = map[string]string{"enable_streaming_engine": textTrue, "enable_windmill_service": textTrue}

	// serviceExperiments are those that the service and the SDKs add to the pipeline's own list.
	serviceExperiments = compileAnchored(`disable_runner_v2_reason=.*|enable_always_on_exception_sampling|enable_streaming_java_vmr|` +
		`beam_fn_api|use_unified_worker|use_portable_job_submission|use_multiple_sdk_containers|use_staged_dataflow_worker_jar|` +
		`enable_streaming_engine|enable_windmill_service|use_fastavro|runner_harness_container_image=.*|use_beam_bq_sink`)

	pythonWarning = map[string]string{"WARN": "WARNING"}
	// Go's direct runner panics on streaming pipelines, so `direct` selects Go's default runner, Prism.
	goRunners = map[string]string{DirectRunner: "prism", "portable": "PortableRunner"}
)

var jobOptions = newSection(Option{Subject: "Job", Change: Replace}, []*Option{
	{
		Name: Name, Presence: Defaulted, Rule: nameRule, flags: allSDKs, flagName: "job_name", Shown: ResponseMapping{Never: true},
		Default: "the template's or program's name and a hash of the launch",
		Help:    "The job's name: lower-case letters, digits and hyphens. Only one active job in a project and region can have it.",
	},
	{
		Name: Project, Presence: Defaulted, Rule: ProjectRule, flags: allSDKs, Shown: ResponseMapping{Never: true},
		Default: "the provider's `project` at creation",
		Help:    "The project that runs the job.",
	},
	{
		Name: Region, Runners: dataflowOnly, Presence: Defaulted, Rule: RegionRule, flags: allSDKs, Shown: ResponseMapping{Never: true},
		Default: "the region of the job's zone, else the provider's `region` at creation",
		Help:    "The Dataflow region that manages the job.",
	},
	{
		Name: Runner, Only: Program, Presence: Defaulted, Rule: runnerRule, Java: Flag{Name: "runner", Values: runnerClasses},
		Python: Flag{Name: "runner", Values: runnerClasses}, Go: Flag{Name: "runner", Values: goRunners},
		Shown: ResponseMapping{Never: true}, Fallback: constantFallback(DirectRunner),
		Default: "`direct`, which runs on this machine. It must be set if the job has an option of another runner",
		Help:    "Where the pipeline runs. For a Go program, `direct` is Prism, the Go SDK's local runner.",
	},
})

var locationOptions = newSection(Option{Subject: "Location", Change: Update}, []*Option{
	{
		Name: Zone, Runners: dataflowOnly, Change: Replace, Rule: zoneRule, flags: allSDKs, Field: "zone", Default: serviceDefault,
		Help: "The older name of `worker_zone`.",
	},
	{
		Name: WorkerZone, Runners: dataflowOnly, Change: Replace, Rule: zoneRule, flags: allSDKs, Field: "workerZone",
		Shown: ResponseMapping{Path: "workerZone"}, Default: serviceDefault,
		Help: "The zone of the workers. Excludes `worker_region` and `zone`.",
	},
	{
		Name: WorkerRegion, Runners: dataflowOnly, Change: Replace, Rule: workerRegionRule, flags: allSDKs, Field: "workerRegion",
		Item: &Item{Name: "worker_region"}, Shown: ResponseMapping{Path: "workerRegion"}, Default: "the job's region",
		Help: "The region of the workers. Excludes `worker_zone` and `zone`. A job with workers outside its own region cannot take snapshots.",
	},
	{
		Name: TempLocation, Rule: tempLocationRule, flags: allSDKs, Field: "tempLocation",
		Shown:   ResponseMapping{Path: "tempStoragePrefix", Filled: defaultBucket},
		Default: "the template's own, the staging location or a default bucket",
		Help:    "The directory for the job's temporary files. Only a program that is not on Dataflow may use a local path.",
	},
	{
		Name: "gcp_temp_location", Rule: directoryRule, flags: java, Shown: ResponseMapping{Never: true}, Default: "`temp_location`",
		Help: "The directory for Dataflow's own temporary files. Its bucket must exist.",
	},
	{
		Name: StagingLocation, Runners: dataflowOnly, Rule: directoryRule.withExample("gs://example-bucket/staging"), flags: allSDKs,
		Field: "stagingLocation", FieldOn: Flex, Shown: ResponseMapping{Filled: defaultBucket}, Default: "under `temp_location`",
		Help: "The directory for the code that workers download. A Go program needs it on Dataflow.",
	},
})

var scalingOptions = newSection(Option{Subject: "Scaling", Runners: dataflowOnly, Change: Update}, []*Option{
	{
		Name: numWorkers, Type: Int, Rule: countRule, flags: allSDKs, Field: "numWorkers", Default: serviceDefault,
		Help: "The number of workers to start with, at most `max_workers`.",
	},
	{
		Name: maxWorkers, Type: Int, Change: InFlight, Rule: maxWorkersRule, flags: allSDKs, flagName: "max_num_workers",
		Field: "maxWorkers", Live: &ScalingField{Field: "maxNumWorkers", Mask: "max_num_workers", Default: "100"},
		Shown:   ResponseMapping{Path: "workerPools.autoscalingSettings.maxNumWorkers", Chosen: re(`^(100|1000|2000)$`)},
		Default: "chosen by the service; 100 with Streaming Engine",
		Help: "The maximum number of workers that autoscaling may use. " +
			"Without Streaming Engine it also sets a streaming job's number of disks.",
	},
	{
		Name: minWorkers, Type: Int, Change: InFlight, Rule: countRule, Item: &Item{List: ServiceOptions, Name: "min_num_workers"},
		Live:    &ScalingField{Field: "minNumWorkers", Mask: "min_num_workers", Default: "1", AfterLaunch: true},
		Default: "1 with Streaming Engine",
		Help:    "The minimum number of workers that autoscaling may use, at most `max_workers`. Needs Streaming Engine.",
	},
	{
		Name: "worker_utilization_hint", Type: Float, Change: InFlight, Rule: rangeRule(0.1, 0.9, "0.5"), list: ServiceOptions,
		Live: &ScalingField{Field: "workerUtilizationHint", Mask: "worker_utilization_hint", Default: "0.8", ResetByMask: true,
			AfterLaunch: true},
		Default: "0.8",
		Help:    "The target CPU utilization of autoscaling. Needs Streaming Engine.",
	},
	{
		Name: "latency_tier", Change: InFlight, Rule: oneOf("low_latency", "medium_latency", "high_latency"),
		Item: &Item{List: Experiments, Name: "enable_latency_tier_lightweight_update"},
		Live: &ScalingField{Field: "latencyTier", Mask: "latency_tier", Default: "low_latency", ResetByMask: true}, Default: "`low_latency`",
		Help: "How much backlog autoscaling accepts before it adds workers. Needs Streaming Engine.",
	},
	{
		Name: autoscalingAlgorithm, Rule: enumRule("AUTOSCALING_ALGORITHM_", shortAutoscaling),
		Java:   Flag{Name: "autoscalingAlgorithm", Values: shortAutoscaling},
		Python: Flag{Name: "autoscaling_algorithm", Values: shortAutoscaling},
		Go:     Flag{Name: "autoscaling_algorithm", Values: shortAutoscaling}, Field: "autoscalingAlgorithm", FieldOn: Flex,
		Default: "on for batch jobs and with Streaming Engine, else off",
		Help:    "Whether the number of workers follows the load.",
	},
	{
		Name: flexRSGoal, Change: Replace, Rule: enumRule("FLEXRS_", shortFlexRS), flags: golang,
		Java: Flag{Name: "flexRSGoal", Values: shortFlexRS}, Python: Flag{Name: "flexrs_goal", Values: shortFlexRS}, Field: "flexrsGoal",
		FieldOn: Flex, Bundles: map[string][]string{costOptimized: {"flexible_resource_scheduling", "shuffle_mode=service", delayedLaunch}},
		Shown: ResponseMapping{Path: "flexResourceSchedulingGoal", Chosen: re(`SPEED`)}, Default: "`SPEED_OPTIMIZED`, which is FlexRS off",
		Help: "`COST_OPTIMIZED` runs a batch job on cheaper machines, after a queue of up to six hours.",
	},
	{
		Name: enablePrime, Type: Bool, Tristate: true, Change: Replace,
		Item:    &Item{List: ServiceOptions, Entries: map[string]string{textTrue: "enable_prime", textFalse: "enable_prime=false"}},
		Default: "off, but on in some of Google's templates",
		Help:    "Whether the job runs on Dataflow Prime, which excludes `machine_type`, `min_cpu_platform` and FlexRS.",
	},
})

var workerOptions = newSection(Option{Subject: "Workers", Change: Update}, []*Option{
	{
		Name: machineType, Runners: dataflowOnly, Rule: machineRule, Java: flag("workerMachineType"),
		Python: flag("machine_type", "worker_machine_type"), Go: flag("worker_machine_type", "machine_type"), Field: "machineType",
		Shown:   ResponseMapping{Path: "workerPools.machineType", Chosen: re(`^(n1-standard-[124]|e2-standard-2)$`)},
		Default: "the template's own, or chosen by the service",
		Help:    "The workers' machine type.",
	},
	{
		Name: "min_cpu_platform", Runners: dataflowOnly,
		Rule: patternRule(`[A-Za-z][A-Za-z0-9 ]*`, "the name of a CPU platform", "AMD Milan"), flags: allSDKs, list: Experiments,
		Default: serviceDefault,
		Help:    "The oldest CPU platform that workers may have.",
	},
	{
		Name: "resource_hints", Type: List, Rule: resourceHintRule, Java: Flag{Name: "resourceHints", Repeated: true},
		Python: flag("resource_hints", "resource_hint"), Go: Flag{Name: "resource_hints", Repeated: true},
		Help: "Resource requirements for all of the pipeline's transforms.",
	},
	newFlag("number_of_worker_harness_threads", allSDKs, Int, countRule, serviceDefault,
		"The number of threads that process elements on each worker.").withRunners(dataflowOnly),
	{
		Name: "disk_size_gb", Type: Int, Runners: dataflowOnly, Rule: diskSizeRule, flags: allSDKs, Field: "diskSizeGb",
		Shown:   ResponseMapping{Path: "workerPools.diskSizeGb", Chosen: re(`^(25|30|250|400)$`)},
		Default: "25 or 30 with Dataflow Shuffle or Streaming Engine, else 250 for batch and 400 for streaming",
		Help:    "Each worker's disk in GB: the boot disk with Dataflow Shuffle or Streaming Engine, else the data disks.",
	},
	newItem("streaming_boot_disk_size_gb", Experiments, Int, diskSizeRule, serviceDefault,
		"The boot disk in GB of a streaming job without Streaming Engine.").withRunners(dataflowOnly),
	{
		Name: "worker_disk_type", Runners: dataflowOnly, Rule: diskTypeRule, flags: java, Python: flag("worker_disk_type", "disk_type"),
		Go: flag("disk_type"), Default: serviceDefault,
		Help: "The type of the workers' disks.",
	},
	newFlag("disk_provisioned_iops", allSDKs, Int, countRule, "3000", "The IOPS of a `hyperdisk-balanced` disk. Needs Beam 2.74 or later.").
		withRunners(dataflowOnly),
	newFlag("disk_provisioned_throughput_mibps", allSDKs, Int, countRule, "140",
		"The throughput in MiB/s of a `hyperdisk-balanced` disk. Needs Beam 2.74 or later.").withRunners(dataflowOnly),
	{
		Name: "sdk_container_image", Rule: imageRule, flags: allSDKs, Field: "sdkContainerImage", FieldOn: Flex,
		Shown: ResponseMapping{Filled: re(`^(gcr\.io/cloud-dataflow/|apache/beam_)`)}, Default: "the image of the SDK's version",
		Help: "The container that workers run the pipeline in. Needs Runner v2.",
	},
	{
		Name: UseRunnerV2, Type: Bool, Tristate: true, AlwaysOn: true, Runners: dataflowOnly, Change: Replace,
		Item: &Item{List: Experiments, Entries: map[string]string{textTrue: "use_runner_v2", textFalse: "disable_runner_v2"},
			Aliases: runnerV2Aliases},
		Default: "on, except for Java streaming jobs",
		Help:    "Whether the job uses Runner v2, also called the Portable Runner. Only Java can turn it off.",
	},
})

var accessOptions = newSection(Option{Subject: "Network and security", Change: Update}, []*Option{
	{
		Name: network, Runners: dataflowOnly, Rule: networkRule, flags: allSDKs, Field: "network",
		Shown: ResponseMapping{Path: "workerPools.network", Chosen: re(`^default$`)}, Default: "`default`",
		Help: "The workers' VPC network.",
	},
	{
		Name: Subnetwork, Runners: dataflowOnly, Rule: subnetworkRule, flags: allSDKs, Field: "subnetwork",
		Shown: ResponseMapping{Path: "workerPools.subnetwork", Always: true}, Default: serviceDefault,
		Help: "The workers' subnetwork. Shared VPC needs the self link, which names the host project.",
	},
	{
		Name: ipConfiguration, Runners: dataflowOnly,
		Rule:   enumRule("WORKER_IP_", map[string]string{privateWorkers: privateWorkers, publicWorkers: publicWorkers}),
		Java:   Flag{Name: "usePublicIps", Values: map[string]string{privateWorkers: textFalse, publicWorkers: textTrue}},
		Python: Flag{Switches: addressSwitches}, Go: Flag{Switches: addressSwitches}, Field: "ipConfiguration",
		Shown: ResponseMapping{Path: "workerPools.ipConfiguration", Chosen: re(`PUBLIC`)}, Default: "`WORKER_IP_PUBLIC`",
		Help: "Whether workers have public addresses. Private workers need Private Google Access.",
	},
	{
		Name: "service_account_email", Runners: dataflowOnly, Rule: serviceAccountRule, flags: python | golang, Java: flag("serviceAccount"),
		Field:   "serviceAccountEmail",
		Shown:   ResponseMapping{Path: "serviceAccountEmail", Filled: re(`^\d+-compute@developer\.gserviceaccount\.com$`)},
		Default: "the project's Compute Engine service account",
		Help:    "The service account that workers run as.",
	},
	{
		Name: "gcp_oauth_scopes", Type: List,
		Rule: patternRule(`https://[^\s,]+`, "an OAuth scope URL without commas", "https://www.googleapis.com/auth/drive"), flags: java,
		Python: flag("gcp_oauth_scopes", "gcp_oauth_scope"), Shown: ResponseMapping{Never: true},
		Default: "the SDK's list, which includes `cloud-platform`",
		Help:    "The scopes of the pipeline's credentials. Python adds them to its own list.",
	},
	{
		Name: KMSKeyName, Runners: dataflowOnly, Change: Replace, Rule: kmsKeyRule, flags: allSDKs, flagName: "dataflow_kms_key",
		Field: "kmsKeyName", Shown: ResponseMapping{Path: "serviceKmsKeyName", Always: true}, Default: "Google-managed encryption",
		Help: "The key that encrypts the job's state. It must be in the region of the job and its workers, " +
			"and the job needs a temporary location.",
	},
})

var streamingOptions = newSection(Option{Subject: "Streaming"}, []*Option{
	{
		Name: Streaming, Type: Bool, Only: Program, Change: Replace, flags: java | python,
		Default: "on if the pipeline has an unbounded source",
		Help:    "Runs the pipeline in streaming mode. `false` does not force batch mode.",
	},
	{
		Name: EnableStreamingEngine, Type: Bool, AlwaysOn: true, Runners: dataflowOnly, Change: Replace, flags: java | python,
		Field: "enableStreamingEngine", Item: &Item{Aliases: streamingEngineAliases}, Default: "on for Python, Go and Runner v2, else off",
		Help: "Keeps a streaming job's state in the service, which lets it scale in flight and take snapshots.",
	},
	{
		Name: streamingMode, Runners: dataflowOnly, Change: Update,
		Rule:  enumRule("STREAMING_MODE_", map[string]string{exactlyOnce: "EXACTLY_ONCE", atLeastOnce: "AT_LEAST_ONCE"}),
		Field: "streamingMode", Item: &Item{List: ServiceOptions, Entries: map[string]string{atLeastOnce: "streaming_mode_at_least_once"}},
		Shown: ResponseMapping{Path: "streamingMode", Chosen: re(`EXACTLY`)}, Default: "exactly once, unless the template says otherwise",
		Help: "Whether a record can be processed twice. `AT_LEAST_ONCE` turns on Streaming Engine and resource-based billing.",
	},
	{
		Name: CreateFromSnapshot, Only: Program, Runners: dataflowOnly,
		Rule: patternRule(`[\w.:-]+`, "a snapshot's ID", "2027-01-04_10_00_00-1234567890123456789"), flags: java | python,
		Shown: ResponseMapping{Never: true},
		Help:  "The snapshot to restore when the resource is created. It must be in the job's region, and needs Streaming Engine.",
	},
	{
		Name: TransformNameMapping, Type: Map, Runners: dataflowOnly, flags: allSDKs, Shown: ResponseMapping{Never: true},
		Help: "Old transform names and their new ones, sent with updates only. An empty new name marks a deleted transform.",
	},
	{
		Name: "update_compatibility_version", Change: Update, Rule: patternRule(`\d+\.\d+\.\d+`, "a Beam version", "2.60.0"),
		flags: java | python,
		Help:  "The Beam version of the job that an update replaces, for an update that moves to a later SDK.",
	},
})

var customOptions = newSection(Option{Subject: "Parameters and raw options", Change: Update}, []*Option{
	newOption(Parameters, Map, parameterRule, "",
		"The pipeline's own options, spelled as it declares them. A `null` value is left out. A Beam option is also recognized here.").
		withKinds(DataflowKinds | FlinkJar),
	{
		Name: Labels, Type: Map, Rule: labelRule, flags: java | golang, Python: flag("labels", "label"), Field: "additionalUserLabels",
		Shown: ResponseMapping{Never: true},
		Help:  "The job's labels. They override the provider's `default_labels`.",
	},
	{
		Name: Experiments, Type: Set, Rule: listItemRule, Java: flag("experiments"), Python: flag("experiments", "experiment"),
		Go: flag("experiments"), Field: "additionalExperiments", Shown: ResponseMapping{Filled: serviceExperiments},
		Help: "Beam and Dataflow experiments to enable, in addition to those that the SDK and the service add.",
	},
	{
		Name: ServiceOptions, Type: Set, Runners: dataflowOnly, Rule: listItemRule, flags: java | golang,
		Python: flag("dataflow_service_options", "dataflow_service_option"), Field: "additionalExperiments",
		Shown: ResponseMapping{Path: "serviceOptions"},
		Help:  "Dataflow service options. Templates take them as experiments.",
	},
	{
		Name: additionalPipelineOptions, Type: Set, Rule: pipelineOptionRule, Field: "additionalPipelineOptions",
		Help: "Pipeline options as flags of the pipeline's SDK, for those that have no attribute.",
	},
})

var packagingOptions = newSection(Option{Subject: packagingSubject, Only: Program, Change: Update}, []*Option{
	{
		Name: "files_to_stage", Type: List, Rule: patternRule(`[^,]+`, "a local path without commas", "target/pipeline.jar"), flags: java,
		Python: flag("files_to_stage", "file_to_stage"), Shown: ResponseMapping{Never: true}, Default: "Java's class path",
		Help: "Local files for the workers. In Java this replaces the class path, so it must list every jar.",
	},
	{
		Name: "worker_binary", flags: golang, Shown: ResponseMapping{Never: true},
		Default: "built at each launch, which needs the Go toolchain and the source",
		Help:    "A Linux build of the program, for the workers.",
	},
	newFlag("requirements_file", python, String, Rule{}, "", "A pip requirements file, whose packages are downloaded at launch."),
	newFlag("setup_file", python, String, Rule{}, "", "The `setup.py` of a package to build at launch."),
	{
		Name: "extra_packages", Type: List,
		Rule: patternRule(`[^,]+\.(tar|tar\.gz|whl|zip)`, "the path of a .tar, .tar.gz, .whl or .zip file, without commas",
			"dist/helpers-1.0.tar.gz"),
		Python: flag("extra_packages", "extra_package"),
		Help:   "Local packages to install on the workers.",
	},
	{
		Name: "sdk_location", flags: python, Shown: ResponseMapping{Filled: re(`^(default|container)$`)}, Default: "`default`",
		Help: "Where workers get the SDK: `default`, `container`, a path or a URL.",
	},
	{
		Name: "save_main_session", Type: Bool, Tristate: true,
		Python: Flag{Switches: map[string]string{textTrue: "save_main_session", textFalse: "no_save_main_session"}},
		Shown:  ResponseMapping{Never: true}, Default: "set by the SDK",
		Help: "Whether the main module's globals are sent to the workers.",
	},
	{
		Name: "pickle_library", Rule: oneOf("default", "cloudpickle", "dill", "dill_unsafe"), flags: python,
		Shown: ResponseMapping{Filled: re(`^default$`)}, Default: "`default`",
		Help: "The library that serializes the pipeline's code.",
	},
})

var harnessOptions = newSection(Option{Subject: "Logging and memory", Change: Update}, []*Option{
	{
		Name: "hot_key_logging_enabled", Type: Bool, Runners: dataflowOnly, flags: java, Python: bareFlag("enable_hot_key_logging"),
		Help: "Writes the values of hot keys to Cloud Logging.",
	},
	{
		Name: "default_sdk_harness_log_level", Rule: logLevelRule, Java: Flag{Name: "defaultSdkHarnessLogLevel", Accepts: javaLogLevels},
		Python: Flag{Name: "default_sdk_harness_log_level", Accepts: pythonLogLevels, Values: pythonWarning},
		Shown:  ResponseMapping{Filled: re(`^INFO$`)}, Default: "`INFO`",
		Help: "The workers' log level.",
	},
	{
		Name: "sdk_harness_log_level_overrides", Type: Map, Rule: logLevelRule.withNotEmpty(),
		Java:   Flag{Name: "sdkHarnessLogLevelOverrides", Accepts: javaLogLevels},
		Python: Flag{Name: "sdk_harness_log_level_overrides", Accepts: pythonLogLevels, Values: pythonWarning},
		Help:   "Log levels by the name of a logger.",
	},
	{
		Name: "dump_heap_on_oom", Type: Bool, Runners: dataflowOnly, flags: java, flagName: "dump_heap_on_o_o_m", Field: "dumpHeapOnOom",
		FieldOn: Flex,
		Help:    "Saves a heap dump when a Java worker spends nearly all its time collecting garbage. A dump can fill the default boot disk.",
	},
	{
		Name: "save_heap_dumps_to_gcs_path", Runners: dataflowOnly, Rule: directoryRule.withExample("gs://example-bucket/dumps"),
		flags: java, Field: "saveHeapDumpsToGcsPath", FieldOn: Flex,
		Help: "The directory for Java heap dumps. Implies `dump_heap_on_oom`.",
	},
	{
		Name: "element_processing_timeout_minutes", Type: Int, Rule: countRule, flags: java | python,
		Go: Flag{Name: "element_processing_timeout", Unit: "m"}, Default: "no limit",
		Help: "The processing timeout for one element, in minutes. The worker restarts when it expires.",
	},
	newFlag(maxCacheMemory, java|python, Int, nonNegativeRule, "a share of the heap in Java, off in Python",
		"The size in MB of the SDK's cache of state and side inputs."),
	{
		Name: "max_cache_memory_usage_percent", Type: Float, Rule: rangeRule(0, 100, "20"), flags: java,
		Shown: ResponseMapping{Filled: re(`^20$`)}, Default: "20",
		Help: "The share of the heap for the SDK's cache of state and side inputs, used when `max_cache_memory_usage_mb` is unset.",
	},
	{
		Name: workerCache, Type: Int, Runners: dataflowOnly, Rule: nonNegativeRule, flags: java, Shown: ResponseMapping{Filled: re(`^100$`)},
		Default: "100",
		Help:    "The size in MB of the Java worker's cache of state and side inputs.",
	},
})

var launchOptions = newSection(Option{Subject: "Launch"}, []*Option{
	{
		Name: "launcher_machine_type", Only: Flex, Rule: machineRule, Field: "launcherMachineType", FieldOn: Flex, Default: serviceDefault,
		Help: "The machine type of the VM that builds the job's graph.",
	},
	{
		Name: "enable_launcher_vm_serial_port_logging", Type: Bool, Only: Flex, Field: "enableLauncherVmSerialPortLogging", FieldOn: Flex,
		Help: "Logs the launcher VM's serial port, to debug a launch that fails before the job starts.",
	},
	{
		Name: "bypass_temp_dir_validation", Type: Bool, Only: Classic, Field: "bypassTempDirValidation", FieldOn: Classic,
		Help: "Skips the service's safety checks on `temp_location`.",
	},
})

var reservedOptions = newSection(Option{Presence: Reserved}, []*Option{
	newSwitch(update, allSDKs, "The provider sets it when a change updates a streaming job.").withRunners(dataflowOnly),
	{
		Name: async, Type: Bool, Only: Program, Python: bareFlag("no_wait_until_finish"), Go: flag("async", "execute_async"),
		Help: "The provider sets it from `wait_until`.",
	},
	{
		Name: ImpersonateServiceAccount, Only: Program, Runners: dataflowOnly,
		Rule: patternRule(`[^\s@,]+@[^\s@,]+(,[^\s@,]+@[^\s@,]+)*`, "an email address, or a delegation chain of them joined by commas",
			"etl@example-project.iam.gserviceaccount.com"),
		flags: java | python,
		Help:  "Set the provider's `impersonate_service_account`; a program acts as the provider's identity.",
	},
	{
		Name: TemplateOutput, Runners: dataflowOnly, startsNoJob: true, flags: allSDKs,
		Help: "With it, the launch writes a classic template and starts no job. " +
			"To build a template, use the data source `beam_pipeline_options`.",
	},
	{
		Name: dryRun, Type: Bool, Runners: dataflowOnly, startsNoJob: true, Python: flag(dryRun), Go: flag(dryRun),
		Help: "With it, the launch builds the job and does not submit it.",
	},
	{
		Name: "graph_validate_only", Type: Bool, Runners: dataflowOnly, startsNoJob: true, list: ServiceOptions,
		Help: "With it, Dataflow only validates an update and runs no job.",
	},
	{
		Name: "help", Type: Bool, Only: Program, startsNoJob: true, flags: allSDKs,
		Help: "With it, the program prints its usage and starts no job.",
	},
})
