package options

import "strings"

var directGroup = &Option{
	Name: "direct", Change: Update, Only: Program, Runners: []string{DirectRunner},
	Help: "Options of the direct runner.",
	Members: []*Option{
		{
			Name: "num_workers", Type: Int, Rule: nonNegativeRule,
			Java: Flag{Name: "targetParallelism", Accepts: patternRule(`[1-9]\d*`, "at least 1", "")}, Python: flag("direct_num_workers"),
			Default: "the processor count in Java, 1 in Python",
			Help:    "The number of worker threads or processes. In Python, 0 means the processor count.",
		},
		newFlag("running_mode", python, String, oneOf("in_memory", "multi_threading", "multi_processing"), "`in_memory`", "How the workers run.").
			withFlagName("direct_running_mode"),
		newFlag("block_on_run", java, Bool, Rule{}, defaultTrue, "Whether `Pipeline.run` waits until the pipeline finishes."),
		newFlag("enforce_immutability", java, Bool, Rule{}, defaultTrue,
			"Whether the runner fails a transform that modifies its input or output elements."),
		newFlag("enforce_encodability", java, Bool, Rule{}, defaultTrue, "Whether the runner encodes and decodes every element."),
	},
}

var prismGroup = &Option{
	Name: "prism", Change: Update, Only: Program, Runners: []string{"prism", DirectRunner},
	Help: "Options of the Prism runner, which Python's direct runner also uses.",
	Members: []*Option{
		newFlag("location", java|python, String, Rule{}, "downloaded from the Beam release",
			"The path or URL of the Prism binary or its zip archive.").withFlagName("prism_location"),
		{
			Name: "version_override", Rule: patternRule(`v?\d+\.\d+\.\d+\S*`, "a Beam version", "2.70.0"), Java: flag("prismVersionOverride"),
			Python: flag("prism_beam_version_override"), Default: "the SDK's version",
			Help: "The Beam release from which Prism is downloaded.",
		},
		newFlag("log_level", java|python, String, oneOf("debug", "info", "warn", "error"), "`warn` in Java, `info` in Python",
			"Prism's log level.").withFlagName("prism_log_level"),
	},
}

var portableGroup = &Option{
	Name: "portable", Change: Update, Only: Program, Runners: []string{"portable", "prism", "flink", "spark", DirectRunner},
	Help: "Options of the runners that use a job server and separate SDK workers.",
	Members: []*Option{
		{
			Name: "job_endpoint", Rule: patternRule(`[^\s/]+:\d{1,5}|embed`, "HOST:PORT", "localhost:8099"), flags: java | python,
			Go:   flag("endpoint"),
			Help: "The job server's address. A Go program needs it for every runner but Prism and Dataflow.",
		},
		newFlag("artifact_endpoint", python, String, addressRule.withExample("localhost:8098"), "supplied by the job server",
			"The address of the artifact staging service."),
		{
			Name: "job_server_timeout_seconds", Type: Int, Rule: countRule.withExample("60"), Java: flag("jobServerTimeout"),
			Python: flag("job_server_timeout", "job-server-timeout"), Default: "60 in Java, 300 in Python",
			Help: "The timeout of requests to the job server, in seconds.",
		},
		{
			Name: "environment_type", Rule: environmentTypeRule, flags: python, Java: flag("defaultEnvironmentType"),
			Go: Flag{Name: "environment_type", Accepts: oneOf("DOCKER", "PROCESS", "EXTERNAL", "LOOPBACK")}, Default: "`DOCKER`",
			Help: "Where the SDK workers run. `LOOPBACK` runs them in the program's own process.",
		},
		{
			Name: "environment_config", constraints: constraints{excludes: []string{environmentOptions}}, flags: python | golang,
			Java: flag("defaultEnvironmentConfig"),
			Help: "The image for `DOCKER`, a JSON object with a `command` for `PROCESS`, or `HOST:PORT` for `EXTERNAL`.",
		},
		{
			Name: "environment_options", Type: Map, Rule: withKeys(oneOf(sortedKeys(environmentTypeByOption)...), Rule{}),
			Java:   Flag{Name: "environmentOptions", PairSeparator: "=", Accepts: noCommaRule},
			Python: Flag{Name: "environment_options", Aliases: []string{"environment_option"}, PairSeparator: "=", Repeated: true},
			Help:   "The environment's settings by name, as an alternative to `environment_config`.",
		},
		newFlag("environment_cache_millis", java|python, Int, nonNegativeRule, "0",
			"How long an idle environment is kept for reuse, in milliseconds."),
		newFlag("sdk_worker_parallelism", java|python, Int, nonNegativeRule, "1",
			"The number of SDK workers on each runner worker. 0 lets the runner choose."),
		newSwitch("retain_docker_containers", java|golang, "Keeps the SDK containers after they exit, for debugging."),
		newFlag("output_executable_path", java|python, String, Rule{}, "",
			"Writes the pipeline as a self-contained jar to this path instead of running it. `beam_flink_job` can run that jar."),
	},
}

