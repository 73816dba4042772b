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
	names := MapSlice(origins, attributePath.String)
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

// By default, Python's argparse takes a flag that is a prefix of one of the program's own flags for its abbreviation.
// The program then gets that flag's value, and Beam does not. The functions below detect such flags.

const abbreviationAdvice = "Create the parser with allow_abbrev=False."

// listOwnFlags returns the origin of each flag in command and parameters that is not one of Beam's.
func (r *Resolved) listOwnFlags() map[string]attributePath {
	origins := map[string]attributePath{}
	for _, flag := range r.listCommandFlags() {
		origins[flag.name] = flag.getOrigin()
	}
	for _, key := range slices.Concat(sortedKeys(r.Entries(Parameters)), r.values[Parameters].UnknownKeys) {
		origins[key] = attributePath{attribute: Parameters, key: key}
	}
	return omitKeys(origins, func(name string) bool {
		_, isBeamFlag := FindAlias(Program, Python, name)
		return isBeamFlag
	})
}

// listBeamFlags returns the names of the flags that any launch passes for Beam's options. Those of an update are
// included only if includesUpdate is true and the job can be updated.
func (r *Resolved) listBeamFlags(includesUpdate bool) (names []string) {
	launch := Launch{Labels: r.Entries(Labels), Restore: true}
	if r.OnDataflow() {
		launch.Labels, launch.Async = map[string]string{LaunchLabel: ""}, r.Text(WaitUntil) != WaitDone
		// Only a batch job is awaited until it is done, and it is never updated.
		launch.Update = includesUpdate && launch.Async && cmp.Or(r.Text(RolloutStrategy), StrategyUpdate) == StrategyUpdate
	}
	ownFlags := r.listOwnFlags()
	for _, argument := range r.BuildArguments(launch) {
		if name := strings.TrimPrefix(getItemName(argument), "--"); ownFlags[name] == (attributePath{}) {
			names = append(names, name)
		}
	}
	return names
}

// warnAboutAbbreviations warns about each configured flag that starts with the name of one of Beam's flags.
func (v *validator) warnAboutAbbreviations() {
	if v.Kind != Program || v.SDK() != Python || v.isExported {
		return
	}
	origins, beamFlags := v.listOwnFlags(), v.listBeamFlags(true)
	for _, name := range sortedKeys(origins) {
		if abbreviation := findAbbreviation(name, beamFlags); abbreviation != "" {
			v.addWarningAt(origins[name], "Flag may be taken for an abbreviation",
				"If the program defines --%s with argparse, argparse takes the provider's --%s for its abbreviation, "+
					"and Beam does not receive that flag. %s", name, abbreviation, abbreviationAdvice)
		}
	}
}

var argumentDefinitionPattern = re(`add_argument\(\s*(?:["']-\w["']\s*,\s*)?["']--([\w-]+)["']`)

// CheckScript rejects the entry script at path if its parser would consume a flag that the provider passes to Beam.
func (r *Resolved) CheckScript(path, source string) (diagnostics []diagnostic.Diagnostic) {
	// A script without a parser of its own adds its flags to Beam's, or to one that is not in source.
	if r.MayHideOptions() || !strings.Contains(source, "ArgumentParser(") || !strings.Contains(source, "parse_known_args") {
		return nil
	}
	defined := MapSlice(argumentDefinitionPattern.FindAllStringSubmatch(source, -1), getFirstSubmatch)
	beamFlags, configured := r.listBeamFlags(true), r.listOwnFlags()
	// argparse prefers an exact match to an abbreviation.
	abbreviations := slices.DeleteFunc(slices.Clone(beamFlags), func(name string) bool { return slices.Contains(defined, name) })
	for _, name := range SortedSet(defined) {
		var finding diagnostic.Diagnostic
		consumed := findAbbreviation(name, abbreviations)
		// A configured flag is passed last, and so keeps its value. That does not give Beam its --update.
		_, isConfigured := configured[name]
		switch {
		case r.OnDataflow() && (name == Labels || name == update) && slices.Contains(beamFlags, name):
			// A script may read another of Beam's flags and pass it on, but these two control the launch.
			consumed, finding = name, r.getOrigin(Command).newError("The program's flag would be overwritten",
				"%s defines --%s, and argparse would consume the provider's flag of that name. Rename the program's flag.", path, name)
		case consumed != "" && (!isConfigured || consumed == update) && !strings.Contains(source, "allow_abbrev"):
			finding = r.getOrigin(Command).newError("The program's flag would be overwritten",
				"%s defines --%s, and argparse would take the provider's --%s for its abbreviation. %s", path, name, consumed, abbreviationAdvice)
		default:
			continue
		}
		// Without streaming = true, this may be a batch job, which is never updated.
		finding.Warning = !r.Is(Streaming) && !slices.Contains(r.listBeamFlags(false), consumed)
		diagnostics = append(diagnostics, finding)
	}
	return diagnostics
}
