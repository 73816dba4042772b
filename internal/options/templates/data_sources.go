package templates

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// This file defines the inputs of the data sources beam_flex_template_spec and beam_template_launch.

// ListFlexSpecAttributes returns the inputs of a spec: its settings, and the options that it can give a default.
func ListFlexSpecAttributes() []*options.Option {
	defaults := options.Filter(options.ListOptions(options.Flex), func(option *options.Option) bool { return option.HasField(options.Flex) })
	return slices.Concat(options.FlexSpecSettings, defaults)
}

// BuildFlexSpec validates config and returns the spec in gcloud's layout. It skips unknown values.
func BuildFlexSpec(config options.Config) (string, []diagnostic.Diagnostic) {
	spec, language := map[string]any{}, ""
	var diagnostics []diagnostic.Diagnostic
	for _, option := range options.FlexSpecSettings {
		value, findings := option.Parse(config[option.Name])
		diagnostics = append(diagnostics, findings...)
		if option.Name == options.Language {
			language = value.Text
		} else if option.Field != "" && value.Text != "" {
			spec[option.Field] = value.Text
		}
	}
	spec["sdkInfo"] = map[string]any{"language": strings.ToUpper(language)}
	if text := config.Text(options.FlexSpecMetadata); text != "" {
		metadata, err := parseSpecMetadata(text)
		if spec[options.FlexSpecMetadata] = metadata; err != nil {
			finding := diagnostic.NewError("Invalid value for "+options.FlexSpecMetadata,
				fmt.Sprintf("%s is invalid: %v.", options.FlexSpecMetadata, err))
			diagnostics = append(diagnostics, finding.WithAttribute(options.FlexSpecMetadata))
		}
	}
	environment, findings := buildDefaultEnvironment(config, observe.ParseSDKName(language))
	spec["defaultEnvironment"] = environment

	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	_ = encoder.Encode(spec) // spec holds only JSON types
	return strings.TrimSuffix(encoded.String(), "\n"), append(diagnostics, findings...)
}

func buildDefaultEnvironment(config options.Config, sdk options.SDK) (map[string]any, []diagnostic.Diagnostic) {
	launch := options.Config(maps.Collect(maps.All(config)))
	// An unknown spec path makes the validator skip the rules about the template and about options that a launch may add.
	launch[options.ContainerSpecPath], launch[options.Parameters] = options.Unknown{}, options.Unknown{}
	launch[options.Image], launch[options.Language] = nil, string(sdk)
	resolved := options.Resolve(options.Flex, launch)
	diagnostics := resolved.Validate()
	if name := resolved.Text(options.Subnetwork); name != "" && !strings.Contains(name, "/") {
		diagnostics = append(diagnostics, resolved.NewError(options.Subnetwork, "Invalid value for "+options.Subnetwork,
			"A spec has no region, so subnetwork must be a path, such as `regions/us-central1/subnetworks/%s`.", name))
	}
	if !resolved.Has(options.TempLocation) && resolved.Has(options.StagingLocation) {
		resolved = resolved.With(options.Config{options.TempLocation: launch[options.StagingLocation]}) // as gcloud does
	}
	environment, err := resolved.BuildTemplateEnvironment(options.Launch{Labels: resolved.Entries(options.Labels)})
	if err != nil && sdk != "" && !diagnostic.HasError(diagnostics) {
		diagnostics = append(diagnostics, diagnostic.FromError("Invalid default options", err))
	}
	return environment, diagnostics
}

// The JSON types of the fields of TemplateMetadata and ParameterMetadata, as Go's zero values.
var (
	metadataFields = map[string]any{
		"name": "", "description": "", "yamlDefinition": "", "parameters": []any{},
		"streaming": false, "supportsAtLeastOnce": false, "supportsExactlyOnce": false, "defaultStreamingMode": "",
	}
	parameterFields = map[string]any{
		"name": "", "label": "", "helpText": "", "isOptional": false, "regexes": []any{}, "paramType": "", "defaultValue": "",
		"groupName": "", "parentName": "", "parentTriggerValues": []any{}, "enumOptions": []any{}, "hiddenUi": false,
		"customMetadata": map[string]any{},
	}
)

