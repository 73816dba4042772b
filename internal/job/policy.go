package job

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/options"
)

// Policy holds the release attributes with their defaults.
type Policy struct {
	Stopped              bool
	KeepsExternalUpdates bool
	RestartPolicy        string
	Strategy             string
	// Rollback is true only if rollout or health_check is set.
	Rollback bool
	Overlap  time.Duration
	// HealthCheck is nil if health_check is not set.
	HealthCheck *HealthCheck
	// TracksRollout is true if a release that did not complete must stay in the next plan.
	TracksRollout bool
}

// HealthCheck holds the attributes of health_check.
type HealthCheck struct {
	StableFor     time.Duration
	Timeout       Timeout
	MaxErrorCount int
	Metric        string
}

// GetPolicy returns the policy of config. An unknown attribute has its default.
func GetPolicy(config *options.Resolved) Policy {
	hasHealthCheck, hasRollout := config.Config()[options.HealthCheck] != nil, config.Config()[options.Rollout] != nil
	policy := Policy{
		Stopped:              config.Text(options.DesiredState) == options.StateStopped,
		KeepsExternalUpdates: config.Text(options.OnExternalUpdate) == options.KeepExternalUpdate,
		RestartPolicy:        cmp.Or(config.Text(options.RestartPolicy), options.RestartAlways),
		Strategy:             cmp.Or(config.Text(options.RolloutStrategy), options.StrategyUpdate),
		Rollback:             (hasHealthCheck || hasRollout) && config.Text(options.RolloutRollback) != "false",
		Overlap:              config.Duration(options.RolloutOverlap, "0s"),
	}
	policy.TracksRollout = hasHealthCheck || hasRollout || policy.RestartPolicy != options.RestartAlways
	if hasHealthCheck {
		maxErrorCount, _ := strconv.Atoi(config.Text(options.HealthMaxErrorCount)) // unset is zero
		policy.HealthCheck = &HealthCheck{
			StableFor: config.Duration(options.HealthStableFor, options.DefaultStableFor), MaxErrorCount: maxErrorCount,
			Metric: config.Text(options.HealthMetric), Timeout: getHealthTimeout(config),
		}
	}
	return policy
}

func getHealthTimeout(config *options.Resolved) Timeout {
	return Timeout{options.HealthTimeout, config.Duration(options.HealthTimeout, options.DefaultHealthTimeout)}
}

// restarts reports whether the policy launches a job again that terminated in state without Terraform.
func (p Policy) restarts(state State) bool {
	return p.RestartPolicy == options.RestartAlways || p.RestartPolicy == options.RestartOnFailure && state == Failed
}

const (
	// TimeoutsBlock is the name of the block that holds the timeouts.
	TimeoutsBlock = "timeouts"
	// DurationHelp describes the input of ParseDuration.
	DurationHelp = "a duration such as `30s`, `10m` or `2h45m`"

	defaultStopTimeout = time.Hour
)

// Timeout is a limit on a wait, with the attribute that sets it. A zero Duration is no limit.
type Timeout struct {
	Attribute string
	Duration  time.Duration
}

// GetTimeout returns the timeout of an operation: "create", "update" or "delete".
func GetTimeout(config options.Config, operation string) Timeout {
	block, _ := config[TimeoutsBlock].(map[string]any)
	duration, _ := ParseDuration(options.Config(block).Text(operation)) // validated
	return Timeout{TimeoutsBlock + "." + operation, duration}
}

// GetStopTimeout returns the limit on each wait for a job to stop.
func GetStopTimeout(config options.Config) Timeout {
	timeout := GetTimeout(config, "delete")
	timeout.Duration = cmp.Or(timeout.Duration, defaultStopTimeout)
	return timeout
}

// ParseDuration parses a positive duration, or "" as zero. Its error completes "ATTRIBUTE ...".
func ParseDuration(text string) (time.Duration, error) {
	if text = strings.ToLower(strings.TrimSpace(text)); text == "" {
		return 0, nil
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("must be %s, but is %q", DurationHelp, text)
	}
	return duration, nil
}
