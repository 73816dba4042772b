package options

import "math"

var flinkGroup = &Option{
	Name: "flink", Change: Update, Only: Program | FlinkJar, Runners: []string{"flink", "portable"},
	Help: "Options of the Flink runner.",
	Members: []*Option{
		{
			Name: "master", Rule: wordRule, Only: Program,
			Java: flag("flinkMaster"), Python: flag("flink_master"), Default: "`[auto]`",
			Help: "The cluster's REST address as `HOST:PORT`, or `[local]`, `[auto]` or `[collection]`. A Go program uses `portable.job_endpoint` instead.",
		},
		{
			Name: "parallelism", Type: Int, Rule: optionalCountRule, Only: Program,
			Java: flag("parallelism"), Python: flag("parallelism"), Go: flag("parallelism"), Default: "the cluster's",
			Help: "The number of parallel instances of each operator.",
		},
		{
			Name: "max_parallelism", Type: Int, Rule: optionalCountRule,
			Java: flag("maxParallelism"), Python: flag("max_parallelism"), Default: "derived from the parallelism",
			Help: "The number of key groups, which limits later rescaling. State cannot be restored with another value.",
		},
		{
			Name: "attached_mode", Type: Bool, Only: Program,
			Java: flag("attachedMode"), Python: negatedFlag("attached_mode"), Default: defaultTrue,
			Help: "Whether the program waits for the job. `beam_pipeline_job` rejects `false`; use `beam_flink_job` for a job that outlives the apply.",
		},
		{
			Name: "conf_dir", Only: Program,
			Java: flag("flinkConfDir"), Python: flag("flink_conf_dir"), Default: "the variable `FLINK_CONF_DIR`",
			Help: "The local directory of Flink's configuration file.",
		},
		{
			Name: "version", Rule: patternRule(`\d+\.\d+`, "MAJOR.MINOR", "1.20"), Only: Program,
			Python: flag("flink_version"), Default: "the newest that the SDK supports",
			Help: "The Flink version of the job server that Python starts.",
		},
		{
			Name: "job_server_jar", Only: Program,
			Python: flag("flink_job_server_jar"), Default: "downloaded from the Beam release",
			Help: "The path or URL of the job server's jar.",
		},
		{
			Name: "submit_uber_jar", Type: Bool, Only: Program, constraints: constraints{requires: flinkMaster},
			Python: bareFlag("flink_submit_uber_jar"), Default: defaultFalse,
			Help: "Submits a self-contained jar to `master` instead of starting a job server.",
		},
		{
			Name: "savepoint_path", Only: Program,
			Java: flag("savepointPath"), Python: flag("savepoint_path"),
			Help: "The savepoint to restore. The cluster must be able to read it.",
		},
		{
			Name: "allow_non_restored_state", Type: Bool,
			Java: flag("allowNonRestoredState"), Python: bareFlag("allow_non_restored_state"), Default: defaultFalse,
			Help: "Lets a restore discard state that belongs to no operator of the pipeline.",
		},
		{
			Name: "checkpointing_interval_ms", Type: Int, Rule: optionalLongRule,
			Java: flag("checkpointingInterval"), Python: flag("checkpointing_interval"), Default: "-1, which disables checkpoints",
			Help: "The interval between checkpoints, in milliseconds.",
		},
		{
			Name: "checkpointing_mode", Rule: oneOf("EXACTLY_ONCE", "AT_LEAST_ONCE"),
			Java: flag("checkpointingMode"), Python: flag("checkpointing_mode"), Default: "`EXACTLY_ONCE`",
			Help: "The consistency guarantee of checkpoints.",
		},
		{
			Name: "checkpoint_timeout_millis", Type: Int, Rule: optionalLongRule,
			Java: flag("checkpointTimeoutMillis"), Python: flag("checkpoint_timeout_millis"), Default: "the cluster's",
			Help: "The time in milliseconds after which an incomplete checkpoint is discarded.",
		},
		{
			Name: "min_pause_between_checkpoints", Type: Int, Rule: optionalLongRule,
			Java: flag("minPauseBetweenCheckpoints"), Python: flag("min_pause_between_checkpoints"), Default: "the cluster's",
			Help: "The minimum time in milliseconds from the end of one checkpoint to the start of the next.",
		},
		{
			Name: "num_concurrent_checkpoints", Type: Int, Rule: countRule,
			Java: flag("numConcurrentCheckpoints"), Python: flag("num_concurrent_checkpoints"), Default: "1",
			Help: "The maximum number of checkpoints in progress.",
		},
		{
			Name: "tolerable_checkpoint_failure_number", Type: Int, Rule: nonNegativeRule,
			Java: flag("tolerableCheckpointFailureNumber"), Python: flag("tolerable_checkpoint_failure_number"), Default: "0",
			Help: "The number of consecutive checkpoint failures before the job fails. Needs Flink 2.",
		},
		{
			Name: "fail_on_checkpointing_errors", Type: Bool,
			Java: flag("failOnCheckpointingErrors"), Default: defaultTrue,
			Help: "Whether a checkpoint error fails the task. Needs Flink 1.",
		},
		{
			Name: "finish_bundle_before_checkpointing", Type: Bool,
			Java: flag("finishBundleBeforeCheckpointing"), Python: bareFlag("finish_bundle_before_checkpointing"), Default: defaultFalse,
			Help: "Finishes the current bundle before each checkpoint, instead of buffering its output.",
		},
		{
			Name: "unaligned_checkpoint_enabled", Type: Bool,
			Java: flag("unalignedCheckpointEnabled"), Python: bareFlag("unaligned_checkpoint_enabled"), Default: defaultFalse,
			Help: "Lets checkpoint barriers overtake buffered records.",
		},
		{
			Name: "force_unaligned_checkpoint_enabled", Type: Bool,
			Java: flag("forceUnalignedCheckpointEnabled"), Python: bareFlag("force_unaligned_checkpoint_enabled"), Default: defaultFalse,
			Help: "Uses unaligned checkpoints even where Flink would disable them.",
		},
		{
			Name: "externalized_checkpoints_enabled", Type: Bool,
			Java: flag("externalizedCheckpointsEnabled"), Python: bareFlag("externalized_checkpoints_enabled"), Default: defaultFalse,
			Help: "Keeps the last checkpoint after the job fails. Needs `checkpointing_interval_ms`.",
		},
		{
			Name: "retain_externalized_checkpoints_on_cancellation", Type: Bool,
			Java: flag("retainExternalizedCheckpointsOnCancellation"), Python: bareFlag("retain_externalized_checkpoints_on_cancellation"), Default: defaultFalse,
			Help: "Also keeps the last checkpoint after the job is cancelled.",
		},
		{
			Name: "report_checkpoint_duration", Rule: wordRule,
			Java: flag("reportCheckpointDuration"), Python: flag("report_checkpoint_duration"),
			Help: "The metric namespace in which checkpoint durations are reported.",
		},
		{
			Name: "state_backend", Rule: oneOf("rocksdb", "filesystem", "hashmap"), constraints: constraints{requires: "flink.state_backend_storage_path"},
			Java: flag("stateBackend"), Python: flag("state_backend"), Default: "the cluster's",
			Help: "The state backend. Needs `state_backend_storage_path`. `hashmap` needs Flink 2.",
		},
		{
			Name: "state_backend_storage_path",
			Java: flag("stateBackendStoragePath"), Python: flag("state_backend_storage_path"),
			Help: "The URI at which the state backend stores checkpoints.",
		},
		{
			Name: "number_of_execution_retries", Type: Int, Rule: integerRule(-1, math.MaxInt32, "3"),
			Java: flag("numberOfExecutionRetries"), Python: flag("number_of_execution_retries"), Default: "the cluster's",
			Help: "How many times a failed task is restarted.",
		},
		{
			Name: "execution_retry_delay", Type: Int, Rule: optionalLongRule,
			Java: flag("executionRetryDelay"), Python: flag("execution_retry_delay"), Default: "the cluster's",
			Help: "The delay in milliseconds before a failed task is restarted.",
		},
		{
			Name: "job_check_interval_in_secs", Type: Int, Rule: countRule,
			Java: flag("jobCheckIntervalInSecs"), Python: flag("job_check_interval_in_secs"), Default: "5",
			Help: "The interval in seconds at which a detached program polls the job's state.",
		},
		{
			Name: "shutdown_sources_after_idle_ms", Type: Int, Rule: optionalLongRule,
			Java: flag("shutdownSourcesAfterIdleMs"), Python: flag("shutdown_sources_after_idle_ms"), Default: "never with checkpoints, else immediately",
			Help: "The idle time in milliseconds after which a finished source shuts down.",
		},
		{
			Name: "max_bundle_size", Type: Int, Rule: integerRule(1, MaxExactInteger, "1000"),
			Java: flag("maxBundleSize"), Python: flag("max_bundle_size"), Default: "1000 for streaming, 1000000 for batch",
			Help: "The maximum number of elements in a bundle.",
		},
		{
			Name: "max_bundle_time_millis", Type: Int, Rule: integerRule(1, MaxExactInteger, "1000"),
			Java: flag("maxBundleTimeMills"), Python: flag("max_bundle_time_mills"), Default: "1000 for streaming, 10000 for batch",
			Help: "The maximum duration of a bundle, in milliseconds.",
		},
		{
			Name: "auto_watermark_interval", Type: Int, Rule: longRule,
			Java: flag("autoWatermarkInterval"), Python: flag("auto_watermark_interval"), Default: "the cluster's",
			Help: "The interval between watermarks, in milliseconds.",
		},
		{
			Name: "latency_tracking_interval", Type: Int, Rule: optionalLongRule,
			Java: flag("latencyTrackingInterval"), Python: flag("latency_tracking_interval"), Default: "0, which disables tracking",
			Help: "The interval between latency markers, in milliseconds.",
		},
		{
			Name: "object_reuse", Type: Bool,
			Java: flag("objectReuse"), Python: bareFlag("object_reuse"), Default: defaultFalse,
			Help: "Lets Flink reuse objects between operators.",
		},
		{
			Name: "faster_copy", Type: Bool,
			Java: flag("fasterCopy"), Python: bareFlag("faster_copy"), Default: defaultFalse,
			Help: "Skips the deep copy of elements between chained operators.",
		},
		{
			Name: "operator_chaining", Type: Bool,
			Java: flag("operatorChaining"), Python: negatedFlag("operator_chaining"), Default: defaultTrue,
			Help: "Whether consecutive operators run in one task.",
		},
		{
			Name: "force_slot_sharing_group", Type: Bool,
			Java: flag("forceSlotSharingGroup"), Python: negatedFlag("force_slot_sharing_group"), Default: defaultTrue,
			Help: "Whether all operators are in one slot sharing group.",
		},
		{
			Name: "disable_metrics", Type: Bool,
			Java: flag("disableMetrics"), Python: bareFlag("disable_metrics"), Default: defaultFalse,
			Help: "Disables Beam's metrics.",
		},
		{
			Name: "execution_mode_for_batch", Rule: oneOf("PIPELINED", "PIPELINED_FORCED", "BATCH", "BATCH_FORCED"),
			Java: flag("executionModeForBatch"), Python: flag("execution_mode_for_batch"), Default: "`PIPELINED`",
			Help: "How a batch job exchanges data. Beam has deprecated it.",
		},
		{
			Name: "auto_balance_write_files_sharding_enabled", Type: Bool,
			Java: flag("autoBalanceWriteFilesShardingEnabled"), Python: bareFlag("auto_balance_write_files_sharding_enabled"), Default: defaultFalse,
			Help: "Spreads the shards of a file write evenly over the parallel instances.",
		},
		{
			Name: "re_iterable_group_by_key_result", Type: Bool,
			Java: flag("reIterableGroupByKeyResult"), Default: defaultFalse,
			Help: "Lets a batch job iterate over a GroupByKey result more than once. Needs Flink 1.",
		},
		{
			Name: "file_input_split_max_size_mb", Type: Int, Rule: longRule,
			Java: flag("fileInputSplitMaxSizeMB"), Python: flag("file_input_split_max_size_m_b"), Default: "0, which is no limit",
			Help: "The maximum size of a file source's split, in MB.",
		},
		{
			Name: "enable_stable_input_drain", Type: Bool,
			Java: flag("enableStableInputDrain"), Python: bareFlag("enable_stable_input_drain"), Default: defaultFalse,
			Help: "Allows draining a pipeline that has a `RequiresStableInput` transform.",
		},
	},
}
