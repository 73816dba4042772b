// Package templates reads classic templates and Flex specs, builds Flex specs, and resolves a launch of either kind.
package templates

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// decodeObject skips the graph, which is nearly all of a classic template.
func decodeObject(content []byte) (observe.Object, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, errors.New("it is empty")
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(content, &fields); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("it is not valid JSON: line %d: %w", 1+bytes.Count(content[:syntax.Offset], []byte("\n")), err)
		}
		return nil, errors.New("it is not a JSON object")
	}
	decoded := observe.Object{}
	for key, raw := range fields {
		var value any = true
		if key != "steps" {
			_ = json.Unmarshal(raw, &value) // already found to be valid
		}
		decoded[key] = value
	}
	return decoded, nil
}

// Parse reads a classic template or a Flex spec.
func Parse(content []byte) (*options.Template, error) {
	file, err := decodeObject(content)
	if err != nil {
		return nil, err
	}
	switch {
	case file.GetString("image") != "":
		template := &options.Template{
			Kind: options.Flex, SDK: observe.ParseSDKName(file.GetString("sdkInfo.language")),
			StreamingEngine: file.IsTrue("defaultEnvironment.enableStreamingEngine"),
			Defaults:        listSpecDefaults(file.GetObject("defaultEnvironment")),
		}
		readMetadata(template, file.GetObject("metadata"))
		return template, nil
	case file.GetValue("steps") != nil || file.GetValue("environment") != nil || file.GetValue("type") != nil:
		return &options.Template{
			Kind: options.Classic, SDK: observe.DetectSDK(file), StreamingEngine: observe.ShowsStreamingEngine(file),
			Streaming: file.GetString("type") == "JOB_TYPE_STREAMING", Batch: file.GetString("type") == "JOB_TYPE_BATCH",
			BuiltOptionNames: slices.Sorted(maps.Keys(file.GetObject("environment.sdkPipelineOptions.options"))),
			Defaults:         listBuiltDefaults(file),
		}, nil
	case file.GetValue("parameters") != nil:
		return nil, errors.New("it is a template's metadata file, not the template or spec itself")
	}
	return nil, errors.New("it is neither a classic template nor a Flex spec")
}

// AddMetadata reads a classic template's metadata file.
func AddMetadata(t *options.Template, content []byte) error {
	metadata, err := decodeObject(content)
	readMetadata(t, metadata)
	return err
}

func readMetadata(t *options.Template, metadata observe.Object) {
	t.Name, t.Description = metadata.GetString("name"), metadata.GetString("description")
	t.Streaming = t.Streaming || !t.Batch && metadata.IsTrue("streaming")
	for _, parameter := range metadata.GetObjects("parameters") {
		if name := strings.TrimSpace(parameter.GetString("name")); name != "" && !t.Declares(name) {
			optionalKey := findNonstandardOptionalKey(parameter)
			t.Parameters = append(t.Parameters, options.TemplateParameter{
				Name: name, Label: parameter.GetString("label"), Help: parameter.GetString("helpText"),
				Optional: parameter.IsTrue("isOptional") || optionalKey != "", OptionalKey: optionalKey, Regexes: parameter.GetStrings("regexes"),
				IsConditional: cmp.Or(parameter.GetString("parentName"), parameter.GetString("defaultValue")) != "",
			})
		}
	}
	t.HasMetadata = len(metadata) > 0
}

var nonAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// findNonstandardOptionalKey returns a key such as "IsOptional" or "optional" that is true in parameter, or "".
func findNonstandardOptionalKey(parameter observe.Object) string {
	for _, key := range slices.Sorted(maps.Keys(parameter)) {
		isVariant := strings.TrimPrefix(nonAlphanumeric.ReplaceAllString(strings.ToLower(key), ""), "is") == "optional"
		if isVariant && !parameter.IsTrue("isOptional") && strings.EqualFold(options.FormatValue(parameter[key]), "true") {
			return key
		}
	}
	return ""
}

// listSpecDefaults returns the options that a Flex spec's defaultEnvironment sets.
func listSpecDefaults(environment observe.Object) map[string]bool {
	defaults := map[string]bool{}
	for _, option := range options.ListOptions(options.Flex) {
		defaults[option.Name] = option.HasField(options.Flex) && !options.IsZero(environment.GetValue(option.Field))
	}
	return defaults
}

// listBuiltDefaults returns the options with which a classic template was built.
func listBuiltDefaults(file observe.Object) map[string]bool {
	defaults := map[string]bool{options.TempLocation: file.GetString("environment.tempStoragePrefix") != ""}
	for name, value := range file.GetObject("environment.sdkPipelineOptions.options") {
		if alias, ok := options.FindAlias(options.Classic, "", name); ok && !options.IsZero(value) {
			defaults[alias.Option.Name] = true
		}
	}
	return defaults
}
