package options

import (
	"path"
	"slices"
	"strings"
)

// This file reads the flags in a program's command, and validates them and its runner.

// checkExplicitRunner rejects the default runner for a job with options of another runner. The job would otherwise run
// on the machine that runs Terraform.
func (v *validator) checkExplicitRunner() {
	if v.Kind != Program || v.config.findRunner() != nil || v.MayHideOptions() || slices.ContainsFunc(v.listCommandFlags(), isRunnerFlag) {
		return
	}
	origin, runner := v.findOptionOfOtherRunner()
	if runner == "" {
		return
	}
	finding := origin.newError("Missing runner",
		`%s is an option of the %s runner, but runner is not set, so the pipeline would run on the local machine. `+
			`Set runner = %[2]q, or runner = "direct" to run it locally.`, origin, runner)
	finding.Warning = v.isExported // the caller can append its own --runner
	v.diagnostics = append(v.diagnostics, finding)
}

func isRunnerFlag(flag commandFlag) bool { return flag.name == Runner }

// findOptionOfOtherRunner returns the origin and the runner of an option that the direct runner does not read.
func (v *validator) findOptionOfOtherRunner() (attributePath, string) {
	// A pipeline's own flag can have a generic name, so only an attribute with that name counts.
	isGeneric := func(name string) bool {
		return slices.Contains(genericNames, name) || slices.Contains([]string{Region, numWorkers, "numWorkers", update, dryRun}, name)
	}
	for _, option := range v.options {
		origin := v.getOrigin(option.Name)
		if option.Type != Group && v.isKnown(option.Name) && !v.isReadByRunner(option) && !isGeneric(origin.key) {
			return origin, option.Runners[0]
		}
	}
	for _, flag := range v.listCommandFlags() {
		if alias, ok := FindAlias(v.Kind, v.SDK(), flag.name); ok && alias.Option.isDataflowOnly() && !isGeneric(flag.name) {
			return flag.getOrigin(), DataflowRunner
		}
	}
	return attributePath{}, ""
}

var localMasterPattern = re(`^(\[(local|auto|collection)\]|local(\[.*\])?|embed)$`)

// checkRunEndsWithProgram rejects a run whose job would outlive the program on a cluster. The provider tracks only the
// program, so it could neither report nor stop that job.
func (v *validator) checkRunEndsWithProgram() {
	runner := v.Text(Runner)
	if v.Kind != Program || v.isExported || v.OnDataflow() || runner == "" || v.isSetAnywhere(outputExecutablePath) {
		return
	}
	const summary = "The job would outlive its program"
	const advice = "beam_pipeline_job tracks only the program, so it could neither update nor stop that job. " +
		"To keep a job running on a Flink cluster, use the resource beam_flink_job."
	if origin, isDetached := v.findDetachedSubmission(); isDetached {
		v.addErrorAt(origin, summary, "%s detaches the program from its job. %s", origin, advice)
		return
	}
	if cluster, origin := v.findCluster(); cluster != "" && v.isKnownStreaming() {
		v.addErrorAt(origin, summary, "%s submits a streaming job to %s. %s", origin, cluster, advice)
	}
}

// DescribeCluster names the cluster to which a program off Dataflow submits its job. It returns "" for a local run.
func (r *Resolved) DescribeCluster() string {
	cluster, _ := r.findCluster()
	return cluster
}

func (r *Resolved) findCluster() (string, attributePath) {
	if r.Text(Runner) == DirectRunner || r.isSetAnywhere(outputExecutablePath) {
		return "", attributePath{}
	}
	for _, name := range []string{flinkMaster, sparkMaster, "spark.rest_url", jobEndpoint} {
		address, origin := r.getEffective(name)
		if address.Text != "" && !localMasterPattern.MatchString(address.Text) && r.isReadByRunner(Lookup(Program, name)) {
			return "the cluster at " + address.Text, origin
		}
	}
	if r.runsFlinkCLI() {
		return "the cluster of Flink's CLI", attributePath{attribute: Command}
	}
	return "", attributePath{}
}

func (r *Resolved) runsFlinkCLI() bool {
	command := r.Items(Command)
	return len(command) > 0 && strings.HasSuffix("/"+command[0], "/flink")
}

// findDetachedSubmission returns the option or the flag of Flink's CLI with which the program exits after it submits the job.
func (v *validator) findDetachedSubmission() (attributePath, bool) {
	if mode, origin := v.getEffective(flinkAttachedMode); mode.Text == textFalse && v.isReadByRunner(Lookup(Program, flinkAttachedMode)) {
		return origin, true
	}
	isDetachWord := func(word string) bool { return word == "-d" || word == "--detached" || word == "run-application" }
	if words := Filter(v.Items(Command), isDetachWord); len(words) > 0 && v.runsFlinkCLI() {
		return attributePath{attribute: Command, item: words[0]}, true
	}
	return attributePath{}, false
}

// isSetAnywhere reports whether the option is set, in the configuration or in command.
func (r *Resolved) isSetAnywhere(name string) bool {
	value, _ := r.getEffective(name)
	return value.IsSet()
}

