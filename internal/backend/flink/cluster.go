package flink

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/options"
)

// responseTTL is how long the resources of one plan share a response.
const responseTTL = 30 * time.Second

// cluster is one endpoint, with what its resources share.
type cluster struct {
	*rest.Client
	jars         jarStore
	cachedJobs   cachedResponse[[]rest.JobSummary]
	cachedConfig cachedResponse[map[string]string]
}

// cachedResponse holds the result of one read, which may be an error, for responseTTL.
type cachedResponse[T any] struct {
	mutex    sync.Mutex
	readTime time.Time
	value    T
	err      error
}

func (c *cachedResponse[T]) getValue(ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.readTime) > responseTTL {
		if c.value, c.err = read(ctx); ctx.Err() == nil {
			c.readTime = time.Now()
		}
	}
	return c.value, c.err
}

// clusterConfig holds the keys that are set in the JobManager's configuration.
type clusterConfig map[string]string

func (c *cluster) readConfig(ctx context.Context) (clusterConfig, error) {
	return c.cachedConfig.getValue(ctx, c.GetClusterConfig)
}

// getSavepointDirectory returns the directory for the savepoints of a job with config, or "".
func (c clusterConfig) getSavepointDirectory(config *options.Resolved) string {
	const key, legacyKey = "execution.checkpointing.savepoint-dir", "state.savepoints.dir"
	own := config.Entries(options.FlinkConfiguration)
	return strings.TrimRight(cmp.Or(config.Text(options.SavepointDirectory), own[key], own[legacyKey], c[key], c[legacyKey]), "/")
}

// allocatesSlotsOnDemand reports whether the cluster starts TaskManagers when a job needs them.
func (c clusterConfig) allocatesSlotsOnDemand() bool {
	target := c["execution.target"]
	return strings.HasPrefix(target, "kubernetes") || strings.HasPrefix(target, "yarn")
}

// getHeartbeatTimeout returns how long tasks outlive their JobManager.
func (c clusterConfig) getHeartbeatTimeout() time.Duration {
	return c.getDuration(50*time.Second, "heartbeat.timeout")
}

// getStatisticsCacheTimeout returns how long the cluster caches a job's checkpoint statistics.
func (c clusterConfig) getStatisticsCacheTimeout() time.Duration {
	return c.getDuration(3*time.Second, "rest.cache.checkpoint-statistics.timeout", "web.refresh-interval")
}

var durationPattern = regexp.MustCompile(`^(\d+)\s*(\pL*)$`)

// durationUnits has the labels of Flink's TimeUtils from milliseconds up. A word can also be plural.
var durationUnits = map[string]time.Duration{
	"": time.Millisecond, "ms": time.Millisecond, "milli": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hour": time.Hour, "d": 24 * time.Hour, "day": 24 * time.Hour,
}

// getDuration returns the value of the first of keys that holds a duration, or else defaultValue.
func (c clusterConfig) getDuration(defaultValue time.Duration, keys ...string) time.Duration {
	for _, key := range keys {
		text := strings.ToLower(strings.TrimSpace(c[key]))
		if match := durationPattern.FindStringSubmatch(text); match != nil {
			count, err := strconv.ParseInt(match[1], 10, 32)
			if unit := cmp.Or(durationUnits[match[2]], durationUnits[strings.TrimSuffix(match[2], "s")]); err == nil && unit != 0 {
				return time.Duration(count) * unit
			}
		} else if duration, err := time.ParseDuration(strings.TrimPrefix(text, "pt")); err == nil { // ISO 8601, such as PT1M30S
			return duration
		}
	}
	return defaultValue
}