// parseSpecMetadata returns the metadata with camel-case keys. Like gcloud, it drops unknown top-level keys and keeps
// unknown keys of a parameter.
func parseSpecMetadata(text string) (map[string]any, error) {
	file, err := decodeObject([]byte(text))
	if err != nil {
		return nil, err
	}
	metadata, err := readTypedFields(file, metadataFields, "name")
	if err != nil {
		return nil, err
	}
	parameters, _ := metadata["parameters"].([]any)
	names := map[string]bool{}
	for i, raw := range parameters {
		written, _ := raw.(map[string]any)
		parameter, err := readTypedFields(written, parameterFields, "name", "label", "helpText")
		name := options.FormatValue(written["name"])
		if err == nil && names[name] {
			err = fmt.Errorf("the name %q is declared twice", name)
		}
		if err != nil {
			return nil, fmt.Errorf("in parameters[%d], %w", i, err)
		}
		for field := range parameterFields {
			delete(written, field)
			delete(written, observe.ToSnakeCase(field))
		}
		maps.Copy(parameter, written)
		parameters[i], names[name] = parameter, true
	}
	return metadata, nil
}

// readTypedFields returns the fields of object that types names, and checks their types.
func readTypedFields(object observe.Object, types map[string]any, required ...string) (map[string]any, error) {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		switch value := object.GetValue(name); {
		case slices.Contains(required, name) && strings.TrimSpace(options.FormatValue(value)) == "":
			return nil, errors.New(name + " is missing")
		case value == nil:
		case describeJSONType(value) != describeJSONType(types[name]):
			return nil, fmt.Errorf("%s must be %s, but is %s", name, describeJSONType(types[name]), describeJSONType(value))
		default:
			fields[name] = value
		}
	}
	return fields, nil
}

var jsonTypeNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "a boolean", reflect.Float64: "a number", reflect.Slice: "a list", reflect.Map: "an object",
}

func describeJSONType(value any) string { return jsonTypeNames[reflect.ValueOf(value).Kind()] }

var launchSettings = []string{
	options.TemplatePath, options.ContainerSpecPath, options.Image, options.Language, options.LaunchOptions, options.CheckTemplate,
	options.UseDefaultOptions,
}

// ListLaunchAttributes returns the attributes that one launch request of either kind can carry.
func ListLaunchAttributes() (attributes []*options.Option) {
	for _, option := range options.All {
		isLaunchInput := option.On(options.Templates) && (option.IsPipelineOption() || slices.Contains(launchSettings, option.Name))
		if !isLaunchInput || option.IsNested() || option.SetAfterLaunch(options.Templates) || option.Name == options.TransformNameMapping {
			continue
		}
		attribute := *option
		switch option.Name {
		case options.TemplatePath:
			attribute.Presence, attribute.Help = options.Optional, "The classic template to launch. Set this, `container_spec_gcs_path` or `image`."
		case options.Name:
			attribute.Presence, attribute.Help = options.Required, "The job's name. Dataflow rejects a launch while a job of that name is active."
		}
		attributes = append(attributes, &attribute)
	}
	return attributes
}

// ResolveLaunch resolves config as a classic launch if it sets template_gcs_path, and otherwise as a Flex launch.
func ResolveLaunch(config options.Config) *options.Resolved {
	kind, otherKind := options.Flex, options.Classic
	if !options.IsZero(config[options.TemplatePath]) || config[options.TemplatePath] == (options.Unknown{}) {
		kind, otherKind = options.Classic, options.Flex
	}
	resolved := options.Resolve(kind, config)
	for _, option := range options.All {
		if value := config.Get(option.Name); option.On(otherKind) && options.Lookup(kind, option.Name) == nil && !options.IsZero(value) {
			resolved.Diagnostics = append(resolved.Diagnostics, resolved.NewError(option.Name, "Unsupported option",
				"%s is for a %s, and this is the launch of a %s. Remove it.", option.Name, otherKind, kind))
		}
	}
	return resolved
}