// checkFlagCollisions rejects a flag of the pipeline's own that the provider also sends with another value. Java fails
// on a repeated flag, and Python and Go keep only the last value.
func (v *validator) checkFlagCollisions() {
	if v.Kind.IsTemplate() {
		return
	}
	for _, flag := range v.listCommandFlags() {
		alias, ok := FindAlias(v.Kind, v.SDK(), flag.name)
		switch {
		case isRunnerFlag(flag):
			v.addError(Command, "Option set by the provider",
				`Remove --runner from command, as the provider adds its own. Set the attribute instead, such as runner = "dataflow".`)
		case ok && alias.Option.startsNoJob && v.isReserved(alias.Option) && !v.mayBeOwnReservedName(alias, flag.name, flag.argument):
			v.diagnostics = append(v.diagnostics, newReservedError(alias.Option, flag.getOrigin()))
		case ok:
			v.checkCollision(alias, flag.name, flag.argument, flag.getOrigin())
			v.checkItemsInCommand(alias, flag)
		}
	}
	for _, key := range sortedKeys(v.Entries(Parameters)) {
		if alias, ok := FindAlias(v.Kind, v.SDK(), key); ok && !slices.Contains(singularAliases, key) {
			v.checkCollision(alias, key, v.Entries(Parameters)[key], attributePath{attribute: Parameters, key: key})
		}
	}
}

func (v *validator) checkCollision(alias Alias, key, argument string, origin attributePath) {
	option, isAppended := alias.Option, alias.SDK == Python || alias.Flag().Repeated || alias.SDK == Java && alias.Option.Type != Map
	if !v.isExported && (key == Labels && v.OnDataflow() || option.Name == Name && !v.mayHave(Name)) {
		v.addErrorAt(origin, "Option set by the provider",
			"Remove %s: the provider passes that flag to identify the job. Set the attribute %s instead.", origin, option.Name)
		return
	}
	if option.Type.isCollection() && isAppended || option.Presence == Reserved {
		return
	}
	sent := v.values[option.Name]
	if option.Type.isCollection() {
		values, _ := v.getLaunchValues(Launch{Labels: v.Entries(Labels)})
		sent = values[option.Name]
	}
	own, _ := v.tryParseValue(option, alias.Decode(key, argument), origin)
	if sent.IsSet() && !sent.Unknown && !v.AreEquivalent(option, own, sent) {
		v.addErrorAt(origin, "Duplicate option",
			"%s conflicts with the flag that the provider passes for %s. Set the value in that attribute only.", origin, option.Name)
	}
}

// checkItemsInCommand rejects a Reserved service option in a list flag of command.
func (v *validator) checkItemsInCommand(alias Alias, flag commandFlag) {
	if alias.Option.Name != Experiments && alias.Option.Name != ServiceOptions {
		return
	}
	for _, item := range alias.splitList(flag.argument) {
		if option, _ := findItemOption(item); option != nil && v.isReserved(option) {
			v.diagnostics = append(v.diagnostics, newReservedError(option, attributePath{attribute: Command, item: item}))
		}
	}
}

// commandFlag is a flag that command passes to the pipeline.
type commandFlag struct {
	name, argument string
	// start and end delimit the flag's words in command.
	start, end int
}

func (f commandFlag) getOrigin() attributePath {
	return attributePath{attribute: Command, item: "--" + f.name}
}

// wrapperPattern matches programs whose own flags can have the names of Beam's, such as `uv run --project`.
var wrapperPattern = re(`^(uvx?|poetry|pdm|hatch|pipenv|conda|docker|podman|gcloud|kubectl|mvnw?|gradlew?)(\.exe)?$`)

// listCommandFlags returns the flags that follow the script, module or jar in command.
func (r *Resolved) listCommandFlags() (flags []commandFlag) {
	command := r.Items(Command)
	if len(command) < 2 || r.IsUnknown(Command) {
		return nil
	}
	programIndex := slices.IndexFunc(command, func(word string) bool {
		return word == "-m" || !strings.HasPrefix(word, "-") && (strings.HasSuffix(word, ".py") || strings.HasSuffix(word, ".jar"))
	})
	if programIndex < 0 && wrapperPattern.MatchString(path.Base(command[0])) {
		return nil
	}
	for i := max(programIndex, 0) + 1; i < len(command) && command[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(command[i], "--")
		if !isFlag && r.SDK() == Go {
			word, isFlag = strings.CutPrefix(word, "-")
		}
		if !isFlag {
			continue
		}
		name, argument, hasArgument := strings.Cut(word, "=")
		flag := commandFlag{name: name, argument: argument, start: i, end: i + 1}
		switch {
		case hasArgument:
		case i+1 < len(command) && !strings.HasPrefix(command[i+1], "-"):
			flag.argument, flag.end = command[i+1], i+2
		default:
			flag.argument = textTrue
		}
		flags = append(flags, flag)
	}
	return flags
}

// getEffective returns an option's value and origin, from the configuration or else from a flag in command.
func (r *Resolved) getEffective(name string) (Value, attributePath) {
	if r.Has(name) {
		return r.values[name], r.getOrigin(name)
	}
	for _, flag := range r.listCommandFlags() {
		if alias, ok := FindAlias(r.Kind, r.SDK(), flag.name); ok && alias.Option.Name == name {
			value, _ := r.tryParseValue(alias.Option, alias.Decode(flag.name, flag.argument), flag.getOrigin())
			return value, flag.getOrigin()
		}
	}
	return Value{}, r.getOrigin(name)
}

// findAbbreviation returns the name of the first flag in arguments that is a proper prefix of name, or "". By default,
// argparse takes such a flag for an abbreviation of name.
func findAbbreviation(name string, arguments []string) string {
	for _, argument := range arguments {
		if flagName := strings.TrimPrefix(getItemName(argument), "--"); flagName != name && strings.HasPrefix(name, flagName) {
			return flagName
		}
	}
	return ""
}
