package templates

import (
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
)

// This file defines the inputs of the data source beam_template_launch, which has those of both kinds of template.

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
