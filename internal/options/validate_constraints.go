package options

import (
	"cmp"
	"encoding/json"
	"strings"
)

// requirement is a property that a job must have for an option to apply. Requirements combine as a bit set.
type requirement uint8

const (
	needsBatch requirement = 1 << iota
	needsStreaming
	needsStreamingEngine
	needsRunnerV2
	needsPrime
	needsShuffleService
)

// constraints are an option's rules that involve other options or the job type.
type constraints struct {
	needs requirement
	// excludes names the options that cannot be set together with this one.
	excludes []string
	// isAdvisory makes needs and excludes warnings, where the service is not known to reject the launch.
	isAdvisory bool
	// requires names an option that must be set too. Its absence is a warning, since the pipeline's code can set it.
	requires   string
	maxEntries int
}

// isEnabled reports whether the option is set to a known value that enables its feature.
func (r *Resolved) isEnabled(name string) bool {
	return r.isKnown(name) && r.Text(name) != textFalse && r.Text(name) != speedOptimized
}

func (r *Resolved) isKnownStreaming() bool {
	streaming, _ := r.getEffective(Streaming)
	return streaming.Text == textTrue || r.DeclaresStreaming() || r.template != nil && r.template.Streaming
}

// findUnmetRequirement describes the first of needs that the job is known to lack, or returns "".
func (v *validator) findUnmetRequirement(needs requirement) string {
	switch {
	case needs&needsBatch != 0 && v.isKnownStreaming():
		return "is for batch jobs, but this is a streaming job"
	case needs&needsStreaming != 0 && v.template != nil && v.template.Batch:
		return "is for streaming jobs, but " + v.TemplateLocation() + " makes a batch job"
	case needs&needsStreamingEngine != 0 && v.lacksStreamingEngine():
		return "needs Streaming Engine. Set enable_streaming_engine = true"
	case needs&needsRunnerV2 != 0 && v.Text(UseRunnerV2) == textFalse:
		return "needs Runner v2, which " + v.getOrigin(UseRunnerV2).String() + " disables"
	case needs&needsPrime != 0 && (v.Text(enablePrime) == textFalse || v.Kind == Program && !v.maySupply(enablePrime)):
		return "needs Dataflow Prime. Set enable_prime = true"
	case needs&needsShuffleService != 0 && v.Text(shuffleMode) == "appliance":
		return "needs Dataflow Shuffle, which " + v.getOrigin(shuffleMode).String() + " disables"
	}
	return ""
}

func (v *validator) checkConstraints() {
	for _, option := range v.options {
		name, rules, first := option.Name, option.constraints, len(v.diagnostics)
		if !option.IsNested() || !v.isEnabled(name) || !v.isReadByRunner(option) {
			continue
		}
		if unmet := v.findUnmetRequirement(rules.needs); unmet != "" {
			v.addError(name, "Option does not apply to this job", "%s %s.", v.getOrigin(name), unmet)
		}
		for _, other := range rules.excludes {
			if v.isEnabled(other) {
				v.addConflict(v.getOrigin(name), v.getOrigin(other), "they are mutually exclusive")
			}
		}
		for i := first; i < len(v.diagnostics); i++ {
			v.diagnostics[i].Warning = rules.isAdvisory
		}
		if rules.requires != "" && !v.maySupply(rules.requires) {
			v.addWarning(name, "Missing "+rules.requires, "%s needs %s, unless the pipeline's code sets that option.", v.getOrigin(name), rules.requires)
		}
		if count := len(v.Entries(name)); rules.maxEntries > 0 && count > rules.maxEntries {
			v.addError(name, "Too many entries", "%s can have %d entries, but has %d.", v.getOrigin(name), rules.maxEntries, count)
		}
	}
}

func (v *validator) checkAccelerator() {
	origin := v.getOrigin(workerAccelerator)
	if !v.isKnown(workerAccelerator) {
		return
	}
	for _, hint := range v.Items("resource_hints") {
		if strings.HasPrefix(hint, "accelerator=") {
			v.addConflict(origin, v.getItemOrigin("resource_hints", hint), "each selects the workers' accelerators")
		}
	}
	if decodeAccelerator(v.Text(workerAccelerator))["provisioning_model"] != flexStart {
		return
	}
	if unmet := v.findUnmetRequirement(needsBatch); unmet != "" {
		v.addError(workerAccelerator, "Option does not apply to this job", "%s in %s %s.", flexStart, origin, unmet)
	}
	if v.Text(autoscalingAlgorithm) == autoscalingOn {
		v.addConflict(origin, v.getOrigin(autoscalingAlgorithm), flexStart+" has no autoscaling")
	}
}

func (v *validator) checkPortableEnvironment() {
	if v.IsUnknown(environmentType) || v.IsUnknown(getTopLevelName(environmentType)) || v.MayHideOptions() {
		return
	}
	configuredType, _ := v.getEffective(environmentType)
	typeName, config := cmp.Or(configuredType.Text, "DOCKER"), v.Text(environmentConfig)
	for _, key := range sortedKeys(v.Entries(environmentOptions)) {
		if expected := environmentTypeByOption[key]; expected != typeName {
			v.addError(environmentOptions, "Invalid value for "+environmentOptions, "The key %s of %s needs environment_type = %q, but it is %q.",
				key, v.getOrigin(environmentOptions), expected, typeName)
		}
	}
	var process struct{ Command string }
	_, addressErr := addressRule.Normalize(config)
	expected := ""
	switch {
	case config == "":
	case typeName == "LOOPBACK" && v.SDK() == Python:
		expected = "unset"
	case typeName == "PROCESS" && (json.Unmarshal([]byte(config), &process) != nil || process.Command == ""):
		expected = `a JSON object with a command, such as {"command":"/opt/apache/beam/boot"},`
	case typeName == "EXTERNAL" && addressErr != nil && !json.Valid([]byte(config)):
		expected = "HOST:PORT"
	}
	if expected != "" {
		v.addError(environmentConfig, "Invalid value for "+environmentConfig, "%s must be %s for environment_type = %q.", v.getOrigin(environmentConfig), expected, typeName)
	}
}
