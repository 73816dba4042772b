package options

var sparkGroup = &Option{
	Name: "spark", Change: Update, Only: Program, Runners: []string{"spark", "portable"},
	Help: "Options of the Spark runner.",
	Members: []*Option{
		{
			Name: "master", Rule: patternRule(`local(\[(\*|[1-9]\d*)(,\s*\d+)?\])?|local-cluster\[[\d, ]+\]|yarn|[a-z0-9]+://\S+`, "`local`, `local[N]`, `local[*]`, `yarn` or a master URL", "spark://spark.example.com:7077"),
			Java: flag("sparkMaster"), Python: flag("spark_master_url"), Default: "`local[4]`",
			Help: "The Spark master.",
		},
		{
			Name: "version", Rule: patternRule(`\d+`, "a major version", "3"),
			Python: flag("spark_version"), Default: "3",
			Help: "The Spark version of the job server that Python starts.",
		},
		{
			Name:   "job_server_jar",
			Python: flag("spark_job_server_jar"), Default: "downloaded from the Beam release",
			Help: "The path or URL of the job server's jar.",
		},
		{
			Name: "submit_uber_jar", Type: Bool, constraints: constraints{requires: "spark.rest_url"},
			Python: bareFlag("spark_submit_uber_jar"), Default: defaultFalse,
			Help: "Submits a self-contained jar to `rest_url` instead of starting a job server.",
		},
		{
			Name: "rest_url", Rule: urlRule,
			Python: flag("spark_rest_url"),
			Help:   "The URL of the master's REST API.",
		},
		{
			Name: "storage_level", Rule: rewriteRule(`(?i)NONE|OFF_HEAP|DISK_ONLY(_[23])?|MEMORY_(ONLY|AND_DISK)(_SER)?(_2)?`, "a Spark storage level", "MEMORY_AND_DISK", toUpperCase),
			Java: flag("storageLevel"), Default: "`MEMORY_ONLY`",
			Help: "The storage level of cached collections.",
		},
		{
			Name: "cache_disabled", Type: Bool,
			Java: flag("cacheDisabled"), Default: defaultFalse,
			Help: "Recomputes a collection for each consumer instead of caching it.",
		},
		{
			Name: "bundle_size", Type: Int, Rule: longRule,
			Java: flag("bundleSize"), Default: "0, which splits by Spark's default parallelism",
			Help: "The size in bytes of a bounded source's splits.",
		},
		{
			Name: "prefer_group_by_key_to_handle_huge_values", Type: Bool,
			Java: flag("preferGroupByKeyToHandleHugeValues"), Default: defaultFalse,
			Help: "Selects a GroupByKey translation that does not load a key's values into memory.",
		},
		{
			Name: "enable_spark_metric_sinks", Type: Bool,
			Java: flag("enableSparkMetricSinks"), Default: defaultTrue,
			Help: "Whether Beam's metrics are sent to Spark's metric sinks.",
		},
		{
			Name: "checkpoint_dir",
			Java: flag("checkpointDir"), Default: "`/tmp/JOB_NAME`, which is not durable",
			Help: "The checkpoint directory of a streaming job.",
		},
		{
			Name: "checkpoint_duration_millis", Type: Int, Rule: optionalLongRule,
			Java: flag("checkpointDurationMillis"), Default: "chosen by Spark",
			Help: "The interval between checkpoints, in milliseconds.",
		},
		{
			Name: "batch_interval_millis", Type: Int, Rule: integerRule(1, MaxExactInteger, "1000"),
			Java: flag("batchIntervalMillis"), Default: "500",
			Help: "The interval between a streaming job's micro-batches, in milliseconds.",
		},
		{
			Name: "max_records_per_batch", Type: Int, Rule: optionalLongRule,
			Java: flag("maxRecordsPerBatch"), Default: "no limit",
			Help: "The maximum number of records in a micro-batch.",
		},
		{
			Name: "min_read_time_millis", Type: Int, Rule: longRule,
			Java: flag("minReadTimeMillis"), Default: "200",
			Help: "The minimum time in milliseconds that a micro-batch spends reading.",
		},
		{
			Name: "read_time_percentage", Type: Float, Rule: rangeRule(0, 1, "0.2"),
			Java: flag("readTimePercentage"), Default: "0.1",
			Help: "The fraction of the batch interval that a micro-batch spends reading.",
		},
	},
}
