package flink

import (
	"cmp"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// addCheckpointOptions returns a job's pipelineOptions with its checkpoint settings that differ from the cluster's, since
// a launch can also set them through Flink's own keys.
func addCheckpointOptions(pipelineOptions map[string]string, actual rest.CheckpointConfig, cluster clusterConfig) map[string]string {
	if !actual.IsPeriodic() {
		return pipelineOptions
	}
	merged := map[string]string{}
	maps.Copy(merged, pipelineOptions)
	const prefix = "execution.checkpointing."
	formatMillis := func(millis int64) string { return strconv.FormatInt(millis, 10) }
	getMillis := func(key string, defaultValue time.Duration) string {
		return formatMillis(cluster.getDuration(defaultValue, prefix+key).Milliseconds())
	}
	for _, setting := range []struct{ name, actual, inherited string }{
		{"checkpointingInterval", formatMillis(actual.IntervalMillis), ""}, // the provider always sets one
		{"checkpointingMode", strings.ToUpper(actual.Mode), cmp.Or(cluster[prefix+"mode"], "EXACTLY_ONCE")},
		{"checkpointTimeoutMillis", formatMillis(actual.TimeoutMillis), getMillis("timeout", 10*time.Minute)},
		{"minPauseBetweenCheckpoints", formatMillis(actual.MinPauseMillis), getMillis("min-pause", 0)},
		{"numConcurrentCheckpoints", strconv.Itoa(actual.MaxConcurrentCount), cmp.Or(cluster[prefix+"max-concurrent-checkpoints"], "1")},
		{"unalignedCheckpointEnabled", strconv.FormatBool(actual.IsUnaligned), cmp.Or(cluster[prefix+"unaligned.enabled"], cluster[prefix+"unaligned"], "false")},
	} {
		if !strings.EqualFold(setting.actual, setting.inherited) {
			merged[setting.name] = setting.actual
		}
	}
	return merged
}

// listUnmanagedOptions returns the options of a job that a launch with an empty configuration would not repeat.
func listUnmanagedOptions(pipelineOptions map[string]string, actual rest.CheckpointConfig, cluster clusterConfig) options.Config {
	config := observe.ListFlinkJobOptions(pipelineOptions, map[string][]string{
		options.Parallelism: {cmp.Or(cluster["parallelism.default"], "1")}, options.MaxParallelism: {cluster["pipeline.max-parallelism"]},
		options.CheckpointingInterval: {defaultCheckpointIntervalMillis}, options.ShutdownSourcesAfter: {"0", strconv.FormatInt(math.MaxInt64, 10)},
		options.ExternalizedCheckpoints: {"true"}, options.RetainOnCancellation: {"true"},
	})
	configuration := map[string]any{}
	const toleranceKey, backendKey = "execution.checkpointing.tolerable-failed-checkpoints", "state.backend.type"
	if count := strconv.Itoa(actual.TolerableFailureCount); actual.IsPeriodic() && count != cmp.Or(cluster[toleranceKey], "0") &&
		pipelineOptions["failOnCheckpointingErrors"] != "false" && pipelineOptions["tolerableCheckpointFailureNumber"] != count {
		configuration[toleranceKey] = count
	}
	// The response has a class name, such as EmbeddedRocksDBStateBackend for rocksdb.
	inherited := strings.ToLower(cmp.Or(cluster[backendKey], cluster["state.backend"], "hashmap"))
	if name := strings.ToLower(actual.StateBackend); name != "" && !strings.Contains(name, inherited) && pipelineOptions["stateBackend"] == "" {
		configuration[backendKey] = actual.StateBackend
	}
	if len(configuration) > 0 {
		config[options.FlinkConfiguration] = configuration
	}
	return config
}
