package options

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// resourceSettings are the attributes that select what to launch and how to manage the job.
var resourceSettings = newSection(Option{isSetting: true}, []*Option{
	{Name: TemplatePath, Only: Classic, Presence: Required, Change: Update, Rule: ObjectRule, Help: "The classic template to launch."},
	{
		Name: ContainerSpecPath, Only: Flex, Change: Update,
		Rule: optionalObjectRule.withExample("gs://example-bucket/templates/orders.json"),
		Help: "The spec file of the Flex template to launch. Set this or `image`.",
	},
	{
		Name: Image, Only: Flex, Change: Update, Rule: imageRule,
		Help: "The launcher image of a Flex template that has no spec file. Needs `sdk`.",
	},
	newOption(Language, String, sdkRule, "read from the template",
		"The template's language, which selects the flag names of options without an API field.").withKinds(Templates),
	{
		Name: Language, Only: Program, Presence: Required, Change: Replace, Rule: sdkRule,
		Help: "The program's language, which selects its flag names.",
	},
	{Name: LaunchOptions, Type: Map, Only: Flex, Help: "Settings for the Flex launcher itself, such as `ft_launch_timeout_secs`."},
	{
		Name: Command, Type: List, Only: Program, Presence: Required, Change: Update, Rule: Rule{KeepEmpty: true},
		Help: "The program and its first arguments. It runs without a shell, with the options appended as flags.",
	},
	{
		Name: WorkingDirectory, Only: Program, Change: Update, Default: "Terraform's working directory",
		Help: "The program's working directory.",
	},
	{
		Name: Environment, Type: Map, Only: Program, Change: Update, Rule: environmentRule,
		Help: "Variables to add to the program's environment.",
	},
	{
		Name: SecretEnvironment, Type: Map, Only: Program, Presence: WriteOnly, Rule: environmentRule,
		Help: "Environment variables whose values never enter a plan, state, log or error.",
	},
	{
		Name: SecretEnvironment + "_version", Type: Int, Only: Program, Change: Update, Rule: versionRule,
		Help: "Required with `secret_environment_wo`. Change it whenever that attribute changes.",
	},
	{
		Name: SecretParameters, Type: Map, Only: Templates, Presence: WriteOnly, Rule: parameterRule,
		Help: "Parameters whose values never enter a plan, state, log or error. " +
			"Anyone with permission to view the job in Dataflow can read them.",
	},
	{
		Name: SecretParameters + "_version", Type: Int, Only: Templates, Change: Update, Rule: versionRule,
		Help: "Required with `secret_parameters_wo`. Change it whenever that attribute changes.",
	},
	{
		Name: Triggers, Type: Map, Only: DataflowKinds | FlinkJar, Change: Update,
		Help: "Values that deploy the job again when they change, such as the digest of the code behind an unchanged path.",
	},
	{
		Name: WaitUntil, Presence: Defaulted, Rule: oneOf(WaitSubmitted, WaitRunning, WaitDone), Fallback: getDefaultWaitUntil,
		Default: "`running`; `submitted` with FlexRS; `done` for a program that is not on Dataflow",
		Help:    "The state that the job must reach before the apply continues. `done` is for batch jobs.",
	},
	{
		Name: OnDelete, Presence: Defaulted, Rule: oneOf(Drain, Cancel, DrainThenCancel), Fallback: constantFallback(Drain),
		Default: "`drain`",
		Help: "How to stop a streaming job. `drain_then_cancel` cancels a drain that exceeds `timeouts.delete`. " +
			"A batch job is always cancelled.",
	},
	{
		Name: OnIncompatibleUpdate, Presence: Defaulted, Rule: oneOf("fail", DrainAndRelaunch), Fallback: constantFallback("fail"),
		Default: "`fail`",
		Help: "The action when Dataflow rejects an update as incompatible with the running job. " +
			"`drain_and_relaunch` loses the pipeline's state.",
	},
	{
		Name: CheckTemplate, Type: Bool, Tristate: true, Only: Templates, Default: defaultTrue,
		Help: "Whether a plan checks the parameters against the template's metadata.",
	},
	{
		Name: UseDefaultOptions, Type: Bool, Tristate: true, Default: defaultTrue,
		Help: "Whether a Dataflow job takes the provider's `default_options`.",
	},
	{Name: SkipWaitOnTermination, Type: Bool, Help: "Whether a destroy ends as soon as the job is draining or cancelling."},
	{
		Name: DeletionPolicy, Only: DataflowKinds | FlinkJar, Presence: Defaulted, Rule: DeletionPolicyRule,
		Fallback: constantFallback(PolicyDelete), Default: "the provider's, else `DELETE`",
		Help: "`PREVENT` refuses to destroy or replace the job. `ABANDON` removes it from state and leaves it running.",
	},
})

