package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

// This file defines beam_yaml_job. Resolve converts its two attributes to parameters of Google's YAML template, so
// that all other code sees a Flex job.

var yamlSettings = []*Option{
	{
		Name: beamyaml.Pipeline, Presence: Required, Change: Update, isSetting: true,
		Help: "The text of the Beam YAML pipeline. Its `options.streaming` makes a streaming job.",
	},
	{
		Name: beamyaml.Variables, Type: Map, Change: Update, isSetting: true,
		Help: "Values for the Jinja expressions in `pipeline`.",
	},
}

// buildYAMLIndex returns the attributes of beam_yaml_job, given those of a Flex job.
func buildYAMLIndex(flex kindIndex) kindIndex {
	attributes, byName := slices.Clone(yamlSettings), maps.Clone(flex.byName)
	for _, option := range yamlSettings {
		byName[option.Name] = option
	}
	for _, option := range flex.attributes {
		switch option.Name {
		case Image, Language:
		case ContainerSpecPath:
			spec := *option
			spec.Help, spec.Default = "The spec file of the YAML template. Set it to pin a version.", "`"+formatYAMLSpecPath("REGION")+"`"
			attributes = append(attributes, &spec)
		default:
			attributes = append(attributes, option)
		}
	}
	flex.attributes, flex.byName = attributes, byName
	return flex
}

func formatYAMLSpecPath(region string) string {
	return "gs://dataflow-templates-" + region + "/latest/flex/Yaml_Template"
}

func (r *Resolved) isYAML() bool { return r.Kind == Flex && r.config[beamyaml.Pipeline] != nil }

// ResourceType returns the type of the resource that has this configuration.
func (r *Resolved) ResourceType() string {
	if r.isYAML() {
		return YAML.Resource()
	}
	return r.Kind.Resource()
}

// resolveYAMLAttributes adds pipeline and jinja_variables to parameters, and applies the document's options.
func (r *Resolved) resolveYAMLAttributes() {
	defer r.setDefaultYAMLSpec() // the document can set the region
	r.values[Language] = Value{Text: string(Python)}
	origin := attributePath{attribute: beamyaml.Pipeline}
	pipeline := Value{Unknown: r.config[beamyaml.Pipeline] == Unknown{}, Text: normalizeText(r.config.Text(beamyaml.Pipeline))}
	r.addYAMLParameter(beamyaml.TextParameter, pipeline, origin)
	if r.hasParameter(beamyaml.FileParameter) {
		r.reportDuplicate(attributePath{attribute: Parameters, key: beamyaml.FileParameter}, origin)
	}

	variablesOrigin := attributePath{attribute: beamyaml.Variables}
	if variables := r.parseValue(yamlSettings[1], r.config[beamyaml.Variables], variablesOrigin); variables.IsSet() {
		r.addYAMLParameter(beamyaml.Variables, Value{Unknown: variables.Unknown, Text: FormatValue(variables.Entries)}, variablesOrigin)
	}
	// The request size check reports a longer text.
	if pipeline.Unknown || len(pipeline.Text) > maxTemplateRequestSize {
		return
	}
	document, err := beamyaml.GetDocument(pipeline.Text)
	if err != nil {
		r.reportError(origin, "Invalid value for "+beamyaml.Pipeline, "%s %v.", beamyaml.Pipeline, err)
	}
	r.yamlDocument = document
	for _, name := range sortedKeys(document.Location) {
		r.extractOption(Alias{Option: Lookup(Flex, name)}, document.Location[name],
			attributePath{attribute: beamyaml.Pipeline, item: "options." + name})
	}
}

func (r *Resolved) addYAMLParameter(key string, value Value, origin attributePath) {
	if r.hasParameter(key) {
		r.reportError(origin, "Duplicate option", "%s sets the parameter %q, which is also configured as a parameter. Remove one of them.",
			origin, key)
	}
	parameters := r.values[Parameters]
	if value.Unknown {
		parameters.Unknown, parameters.UnknownKeys = true, append(parameters.UnknownKeys, key)
	} else {
		entries := maps.Collect(maps.All(parameters.Entries))
		entries[key], parameters.Entries = value.Text, entries
	}
	r.values[Parameters], r.origins[Parameters] = parameters, append(r.origins[Parameters], origin)
}

// setDefaultYAMLSpec selects Google's template. Its path is unknown until the region is set.
func (r *Resolved) setDefaultYAMLSpec() {
	switch {
	case r.Has(ContainerSpecPath):
	case r.isKnown(Region):
		r.values[ContainerSpecPath] = Value{Text: formatYAMLSpecPath(r.Text(Region))}
	default:
		r.values[ContainerSpecPath] = Value{Unknown: true}
	}
}

// normalizeText removes a byte order mark and converts CRLF, so that a checkout on Windows changes nothing.
func normalizeText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// DeclaresStreaming reports whether the pipeline's YAML text sets options.streaming.
func (r *Resolved) DeclaresStreaming() bool { return r.yamlDocument.IsStreaming }

// RemovesStreaming reports whether r drops the options.streaming of previous. An update cannot change a job's type.
func (r *Resolved) RemovesStreaming(previous *Resolved) bool {
	_, isParameter := r.Entries(Parameters)[Streaming]
	items := r.Items(additionalPipelineOptions)
	isPipelineOption := slices.ContainsFunc(items, func(item string) bool { return getItemName(item) == Streaming })
	return previous.DeclaresStreaming() && r.yamlDocument.OmitsStreaming && !isParameter && !isPipelineOption && !r.MayHideOptions()
}
