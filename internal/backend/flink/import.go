package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// ImportJob reads the job that importID refers to: a name or an ID, optionally after ENDPOINT/.
func (d *Driver) ImportJob(ctx context.Context, importID string) (*job.Record, error) {
	if !d.defaults.CanCallService() {
		return nil, d.defaults.NewUnknownAttributesError()
	}
	config, key := options.Config{}, strings.TrimSpace(importID)
	if index := strings.LastIndex(key, "/"); index >= 0 {
		endpoint, err := options.EndpointRule.Normalize(key[:index])
		if err != nil || endpoint == "" {
			return nil, errors.New("the import ID must be NAME, JOB_ID, ENDPOINT/NAME or ENDPOINT/JOB_ID, such as http://127.0.0.1:8081/orders")
		}
		config[options.Endpoint], key = endpoint, key[index+1:]
	}
	target, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil {
		return nil, err
	}
	jobs, err := target.ListJobs(ctx)
	if err != nil {
		return nil, err
	}
	summary, err := selectJob(jobs, key)
	if err != nil {
		return nil, err
	}
	config[options.Name] = summary.Name
	status, err := (&jobBackend{cluster: target}).describeJob(ctx, job.Ref{ID: summary.ID}, summary.State, "")
	if err == nil {
		status.Details, err = target.readImportedDetails(ctx, summary.ID)
	}
	return job.NewImportedRecord(d, options.Resolve(options.FlinkJar, config), status, true), err
}

// readImportedDetails returns what the cluster shows of a job's launch.
func (c *cluster) readImportedDetails(ctx context.Context, jobID string) (*job.Details, error) {
	pipelineOptions, optionsErr := c.GetPipelineOptions(ctx, jobID)
	checkpointConfig, checkpointErr := c.GetCheckpointConfig(ctx, jobID)
	settings, err := c.readConfig(ctx)
	pipelineOptions = addCheckpointOptions(pipelineOptions, checkpointConfig, settings)
	return &job.Details{
		Observed: observe.ReadFlinkJob(pipelineOptions), Hash: parseLaunchHash(pipelineOptions),
		Config: listUnmanagedOptions(pipelineOptions, checkpointConfig, settings),
	}, cmp.Or(optionsErr, checkpointErr, err)
}

// selectJob returns the job with the ID key or its last successor, else the one active job named key, else the last one named key.
func selectJob(jobs []rest.JobSummary, key string) (rest.JobSummary, error) {
	var named, active []rest.JobSummary
	var activeIDs []string
	for _, candidate := range jobs {
		if strings.EqualFold(candidate.ID, key) {
			latest, _ := findLatestJob(jobs, candidate.ID, candidate.Name)
			return latest, nil
		}
		if candidate.Name != key {
			continue
		}
		if named = append(named, candidate); !candidate.State.IsTerminal() {
			active, activeIDs = append(active, candidate), append(activeIDs, candidate.ID)
		}
	}
	switch {
	case len(active) > 1:
		return rest.JobSummary{}, fmt.Errorf("%d active jobs are named %q. Import one of them by its ID: %s", len(active), key,
			strings.Join(activeIDs, ", "))
	case len(active) == 1:
		return active[0], nil
	case len(named) == 0:
		return rest.JobSummary{}, fmt.Errorf("the cluster has no job with the name or ID %q", key)
	}
	return slices.MaxFunc(named, func(a, b rest.JobSummary) int { return cmp.Compare(a.StartTimeMillis, b.StartTimeMillis) }), nil
}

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
		{"unalignedCheckpointEnabled", strconv.FormatBool(actual.IsUnaligned), cmp.Or(cluster[prefix+"unaligned.enabled"],
			cluster[prefix+"unaligned"], "false")},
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
		options.CheckpointingInterval: {defaultCheckpointIntervalMillis}, options.ShutdownSourcesAfter: {"0", strconv.FormatInt(math.MaxInt64,
			10)},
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
	name := strings.ToLower(actual.StateBackend)
	if name != "" && !strings.Contains(name, inherited) && pipelineOptions["stateBackend"] == "" {
		configuration[backendKey] = actual.StateBackend
	}
	if len(configuration) > 0 {
		config[options.FlinkConfiguration] = configuration
	}
	return config
}
