package options

import (
	"math"
	"net/url"
	"strings"
)

var flinkGroup = &Option{
	Name: "flink", Change: Update, Only: Program | FlinkJar, Runners: []string{"flink", "portable"},
	Help: "Options of the Flink runner.",
	Members: []*Option{
		newFlag("master", java|python, String, wordRule, "`[auto]`",
			"The cluster's REST address as `HOST:PORT`, or `[local]`, `[auto]` or `[collection]`. "+
				"A Go program uses `portable.job_endpoint` instead.").withFlagName("flink_master").withKinds(Program),
		newFlag("parallelism", allSDKs, Int, optionalCountRule, clusterDefault, "The number of parallel instances of each operator.").
			withKinds(Program),
		newFlag("max_parallelism", java|python, Int, optionalCountRule, "derived from the parallelism",
			"The number of key groups, which limits later rescaling. State cannot be restored with another value."),
		newNegatedSwitch("attached_mode", "Whether the program waits for the job. `beam_pipeline_job` rejects `false`; "+
			"use `beam_flink_job` for a job that outlives the apply.").withKinds(Program),
		newFlag("conf_dir", java|python, String, Rule{}, "the variable `FLINK_CONF_DIR`", "The local directory of Flink's configuration file.").
			withFlagName("flink_conf_dir").withKinds(Program),
		newFlag("version", python, String, patternRule(`\d+\.\d+`, "MAJOR.MINOR", "1.20"), "the newest that the SDK supports",
			"The Flink version of the job server that Python starts.").withFlagName("flink_version").withKinds(Program),
		newFlag("job_server_jar", python, String, Rule{}, "downloaded from the Beam release", "The path or URL of the job server's jar.").
			withFlagName("flink_job_server_jar").withKinds(Program),
		newSwitch("submit_uber_jar", python, "Submits a self-contained jar to `master` instead of starting a job server.").
			withFlagName("flink_submit_uber_jar").withKinds(Program).withConstraints(constraints{requires: flinkMaster}),
		newFlag("savepoint_path", java|python, String, Rule{}, "", "The savepoint to restore. The cluster must be able to read it.").
			withKinds(Program),
		newSwitch("allow_non_restored_state", java|python, "Lets a restore discard state that belongs to no operator of the pipeline."),
		newFlag("checkpointing_interval_ms", java|python, Int, optionalLongRule, "-1, which disables checkpoints",
			"The interval between checkpoints, in milliseconds.").withFlagName("checkpointing_interval"),
		newFlag("checkpointing_mode", java|python, String, oneOf("EXACTLY_ONCE", "AT_LEAST_ONCE"), "`EXACTLY_ONCE`",
			"The consistency guarantee of checkpoints."),
		newFlag("checkpoint_timeout_millis", java|python, Int, optionalLongRule, clusterDefault,
			"The time in milliseconds after which an incomplete checkpoint is discarded."),
		newFlag("min_pause_between_checkpoints", java|python, Int, optionalLongRule, clusterDefault,
			"The minimum time in milliseconds from the end of one checkpoint to the start of the next."),
		newFlag("num_concurrent_checkpoints", java|python, Int, countRule, "1", "The maximum number of checkpoints in progress."),
		newFlag("tolerable_checkpoint_failure_number", java|python, Int, nonNegativeRule, "0",
			"The number of consecutive checkpoint failures before the job fails. Needs Flink 2."),
		newFlag("fail_on_checkpointing_errors", java, Bool, Rule{}, defaultTrue, "Whether a checkpoint error fails the task. Needs Flink 1."),
		newSwitch("finish_bundle_before_checkpointing", java|python,
			"Finishes the current bundle before each checkpoint, instead of buffering its output."),
		newSwitch("unaligned_checkpoint_enabled", java|python, "Lets checkpoint barriers overtake buffered records."),
		newSwitch("force_unaligned_checkpoint_enabled", java|python, "Uses unaligned checkpoints even where Flink would disable them."),
		newSwitch("externalized_checkpoints_enabled", java|python,
			"Keeps the last checkpoint after the job fails. Needs `checkpointing_interval_ms`."),
		newSwitch("retain_externalized_checkpoints_on_cancellation", java|python, "Also keeps the last checkpoint after the job is cancelled."),
		newFlag("report_checkpoint_duration", java|python, String, wordRule, "",
			"The metric namespace in which checkpoint durations are reported."),
		newFlag("state_backend", java|python, String, oneOf("rocksdb", "filesystem", "hashmap"), clusterDefault,
			"The state backend. Needs `state_backend_storage_path`. `hashmap` needs Flink 2.").
			withConstraints(constraints{requires: "flink.state_backend_storage_path"}),
		newFlag("state_backend_storage_path", java|python, String, Rule{}, "", "The URI at which the state backend stores checkpoints."),
		newFlag("number_of_execution_retries", java|python, Int, integerRule(-1, math.MaxInt32, "3"), clusterDefault,
			"How many times a failed task is restarted."),
		newFlag("execution_retry_delay", java|python, Int, optionalLongRule, clusterDefault,
			"The delay in milliseconds before a failed task is restarted."),
		newFlag("job_check_interval_in_secs", java|python, Int, countRule, "5",
			"The interval in seconds at which a detached program polls the job's state."),
		newFlag("shutdown_sources_after_idle_ms", java|python, Int, optionalLongRule, "never with checkpoints, else immediately",
			"The idle time in milliseconds after which a finished source shuts down."),
		newFlag("max_bundle_size", java|python, Int, integerRule(1, MaxExactInteger, "1000"), "1000 for streaming, 1000000 for batch",
			"The maximum number of elements in a bundle."),
		newFlag("max_bundle_time_millis", java|python, Int, integerRule(1, MaxExactInteger, "1000"), "1000 for streaming, 10000 for batch",
			"The maximum duration of a bundle, in milliseconds.").withFlagName("max_bundle_time_mills"),
		newFlag("auto_watermark_interval", java|python, Int, longRule, clusterDefault, "The interval between watermarks, in milliseconds."),
		newFlag("latency_tracking_interval", java|python, Int, optionalLongRule, "0, which disables tracking",
			"The interval between latency markers, in milliseconds."),
		newSwitch("object_reuse", java|python, "Lets Flink reuse objects between operators."),
		newSwitch("faster_copy", java|python, "Skips the deep copy of elements between chained operators."),
		newNegatedSwitch("operator_chaining", "Whether consecutive operators run in one task."),
		newNegatedSwitch("force_slot_sharing_group", "Whether all operators are in one slot sharing group."),
		newSwitch("disable_metrics", java|python, "Disables Beam's metrics."),
		newFlag("execution_mode_for_batch", java|python, String, oneOf("PIPELINED", "PIPELINED_FORCED", "BATCH", "BATCH_FORCED"), "`PIPELINED`",
			"How a batch job exchanges data. Beam has deprecated it."),
		newSwitch("auto_balance_write_files_sharding_enabled", java|python,
			"Spreads the shards of a file write evenly over the parallel instances."),
		newSwitch("re_iterable_group_by_key_result", java, "Lets a batch job iterate over a GroupByKey result more than once. Needs Flink 1."),
		newFlag("file_input_split_max_size_mb", java|python, Int, longRule, "0, which is no limit",
			"The maximum size of a file source's split, in MB.").withFlagName("file_input_split_max_size_m_b"),
		newSwitch("enable_stable_input_drain", java|python, "Allows draining a pipeline that has a `RequiresStableInput` transform."),
	},
}

