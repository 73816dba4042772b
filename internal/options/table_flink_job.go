package options

import (
	"net/url"
	"strings"
)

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

// Savepoint is the value of on_delete that stops a Flink job with a savepoint.
const Savepoint = "savepoint"

// EndpointRule accepts a cluster's base URL, or the address of its web UI. Credentials in it would enter state.
var EndpointRule = Rule{
	Expect: "an http or https URL without credentials or a query", Example: "http://127.0.0.1:8081",
	normalize: func(value string) (string, bool) {
		value, _, _ = strings.Cut(value, "#")
		parsed, err := url.Parse(value)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.User != nil || strings.Contains(value, "?") {
			return "", false
		}
		parsed.Host = strings.ToLower(parsed.Host)
		return strings.TrimRight(parsed.String(), "/"), true
	},
}

// clusterPathRule accepts a path on a file system of the cluster. Flink needs the scheme.
func clusterPathRule(example string) Rule {
	rule := patternRule(`[a-zA-Z][a-zA-Z0-9+.-]*:/\PC*[^/\pC]`, "a URI or an absolute path that the cluster can access", example)
	matchURI := rule.normalize
	rule.normalize = func(value string) (string, bool) {
		if strings.HasPrefix(value, "/") {
			value = "file://" + value
		}
		return matchURI(strings.TrimRight(value, "/"))
	}
	return rule
}

var flinkJobSettings = newSection(Option{Subject: "Flink job", Only: FlinkJar, isSetting: true}, []*Option{
	{
		Name: Endpoint, Rule: EndpointRule, Default: "the provider's `flink.endpoint`",
		Help: "The base URL of the session cluster's REST API. It can name another cluster only while the job is stopped.",
	},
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
	{
		Name: RestoreFrom, Rule: clusterPathRule("s3://example-bucket/savepoints/savepoint-a90a22-69ec000dfba6"),
		Help: "The savepoint or checkpoint from which the first job starts. A new value also recovers a job that no longer runs.",
	},
	{
		Name: WaitUntil, Presence: Defaulted, Rule: oneOf(WaitSubmitted, WaitRunning, WaitDone), Fallback: constantFallback(WaitRunning),
		Default: "`running`",
		Help:    "The state that the job must reach before the apply continues. A streaming job is `running` after its first checkpoint. `done` is for batch jobs.",
	},
	{
		Name: OnDelete, Presence: Defaulted, Rule: oneOf(Savepoint, Drain, Cancel), Fallback: constantFallback(Savepoint),
		Default: "`savepoint`",
		Help:    "How to stop a streaming job. `drain` first fires all event-time timers, and its savepoint cannot be restored. A batch job is always cancelled.",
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