// environmentTypeByOption maps each key of environment_options to the environment type that accepts it.
var environmentTypeByOption = map[string]string{
	"docker_container_image": "DOCKER", "process_command": "PROCESS", "process_variables": "PROCESS", "external_service_address": "EXTERNAL",
}

// Python also accepts an environment's URN, and both Java and Python have embedded environments.
var environmentTypeRule = rewriteRule(`((?i)DOCKER|PROCESS|EXTERNAL|LOOPBACK|EMBEDDED)|(beam:env:[\w:]+)`,
	"`DOCKER`, `PROCESS`, `EXTERNAL`, `LOOPBACK`, `EMBEDDED` or an environment's URN", "LOOPBACK",
	func(match []string) string { return strings.ToUpper(match[1]) + match[2] })

var sparkGroup = &Option{
	Name: "spark", Change: Update, Only: Program, Runners: []string{"spark", "portable"},
	Help: "Options of the Spark runner.",
	Members: []*Option{
		{
			Name: "master",
			Rule: patternRule(`local(\[(\*|[1-9]\d*)(,\s*\d+)?\])?|local-cluster\[[\d, ]+\]|yarn|[a-z0-9]+://\S+`,
				"`local`, `local[N]`, `local[*]`, `yarn` or a master URL", "spark://spark.example.com:7077"),
			Java: flag("sparkMaster"), Python: flag("spark_master_url"), Default: "`local[4]`",
			Help: "The Spark master.",
		},
		newFlag("version", python, String, patternRule(`\d+`, "a major version", "3"), "3",
			"The Spark version of the job server that Python starts.").withFlagName("spark_version"),
		newFlag("job_server_jar", python, String, Rule{}, "downloaded from the Beam release", "The path or URL of the job server's jar.").
			withFlagName("spark_job_server_jar"),
		newSwitch("submit_uber_jar", python, "Submits a self-contained jar to `rest_url` instead of starting a job server.").
			withFlagName("spark_submit_uber_jar").withConstraints(constraints{requires: "spark.rest_url"}),
		newFlag("rest_url", python, String, urlRule, "", "The URL of the master's REST API.").withFlagName("spark_rest_url"),
		newFlag("storage_level", java, String,
			rewriteRule(`(?i)NONE|OFF_HEAP|DISK_ONLY(_[23])?|MEMORY_(ONLY|AND_DISK)(_SER)?(_2)?`, "a Spark storage level", "MEMORY_AND_DISK",
				func(match []string) string { return strings.ToUpper(match[0]) }),
			"`MEMORY_ONLY`", "The storage level of cached collections."),
		newSwitch("cache_disabled", java, "Recomputes a collection for each consumer instead of caching it."),
		newFlag("bundle_size", java, Int, longRule, "0, which splits by Spark's default parallelism",
			"The size in bytes of a bounded source's splits."),
		newSwitch("prefer_group_by_key_to_handle_huge_values", java,
			"Selects a GroupByKey translation that does not load a key's values into memory."),
		newFlag("enable_spark_metric_sinks", java, Bool, Rule{}, defaultTrue, "Whether Beam's metrics are sent to Spark's metric sinks."),
		newFlag("checkpoint_dir", java, String, Rule{}, "`/tmp/JOB_NAME`, which is not durable", "The checkpoint directory of a streaming job."),
		newFlag("checkpoint_duration_millis", java, Int, optionalLongRule, "chosen by Spark",
			"The interval between checkpoints, in milliseconds."),
		newFlag("batch_interval_millis", java, Int, integerRule(1, MaxExactInteger, "1000"), "500",
			"The interval between a streaming job's micro-batches, in milliseconds."),
		newFlag("max_records_per_batch", java, Int, optionalLongRule, "no limit", "The maximum number of records in a micro-batch."),
		newFlag("min_read_time_millis", java, Int, longRule, "200", "The minimum time in milliseconds that a micro-batch spends reading."),
		newFlag("read_time_percentage", java, Float, rangeRule(0, 1, "0.2"), "0.1",
			"The fraction of the batch interval that a micro-batch spends reading."),
	},
}