// The attributes of beam_flink_job that code refers to by name.
const (
	Endpoint                = "endpoint"
	Jar                     = "jar"
	JarSHA256               = "jar_sha256"
	MainClass               = "main_class"
	Parallelism             = "parallelism"
	FlinkConfiguration      = "flink_configuration"
	SavepointDirectory      = "savepoint_directory"
	RestoreFrom             = "restore_from"
	MaxParallelism          = "flink.max_parallelism"
	AllowNonRestoredState   = "flink.allow_non_restored_state"
	CheckpointingInterval   = "flink.checkpointing_interval_ms"
	ExternalizedCheckpoints = "flink.externalized_checkpoints_enabled"
	RetainOnCancellation    = "flink.retain_externalized_checkpoints_on_cancellation"
	ShutdownSourcesAfter    = "flink.shutdown_sources_after_idle_ms"
)

// EndpointRule accepts a cluster's base URL, or the address of its web UI. Credentials in it would enter state.
var EndpointRule = Rule{
	Expect: "an http or https URL without credentials or a query", Example: "http://127.0.0.1:8081",
	normalize: func(value string) (string, bool) {
		value, _, _ = strings.Cut(value, "#")
		parsed, err := url.Parse(value)
		isHTTP := err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
		if !isHTTP || parsed.User != nil || strings.Contains(value, "?") {
			return "", false
		}
		parsed.Host = strings.ToLower(parsed.Host)
		return strings.TrimRight(parsed.String(), "/"), true
	},
}

