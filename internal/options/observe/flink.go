package observe

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
)

// ReadFlinkJob returns what a Flink job's pipeline options, keyed by their Java names, show of its launch. They
// include defaults, omit the options that main did not read, and have "" for every list.
func ReadFlinkJob(pipelineOptions map[string]string) ObservedOptions {
	observed := ObservedOptions{Options: map[string]string{}, Maps: map[string]map[string]string{options.Parameters: {}}, Partial: true}
	for _, key := range slices.Sorted(maps.Keys(pipelineOptions)) {
		value := pipelineOptions[key]
		switch alias, isKnown := options.FindAlias(options.FlinkJar, options.Java, key); {
		case value == "" || options.IsLikelySecret(key, value):
		case isKnown && alias.Option.On(options.FlinkJar):
			if normalized, err := alias.Option.Rule.Normalize(value); err == nil {
				observed.Options[alias.Option.Name] = normalized
			}
		default:
			observed.Maps[options.Parameters][key], observed.Parsed = value, append(observed.Parsed, key)
		}
	}
	return observed
}

// beamInternalOptions are options that Beam's Java SDK reads or sets in every launch.
var beamInternalOptions = strings.Fields(`appName optionsId gcsPerformanceMetrics stableUniqueNames streaming filesToStage resourceHints`)

// ListFlinkJobOptions returns the pipelineOptions that differ from Beam's defaults and from launchDefaults, which
// maps an option's name to further values that it has without being configured. Parameters have no values, since
// any of them can be a secret.
func ListFlinkJobOptions(pipelineOptions map[string]string, launchDefaults map[string][]string) options.Config {
	config, parameters := options.Config{}, map[string]any{}
	for key, text := range pipelineOptions {
		switch alias, isKnown := options.FindAlias(options.FlinkJar, options.Java, key); {
		case slices.Contains(beamInternalOptions, key):
		case !isKnown:
			parameters[key] = ""
		case alias.Option.On(options.FlinkJar) && !isDefaultValue(alias.Option, text) &&
			!slices.Contains(launchDefaults[alias.Option.Name], text):
			if normalized, err := alias.Option.Rule.Normalize(text); err == nil && normalized != "" && alias.Option.Name != options.Name {
				config.Set(alias.Option.Name, options.Value{Text: normalized}.ToJSONValue(alias.Option.Type))
			}
		}
	}
	if len(parameters) > 0 {
		config[options.Parameters] = parameters
	}
	return config
}

// isDefaultValue reports whether text is -1, which is Beam's unset number, or a word of the documented default.
func isDefaultValue(option *options.Option, text string) bool {
	words := strings.FieldsFunc(option.Default, func(r rune) bool { return strings.ContainsRune("` ,", r) })
	return text == "-1" || slices.Contains(words, text)
}
