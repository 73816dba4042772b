package options

var dataflowAndPortable = []string{DataflowRunner, "portable", "flink", "spark"}

var sdkOptionsGroup = &Option{
	Name: "sdk_options", Change: Update, Only: Flex | Program,
	Help: "Options of the SDKs and their workers.",
	Members: []*Option{
		newFlag("app_name", java, String, Rule{}, "the main class's name", "The application's name, which runners show in their interfaces."),
		newFlag("user_agent", java|python, String, Rule{}, "the SDK's", "The user agent of the pipeline's requests to external services."),
		newFlag("stable_unique_names", java, String, oneOf("OFF", "WARNING", "ERROR"), "`WARNING`",
			"The response to a duplicate transform name. `ERROR` rejects names that would break an update."),
		newSwitch("auto_unique_labels", python, "Adds a suffix to duplicate transform names. An update of a streaming job can then lose data.").
			withConstraints(constraints{needs: needsBatch, isAdvisory: true}),
		newSwitch("strict", golang, "Enables additional validation of the pipeline.").withFlagName("beam_strict"),
		newFlag("gbek", java|python, String,
			patternRule(`type:\w+(;\w+:[^;\s]+)+;?`, "type:TYPE, then NAME:VALUE settings separated by semicolons",
				"type:GcpSecret;version_name:projects/example-project/secrets/shuffle/versions/1"), "",
			"The secret whose key encrypts the data of every GroupByKey. The value names the secret and does not contain it."),
		newFlag("jdk_add_open_modules", java, List,
			patternRule(`[\w.]+/[\w.]+=[\w.-]+`, "MODULE/PACKAGE=TARGET", "java.base/java.lang=ALL-UNNAMED"), "",
			"Packages that the workers' JVM opens for reflection."),
		{
			Name: "sdk_harness_container_image_overrides", Type: Map, Runners: dataflowAndPortable,
			Rule:   withKeys(noCommaRule.withExample(".*java.*"), imageRule.withNotEmpty()),
			Java:   Flag{Name: "sdkHarnessContainerImageOverrides", PairSeparator: ","},
			Python: Flag{Name: "sdk_harness_container_image_overrides", PairSeparator: ",", Repeated: true},
			Go:     Flag{Name: "sdk_harness_container_image_override", PairSeparator: ",", Repeated: true},
			Help:   "Replacement images for a cross-language pipeline, by a regular expression that matches the default image.",
		},
		newFlag("dataflow_container_base_repository", python|golang, String, imageRule.withExample("us-docker.pkg.dev/example-project/mirror"),
			"Google's registry", "The repository from which workers pull Dataflow's own images.").withRunners(dataflowOnly),
		newFlag("prebuild_sdk_container_engine", python, String,
			patternRule(`local_docker|cloud_build|\w+(\.\w+)+`, "`local_docker`, `cloud_build` or a builder's qualified class name", "cloud_build"),
			"", "Builds a worker image with the pipeline's dependencies at launch, which takes minutes.").withRunners(dataflowAndPortable),
		newFlag("docker_registry_push_url", python, String, imageRule.withExample("us-docker.pkg.dev/example-project/beam"), "",
			"The repository for the image that `prebuild_sdk_container_engine` builds.").withRunners(dataflowAndPortable).
			withConstraints(constraints{requires: "sdk_options.prebuild_sdk_container_engine"}),
		newFlag("requirements_cache", python, String, Rule{}, "a temporary directory",
			"The local directory that caches the packages of the requirements file, or `skip`."),
		newFlag("default_worker_log_level", java, String, javaLogLevels, "`INFO`",
			"The log level of Dataflow's Java worker. Beam has deprecated it for `default_sdk_harness_log_level`.").withRunners(dataflowOnly),
		newFlag("worker_log_level_overrides", java, Map, javaLogLevels.withNotEmpty(), "",
			"Log levels by logger name. Beam has deprecated it for `sdk_harness_log_level_overrides`.").withRunners(dataflowOnly),
		newFlag("desired_num_unbounded_source_splits", java|python, Int, nonNegativeRule, "0, which is automatic",
			"The number of initial splits of each unbounded source.").withRunners(dataflowOnly),
		newFlag("unbounded_reader_max_elements", java, Int, countRule, "10000",
			"The number of elements that an unbounded reader reads between checkpoints. Runner v2 ignores it.").withRunners(dataflowOnly),
		newFlag("unbounded_reader_max_read_time_ms", java, Int, countRule, "10000",
			"The time in milliseconds that an unbounded reader reads between checkpoints. Runner v2 ignores it.").withRunners(dataflowOnly),
		{
			Name: "gcs_custom_audit_entries", Type: Map,
			Rule: withKeys(patternRule(`[\w.-]+`, "a name of at most 64 characters", "team").withMaxLength(64),
				patternRule(`(?s).*`, "at most 1200 characters", "").withMaxLength(1200)),
			constraints: constraints{maxEntries: 4}, flags: java, Python: flag("gcs_custom_audit_entries", "gcs_custom_audit_entry"),
			Help: "Up to four entries to add to the audit log of each Cloud Storage request.",
		},
		{
			Name: "gcs_write_buffer_size_bytes", Type: Int, Rule: countRule.withExample("1048576"), Java: flag("gcsUploadBufferSizeBytes"),
			Python: Flag{Name: "gcs_write_buffer_size_bytes", Accepts: uploadChunkRule}, Default: "chosen by the SDK",
			Help: "The buffer size of Cloud Storage uploads, in bytes. Python needs a multiple of 262144.",
		},
		newSwitch("enable_bucket_read_metric_counter", java|python, "Reports the bytes read from each bucket as a metric."),
		newSwitch("enable_bucket_write_metric_counter", java|python, "Reports the bytes written to each bucket as a metric."),
		newFlag("cpu_profiling", golang, String, directoryRule.withExample("gs://example-bucket/profiles"), "",
			"The directory to which workers write CPU profiles.").withRunners(dataflowOnly),
		newSwitch("profile_cpu", python, "Profiles the CPU time of bundles."),
		newSwitch("profile_memory", python, "Profiles the heap of bundles."),
		newFlag("profile_location", python, String, Rule{}, "`profiles` under `temp_location` with `profiler_agent`, else none",
			"The directory for profiles."),
		newFlag("profile_sample_rate", python, Float, rangeRule(0, 1, "0.1"), "1", "The fraction of bundles that are profiled."),
		newFlag("profiler_agent", python, String, wordRule, "",
			"The profiler that wraps each SDK process, such as `memray` or `tcmalloc`. Excludes `profile_cpu` and `profile_memory`.").
			withRunners(dataflowAndPortable).
			withConstraints(constraints{excludes: []string{"sdk_options.profile_cpu", "sdk_options.profile_memory"}}),
		{
			Name: "profiler_extra_args", Type: List, Rule: noCommaRule, Python: flag("profiler_extra_args", "profiler_extra_arg"),
			Help: "Additional arguments of `profiler_agent`.",
		},
		{
			Name: "profiler_extra_env_vars", Type: List, Rule: patternRule(`\w+=[^,=]*(=.*)?`, "NAME=VALUE", "HEAP_PROFILE_TIME_INTERVAL=60"),
			Python: flag("profiler_extra_env_vars", "profiler_extra_env_var"),
			Help:   "Additional environment variables of `profiler_agent`.",
		},
		newFlag("profile_temp_location", python, String, Rule{}, "chosen by the SDK",
			"The worker's local directory for profiles that are not yet uploaded."),
		newFlag("profile_upload_interval_sec", python, Int, nonNegativeRule, "300", "The interval between uploads of profiles, in seconds."),
		newFlag("profile_postprocess_interval_sec", python, Int, nonNegativeRule, "600",
			"The interval at which workers convert profiles to reports, in seconds."),
		newFlag("profiler_stop_after_sec", python, Int, nonNegativeRule, "0, which is no limit",
			"The time in seconds after which profiling stops."),
		newSwitch("profiler_stop_after_crash", python, "Stops profiling after an SDK process crashes."),
	},
}

var uploadChunkRule = numberRule("a multiple of 262144", "1048576", func(n float64) bool { return int64(n)%(256<<10) == 0 })

var bigQueryGroup = &Option{
	Name: "bigquery", Change: Update, Only: Flex | Program,
	Help: "Options of the BigQuery connector.",
	Members: []*Option{
		newSwitch("use_storage_write_api", java, "Writes through the Storage Write API."),
		newSwitch("use_storage_write_api_at_least_once", java,
			"Uses the at-least-once mode of the Storage Write API, which can write duplicates."),
		newFlag("num_storage_write_api_streams", java, Int, nonNegativeRule, "0, which is automatic",
			"The number of write streams for each table."),
		newFlag("storage_write_api_triggering_frequency_sec", java, Int, countRule, "",
			"The interval between a streaming job's commits, in seconds."),
		{
			Name: "endpoint", Rule: wordRule, Java: flag("bigQueryEndpoint"), Python: flag("bigquery_endpoint", "big_query_endpoint"),
			Default: "Google's",
			Help:    "The URL of the BigQuery API.",
		},
	},
}
