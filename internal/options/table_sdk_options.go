package options

var dataflowAndPortable = []string{DataflowRunner, "portable", "flink", "spark"}

var sdkOptionsGroup = &Option{
	Name: "sdk_options", Change: Update, Only: Flex | Program,
	Help: "Options of the SDKs and their workers.",
	Members: []*Option{
		{
			Name: "app_name",
			Java: flag("appName"), Default: "the main class's name",
			Help: "The application's name, which runners show in their interfaces.",
		},
		{
			Name: "user_agent",
			Java: flag("userAgent"), Python: flag("user_agent"), Default: "the SDK's",
			Help: "The user agent of the pipeline's requests to external services.",
		},
		{
			Name: "stable_unique_names", Rule: oneOf("OFF", "WARNING", "ERROR"),
			Java: flag("stableUniqueNames"), Default: "`WARNING`",
			Help: "The response to a duplicate transform name. `ERROR` rejects names that would break an update.",
		},
		{
			Name: "auto_unique_labels", Type: Bool, constraints: constraints{needs: needsBatch, isAdvisory: true},
			Python: bareFlag("auto_unique_labels"), Default: defaultFalse,
			Help: "Adds a suffix to duplicate transform names. An update of a streaming job can then lose data.",
		},
		{
			Name: "strict", Type: Bool,
			Go: flag("beam_strict"), Default: defaultFalse,
			Help: "Enables additional validation of the pipeline.",
		},
		{
			Name: "gbek", Rule: patternRule(`type:\w+(;\w+:[^;\s]+)+;?`, "type:TYPE, then NAME:VALUE settings separated by semicolons", "type:GcpSecret;version_name:projects/example-project/secrets/shuffle/versions/1"),
			Java: flag("gbek"), Python: flag("gbek"),
			Help: "The secret whose key encrypts the data of every GroupByKey. The value names the secret and does not contain it.",
		},
		{
			Name: "jdk_add_open_modules", Type: List, Rule: patternRule(`[\w.]+/[\w.]+=[\w.-]+`, "MODULE/PACKAGE=TARGET", "java.base/java.lang=ALL-UNNAMED"),
			Java: flag("jdkAddOpenModules"),
			Help: "Packages that the workers' JVM opens for reflection.",
		},
		{
			Name: "sdk_harness_container_image_overrides", Type: Map, Rule: withKeys(noCommaRule.withExample(".*java.*"), imageRule.withNotEmpty()), Runners: dataflowAndPortable,
			Java: Flag{Name: "sdkHarnessContainerImageOverrides", PairSeparator: ","}, Python: Flag{Name: "sdk_harness_container_image_overrides", PairSeparator: ",", Repeated: true}, Go: Flag{Name: "sdk_harness_container_image_override", PairSeparator: ",", Repeated: true},
			Help: "Replacement images for a cross-language pipeline, by a regular expression that matches the default image.",
		},
		{
			Name: "dataflow_container_base_repository", Rule: imageRule.withExample("us-docker.pkg.dev/example-project/mirror"), Runners: dataflowOnly,
			Python: flag("dataflow_container_base_repository"), Go: flag("dataflow_container_base_repository"), Default: "Google's registry",
			Help: "The repository from which workers pull Dataflow's own images.",
		},
		{
			Name: "prebuild_sdk_container_engine", Rule: patternRule(`local_docker|cloud_build|\w+(\.\w+)+`, "`local_docker`, `cloud_build` or a builder's qualified class name", "cloud_build"), Runners: dataflowAndPortable,
			Python: flag("prebuild_sdk_container_engine"),
			Help:   "Builds a worker image with the pipeline's dependencies at launch, which takes minutes.",
		},
		{
			Name: "docker_registry_push_url", Rule: imageRule.withExample("us-docker.pkg.dev/example-project/beam"), Runners: dataflowAndPortable, constraints: constraints{requires: "sdk_options.prebuild_sdk_container_engine"},
			Python: flag("docker_registry_push_url"),
			Help:   "The repository for the image that `prebuild_sdk_container_engine` builds.",
		},
		{
			Name:   "requirements_cache",
			Python: flag("requirements_cache"), Default: "a temporary directory",
			Help: "The local directory that caches the packages of the requirements file, or `skip`.",
		},
		{
			Name: "default_worker_log_level", Rule: javaLogLevels, Runners: dataflowOnly,
			Java: flag("defaultWorkerLogLevel"), Default: "`INFO`",
			Help: "The log level of Dataflow's Java worker. Beam has deprecated it for `default_sdk_harness_log_level`.",
		},
		{
			Name: "worker_log_level_overrides", Type: Map, Rule: javaLogLevels.withNotEmpty(), Runners: dataflowOnly,
			Java: flag("workerLogLevelOverrides"),
			Help: "Log levels by logger name. Beam has deprecated it for `sdk_harness_log_level_overrides`.",
		},
		{
			Name: "desired_num_unbounded_source_splits", Type: Int, Rule: nonNegativeRule, Runners: dataflowOnly,
			Java: flag("desiredNumUnboundedSourceSplits"), Python: flag("desired_num_unbounded_source_splits"), Default: "0, which is automatic",
			Help: "The number of initial splits of each unbounded source.",
		},
		{
			Name: "unbounded_reader_max_elements", Type: Int, Rule: countRule, Runners: dataflowOnly,
			Java: flag("unboundedReaderMaxElements"), Default: "10000",
			Help: "The number of elements that an unbounded reader reads between checkpoints. Runner v2 ignores it.",
		},
		{
			Name: "unbounded_reader_max_read_time_ms", Type: Int, Rule: countRule, Runners: dataflowOnly,
			Java: flag("unboundedReaderMaxReadTimeMs"), Default: "10000",
			Help: "The time in milliseconds that an unbounded reader reads between checkpoints. Runner v2 ignores it.",
		},
		{
			Name: "gcs_custom_audit_entries", Type: Map, Rule: withKeys(patternRule(`[\w.-]+`, "a name of at most 64 characters", "team").withMaxLength(64), patternRule(`(?s).*`, "at most 1200 characters", "").withMaxLength(1200)), constraints: constraints{maxEntries: 4},
			Java: flag("gcsCustomAuditEntries"), Python: flag("gcs_custom_audit_entries", "gcs_custom_audit_entry"),
			Help: "Up to four entries to add to the audit log of each Cloud Storage request.",
		},
		{
			Name: "gcs_write_buffer_size_bytes", Type: Int, Rule: countRule.withExample("1048576"),
			Java: flag("gcsUploadBufferSizeBytes"), Python: Flag{Name: "gcs_write_buffer_size_bytes", Accepts: uploadChunkRule}, Default: "chosen by the SDK",
			Help: "The buffer size of Cloud Storage uploads, in bytes. Python needs a multiple of 262144.",
		},
		{
			Name: "enable_bucket_read_metric_counter", Type: Bool,
			Java: flag("enableBucketReadMetricCounter"), Python: bareFlag("enable_bucket_read_metric_counter"), Default: defaultFalse,
			Help: "Reports the bytes read from each bucket as a metric.",
		},
		{
			Name: "enable_bucket_write_metric_counter", Type: Bool,
			Java: flag("enableBucketWriteMetricCounter"), Python: bareFlag("enable_bucket_write_metric_counter"), Default: defaultFalse,
			Help: "Reports the bytes written to each bucket as a metric.",
		},
		{
			Name: "cpu_profiling", Rule: directoryRule.withExample("gs://example-bucket/profiles"), Runners: dataflowOnly,
			Go:   flag("cpu_profiling"),
			Help: "The directory to which workers write CPU profiles.",
		},
		{
			Name: "profile_cpu", Type: Bool,
			Python: bareFlag("profile_cpu"), Default: defaultFalse,
			Help: "Profiles the CPU time of bundles.",
		},
		{
			Name: "profile_memory", Type: Bool,
			Python: bareFlag("profile_memory"), Default: defaultFalse,
			Help: "Profiles the heap of bundles.",
		},
		{
			Name:   "profile_location",
			Python: flag("profile_location"), Default: "`profiles` under `temp_location` with `profiler_agent`, else none",
			Help: "The directory for profiles.",
		},
		{
			Name: "profile_sample_rate", Type: Float, Rule: rangeRule(0, 1, "0.1"),
			Python: flag("profile_sample_rate"), Default: "1",
			Help: "The fraction of bundles that are profiled.",
		},
		{
			Name: "profiler_agent", Rule: wordRule, Runners: dataflowAndPortable, constraints: constraints{excludes: []string{"sdk_options.profile_cpu", "sdk_options.profile_memory"}},
			Python: flag("profiler_agent"),
			Help:   "The profiler that wraps each SDK process, such as `memray` or `tcmalloc`. Excludes `profile_cpu` and `profile_memory`.",
		},
		{
			Name: "profiler_extra_args", Type: List, Rule: noCommaRule,
			Python: flag("profiler_extra_args", "profiler_extra_arg"),
			Help:   "Additional arguments of `profiler_agent`.",
		},
		{
			Name: "profiler_extra_env_vars", Type: List, Rule: patternRule(`\w+=[^,=]*(=.*)?`, "NAME=VALUE", "HEAP_PROFILE_TIME_INTERVAL=60"),
			Python: flag("profiler_extra_env_vars", "profiler_extra_env_var"),
			Help:   "Additional environment variables of `profiler_agent`.",
		},
		{
			Name:   "profile_temp_location",
			Python: flag("profile_temp_location"), Default: "chosen by the SDK",
			Help: "The worker's local directory for profiles that are not yet uploaded.",
		},
		{
			Name: "profile_upload_interval_sec", Type: Int, Rule: nonNegativeRule,
			Python: flag("profile_upload_interval_sec"), Default: "300",
			Help: "The interval between uploads of profiles, in seconds.",
		},
		{
			Name: "profile_postprocess_interval_sec", Type: Int, Rule: nonNegativeRule,
			Python: flag("profile_postprocess_interval_sec"), Default: "600",
			Help: "The interval at which workers convert profiles to reports, in seconds.",
		},
		{
			Name: "profiler_stop_after_sec", Type: Int, Rule: nonNegativeRule,
			Python: flag("profiler_stop_after_sec"), Default: "0, which is no limit",
			Help: "The time in seconds after which profiling stops.",
		},
		{
			Name: "profiler_stop_after_crash", Type: Bool,
			Python: bareFlag("profiler_stop_after_crash"), Default: defaultFalse,
			Help: "Stops profiling after an SDK process crashes.",
		},
	},
}

var uploadChunkRule = numberRule("a multiple of 262144", "1048576", func(n float64) bool { return int64(n)%(256<<10) == 0 })