// clusterPathRule accepts a path on a file system of the cluster. Flink needs the scheme.
func clusterPathRule(example string) Rule {
	rule := patternRule(`[a-zA-Z][a-zA-Z0-9+.-]*:/\PC*[^/\pC]`, "a URI or an absolute path that the cluster can access", example)
	return rule.withInput(func(value string) string {
		if strings.HasPrefix(value, "/") {
			value = "file://" + value
		}
		return strings.TrimRight(value, "/")
	})
}

var flinkJobSettings = newSection(Option{Subject: "Flink job", Only: FlinkJar, isSetting: true}, []*Option{
	newOption(Endpoint, String, EndpointRule, "the provider's `flink.endpoint`",
		"The base URL of the session cluster's REST API. It can name another cluster only while the job is stopped."),
	{
		Name: Jar, Presence: Required, Rule: patternRule(`\PC+`, "a local path", "target/pipeline.jar").withNotEmpty(),
		Help: "The jar with the pipeline and its dependencies. New content changes `jar_sha256`, which updates the job.",
	},
	{Name: JarSHA256, Presence: Computed, Change: Update, Help: "The SHA-256 digest of the jar's content."},
	{
		Name: MainClass, Change: Update, Rule: patternRule(`[\pL\pN_$]+(\.[\pL\pN_$]+)*`, "a Java class name", "example.Counter"),
		Default: "the `Main-Class` of the jar's manifest",
		Help:    "The class whose `main` method builds the pipeline.",
	},
	{
		Name: FlinkConfiguration, Type: Map, Change: Update,
		Help: "Flink's own configuration keys for this job, such as `restart-strategy.type`.",
	},
	{
		Name: SavepointDirectory, Rule: clusterPathRule("s3://example-bucket/savepoints"),
		Default: "the cluster's `execution.checkpointing.savepoint-dir`",
		Help:    "The directory for the savepoints of updates and stops.",
	},
	newOption(RestoreFrom, String, clusterPathRule("s3://example-bucket/savepoints/savepoint-a90a22-69ec000dfba6"), "",
		"The savepoint or checkpoint from which the first job starts. A new value also recovers a job that no longer runs."),
	{
		Name: WaitUntil, Presence: Defaulted, Rule: oneOf(WaitSubmitted, WaitRunning, WaitDone), Fallback: constantFallback(WaitRunning),
		Default: "`running`",
		Help: "The state that the job must reach before the apply continues. A streaming job is `running` after its first checkpoint. " +
			"`done` is for batch jobs.",
	},
	{
		Name: OnDelete, Presence: Defaulted, Rule: oneOf(Savepoint, Drain, Cancel), Fallback: constantFallback(Savepoint),
		Default: "`savepoint`",
		Help: "How to stop a streaming job. `drain` first fires all event-time timers, and its savepoint cannot be restored. " +
			"A batch job is always cancelled.",
	},
})

var flinkJobOptions = newSection(Option{Subject: "Flink job", Only: FlinkJar}, []*Option{
	{
		Name: Name, Presence: Required, Change: Replace, Rule: patternRule(`[^/\pC]+`, "text without a slash", "orders").withNotEmpty(),
		flags: java, flagName: "job_name",
		Help: "The job's name. The provider launches no job while another active job on the cluster has it.",
	},
	{
		Name: Parallelism, Type: Int, Change: Update, Rule: countRule, flags: java, Default: "the cluster's `parallelism.default`",
		Help: "The number of parallel instances of each operator.",
	},
	newReservedFlag("flink_runner", "runner", "The provider selects the Flink runner."),
	newReservedFlag("flink_attached_mode", "attachedMode", "The provider submits the job detached; `wait_until` controls how long it waits."),
	newReservedFlag("flink_master", "flinkMaster", "Set `endpoint` instead."),
	newReservedFlag("flink_savepoint_path", "savepointPath", "Flink's REST API ignores it; set `restore_from` instead."),
	newReservedFlag("flink_user_agent", "userAgent", "The provider stores the launch hash in it."),
})

func newReservedFlag(name, javaName, help string) *Option {
	return &Option{Name: name, Presence: Reserved, Java: flag(javaName), Help: help}
}
