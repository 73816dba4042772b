package options

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// The release attributes and their values.
const (
	OnExternalUpdate    = "on_external_update"
	DesiredState        = "desired_state"
	RestartPolicy       = "restart_policy"
	HealthCheck         = "health_check"
	HealthStableFor     = "health_check.stable_for"
	HealthTimeout       = "health_check.timeout"
	HealthMaxErrorCount = "health_check.max_error_count"
	HealthMetric        = "health_check.metric"
	Rollout             = "rollout"
	RolloutStrategy     = "rollout.strategy"
	RolloutRollback     = "rollout.rollback"
	RolloutOverlap      = "rollout.overlap"

	KeepExternalUpdate = "keep"
	StateStopped       = "stopped"
	RestartAlways      = "always"
	RestartOnFailure   = "on_failure"
	RestartNever       = "never"
	StrategyUpdate     = "update"
	StrategyParallel   = "parallel"
	StrategySnapshot   = "snapshot"

	// DefaultStableFor and DefaultHealthTimeout are the values of unset health_check attributes.
	DefaultStableFor     = "2m"
	DefaultHealthTimeout = "20m"
)

// releaseKinds are the kinds that have the release attributes.
const releaseKinds = DataflowKinds | FlinkJar

func newGoDurationRule(minimum time.Duration, expect, example string) Rule {
	return Rule{Expect: expect, Example: example, normalize: func(text string) (string, bool) {
		text = strings.ToLower(text)
		duration, err := time.ParseDuration(text)
		return text, err == nil && duration >= minimum
	}}
}

// The release attributes are optional and not computed, so state that lacks them has no diff.
var releaseSettings = newSection(Option{Subject: "Releases", Only: releaseKinds, isSetting: true}, []*Option{
	{
		Name: OnExternalUpdate, Rule: oneOf("revert", KeepExternalUpdate), Default: "`revert`",
		Help: "The action when something other than Terraform has updated the job. `revert` plans an update to the configuration. " +
			"`keep` leaves the new job until the configuration changes.",
	},
	{
		Name: DesiredState, Rule: oneOf(WaitRunning, StateStopped), Default: "`running`",
		Help: "`stopped` stops the job as `on_delete` specifies, and keeps the resource. Changes to a stopped job take effect at its next launch.",
	},
	{
		Name: RestartPolicy, Rule: oneOf(RestartAlways, RestartOnFailure, RestartNever), Default: "`always`",
		Help: "Whether a plan launches a job again that failed or was stopped outside Terraform. A change that needs a new job always launches one.",
	},
})

var healthCheckGroup = &Option{
	Name: HealthCheck, isSetting: true, Only: releaseKinds,
	Help: "Makes an apply that launches a job succeed only if the job's workers start and it then runs without errors. `{}` selects the defaults.",
	Members: []*Option{
		{
			Name: "stable_for", Rule: newGoDurationRule(0, "a duration", "5m"), Default: "`" + DefaultStableFor + "`",
			Help: "How long the job must run after its workers are ready.",
		},
		{
			Name: "timeout", Rule: newGoDurationRule(1, "a positive duration", "30m"), Default: "`" + DefaultHealthTimeout + "`",
			Help: "The limit on the whole check, including worker startup and `stable_for`.",
		},
		{
			Name: "max_error_count", Type: Int, Rule: integerRule(0, math.MaxInt32, "3"), Default: "0",
			Help: "The number of errors that the job may report after its workers are ready.",
		},
		{Name: "metric", Help: "The name of a counter that must increase during the check. Omit it if the input can be idle."},
	},
}

var rolloutGroup = &Option{
	Name: Rollout, isSetting: true, Only: releaseKinds,
	Help: "How a change reaches a running streaming job, and whether a failed release is undone.",
	Members: []*Option{
		{
			Name: "strategy", Only: DataflowKinds, Rule: oneOf(StrategyUpdate, StrategyParallel, StrategySnapshot), Default: "`update`",
			Help: "`update` passes the pipeline's state to the new job. `parallel` runs a new job beside the old one, and then drains the old one. " +
				"`snapshot` restores a Java or Python program from a snapshot if the change cannot be made by an update.",
		},
		{
			Name: "rollback", Type: Bool, Tristate: true, Default: defaultTrue,
			Help: "Whether the apply returns to the previous launch if the new job fails or is unhealthy.",
		},
		{
			Name: "overlap", Only: DataflowKinds, Rule: newGoDurationRule(0, "a duration", "10m"), Default: "`0s`",
			Help: "How long both jobs run after the health check, whose `max_error_count` still applies. Needs the `parallel` strategy.",
		},
	},
}

// Duration returns a duration attribute, or fallback if it is unset or unknown.
func (r *Resolved) Duration(name, fallback string) time.Duration {
	duration, _ := time.ParseDuration(cmp.Or(r.Text(name), fallback)) // validated
	return duration
}
