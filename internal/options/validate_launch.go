package options

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// ValidateLaunch returns the warnings that are shown only by a plan that launches a job. They describe configurations
// that may be correct, so a plan without changes does not repeat them.
func (r *Resolved) ValidateLaunch() []diagnostic.Diagnostic {
	v := newValidator(r, nil)
	v.checkUnknownNames(false)
	v.warnAboutAbbreviations()
	v.warnAboutClassicPipelineOptions()
	for _, option := range v.options {
		if option.IsNested() && !option.isDataflowOnly() && v.isKnown(option.Name) && v.config.findRunner() != nil && !v.isReadByRunner(option) {
			v.addWarning(option.Name, "Option has no effect", "%s is an option of the %s runner, which this job does not use.",
				v.getOrigin(option.Name), option.Runners[0])
		}
	}
	if _, isSet := v.Entries(Parameters)[dryRun]; isSet && v.Kind == Program && v.SDK() == Python && v.OnDataflow() && !v.isExported {
		v.addWarningAt(attributePath{attribute: Parameters, key: dryRun}, "Option may start no job",
			"Beam does not submit the job if it receives --dry_run with any value. The program must consume that flag itself.")
	}
	if v.usesTestDataflowRunner() {
		v.addWarning(Runner, "Unusual value for runner", "%s waits for the job to finish, and can cancel a streaming job.", testDataflowRunner)
	}
	if v.Kind.IsTemplate() && !v.ChecksTemplate() {
		v.checkEncryptedTempLocation()
	}
	return v.diagnostics
}

// warnAboutClassicPipelineOptions names the options that a classic template receives in additionalPipelineOptions.
func (v *validator) warnAboutClassicPipelineOptions() {
	if v.Kind != Classic {
		return
	}
	var origins []attributePath
	for _, option := range v.options {
		if option.ViaPipelineOptions(Classic) && option.Bundles == nil {
			origins = append(origins, v.getOrigin(option.Name))
		}
	}
	for _, item := range v.Items(additionalPipelineOptions) {
		origins = append(origins, attributePath{attribute: additionalPipelineOptions, item: getItemName(item)})
	}
	if len(origins) == 0 {
		return
	}
	names := make([]string, len(origins))
	for i, origin := range origins {
		names[i] = origin.String()
	}
	v.addWarningAt(origins[0], "Option may be ignored",
		"A classic template may ignore %s. Its launch request has no field for it, and Google documents additionalPipelineOptions "+
			"only for Flex templates. Set it when the template is built, or use a Flex template.", strings.Join(slices.Compact(names), ", "))
}

// ValidateTemplateLaunch returns the diagnostics of a configuration from templates.ResolveLaunch.
func (r *Resolved) ValidateTemplateLaunch() []diagnostic.Diagnostic {
	v := newValidator(r, nil)
	if r.Kind == Flex && v.isMissing(ContainerSpecPath) && v.isMissing(Image) {
		v.addError(ContainerSpecPath, "Missing template",
			"Set template_gcs_path for a classic template, or container_spec_gcs_path or image for a Flex template.")
		return v.diagnostics
	}
	for _, option := range v.options {
		if option.SetAfterLaunch(r.Kind) {
			v.addError(option.Name, "Unsupported option", "%s is set once a job runs, so a launch request cannot carry it. Remove it.",
				v.getOrigin(option.Name))
		}
	}
	return slices.Concat(v.diagnostics, r.Validate(), r.ValidateName(), r.ValidateLaunch())
}

func (v *validator) checkRelease() {
	strategy := v.Text(RolloutStrategy)
	if v.Kind == Program && !v.OnDataflow() && !v.IsUnknown(Runner) && !v.MayHideOptions() {
		for _, group := range []string{HealthCheck, Rollout} {
			if v.config[group] != nil {
				v.addError(group, "Option needs Dataflow",
					`%s needs runner = "dataflow". On another runner the apply waits for the program's exit status.`, group)
			}
		}
	}
	if v.isKnown(RolloutOverlap) && v.Duration(RolloutOverlap, "") > 0 && !v.IsUnknown(RolloutStrategy) && strategy != StrategyParallel {
		v.addError(RolloutOverlap, "Option needs another", `rollout.overlap needs rollout.strategy = "parallel".`)
	}
	if strategy == StrategySnapshot && (v.Kind.IsTemplate() || v.SDK() == Go) {
		v.addError(RolloutStrategy, "Invalid value for "+RolloutStrategy,
			`rollout.strategy = "snapshot" needs a beam_pipeline_job in Java or Python, since templates and the Go SDK cannot restore a `+
				`snapshot. Use "parallel".`)
	}
	if (strategy == StrategyParallel || strategy == StrategySnapshot) && v.UsesServiceParallelUpdate() {
		v.addError(RolloutStrategy, "Conflicting options",
			"rollout.strategy = %s cannot be combined with the parallel_replace_job_* options. Remove those.", quote(strategy))
	}
	if !v.IsUnknown(HealthStableFor) && !v.IsUnknown(HealthTimeout) &&
		v.Duration(HealthStableFor, DefaultStableFor) >= v.Duration(HealthTimeout, DefaultHealthTimeout) {
		v.addError(HealthCheck, "Invalid value for "+HealthCheck, "health_check.timeout (%s) must be longer than health_check.stable_for (%s).",
			cmp.Or(v.Text(HealthTimeout), DefaultHealthTimeout), cmp.Or(v.Text(HealthStableFor), DefaultStableFor))
	}
}

// UsesServiceParallelUpdate reports whether experiments make Dataflow drain the old job in an update,
// instead of passing its state to the new one.
func (r *Resolved) UsesServiceParallelUpdate() bool {
	items := slices.Concat(r.Items(Experiments), r.Items(ServiceOptions))
	return !slices.Contains(items, "update_strategy_in_place_update") && slices.ContainsFunc(items, func(item string) bool {
		return item == "update_strategy_parallel_job_update" || strings.HasPrefix(item, "parallel_replace_job_")
	})
}

// ValidateSnapshotRollout returns the errors that a launch from a snapshot would have.
func (r *Resolved) ValidateSnapshotRollout() []diagnostic.Diagnostic {
	findings := r.With(Config{CreateFromSnapshot: "snapshot"}).ValidateSince(r)
	for i := range findings {
		findings[i].Attribute = RolloutStrategy
		findings[i].Detail = `rollout.strategy = "snapshot" restores the job with create_from_snapshot. ` + findings[i].Detail
	}
	return findings
}