func constantFallback(value string) func(*Resolved) Value {
	return func(*Resolved) Value { return Value{Text: value} }
}

func getDefaultWaitUntil(r *Resolved) Value {
	switch {
	case r.values[flexRSGoal].Unknown || r.values[Runner].Unknown || r.MayHideOptions() ||
		r.OnDataflow() && (r.IsUnknown(Experiments) || r.IsUnknown(ServiceOptions)):
		return Value{Unknown: true}
	case !r.OnDataflow():
		return Value{Text: WaitDone}
	case r.UsesFlexRS():
		return Value{Text: WaitSubmitted}
	}
	return Value{Text: WaitRunning}
}

// FlexSpecMetadata is the attribute that holds a spec's metadata.
const FlexSpecMetadata = "metadata"

// FlexSpecSettings are the attributes of beam_flex_template_spec that are not default options. Field is the key in the spec.
var FlexSpecSettings = []*Option{
	{Name: Image, Presence: Required, Rule: imageRule.withNotEmpty(), Field: "image", Help: "The launcher image."},
	{
		Name: Language, Presence: Required, Rule: oneOf(string(Java), string(Python), string(Go), "yaml").withNotEmpty(),
		Help: "The pipeline's language.",
	},
	{Name: FlexSpecMetadata, Help: "The template's metadata as JSON text, which declares its parameters and whether it is `streaming`."},
	{
		Name: "image_repository_username_secret_id", Field: "imageRepositoryUsernameSecretId",
		Help: "The Secret Manager version that holds the user name for a private registry.",
	},
	{
		Name: "image_repository_password_secret_id", Field: "imageRepositoryPasswordSecretId",
		Help: "The Secret Manager version that holds the password for a private registry.",
	},
	{
		Name: "image_repository_cert_path", Field: "imageRepositoryCertPath",
		Rule: optionalObjectRule.withExample("gs://example-bucket/registry.crt"), Help: "The certificate of a private registry.",
	},
}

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
	newOption(OnExternalUpdate, String, oneOf("revert", KeepExternalUpdate), "`revert`",
		"The action when something other than Terraform has updated the job. `revert` plans an update to the configuration. "+
			"`keep` leaves the new job until the configuration changes."),
	newOption(DesiredState, String, oneOf(WaitRunning, StateStopped), "`running`",
		"`stopped` stops the job as `on_delete` specifies, and keeps the resource. "+
			"Changes to a stopped job take effect at its next launch."),
	newOption(RestartPolicy, String, oneOf(RestartAlways, RestartOnFailure, RestartNever), "`always`",
		"Whether a plan launches a job again that failed or was stopped outside Terraform. "+
			"A change that needs a new job always launches one."),
})

var healthCheckGroup = &Option{
	Name: HealthCheck, isSetting: true, Only: releaseKinds,
	Help: "Makes an apply that launches a job succeed only if the job's workers start and it then runs without errors. " +
		"`{}` selects the defaults.",
	Members: []*Option{
		newOption("stable_for", String, newGoDurationRule(0, "a duration", "5m"), "`"+DefaultStableFor+"`",
			"How long the job must run after its workers are ready."),
		newOption("timeout", String, newGoDurationRule(1, "a positive duration", "30m"), "`"+DefaultHealthTimeout+"`",
			"The limit on the whole check, including worker startup and `stable_for`."),
		newOption("max_error_count", Int, integerRule(0, math.MaxInt32, "3"), "0",
			"The number of errors that the job may report after its workers are ready."),
		{Name: "metric", Help: "The name of a counter that must increase during the check. Omit it if the input can be idle."},
	},
}

var rolloutGroup = &Option{
	Name: Rollout, isSetting: true, Only: releaseKinds,
	Help: "How a change reaches a running streaming job, and whether a failed release is undone.",
	Members: []*Option{
		newOption("strategy", String, oneOf(StrategyUpdate, StrategyParallel, StrategySnapshot), "`update`",
			"`update` passes the pipeline's state to the new job. `parallel` runs a new job beside the old one, "+
				"and then drains the old one. `snapshot` restores a Java or Python program from a snapshot "+
				"if the change cannot be made by an update.").withKinds(DataflowKinds),
		{
			Name: "rollback", Type: Bool, Tristate: true, Default: defaultTrue,
			Help: "Whether the apply returns to the previous launch if the new job fails or is unhealthy.",
		},
		newOption("overlap", String, newGoDurationRule(0, "a duration", "10m"), "`0s`",
			"How long both jobs run after the health check, whose `max_error_count` still applies. Needs the `parallel` strategy.").
			withKinds(DataflowKinds),
	},
}

// Duration returns a duration attribute, or fallback if it is unset or unknown.
func (r *Resolved) Duration(name, fallback string) time.Duration {
	duration, _ := time.ParseDuration(cmp.Or(r.Text(name), fallback)) // validated
	return duration
}
