package tf

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/options"
)

// BuildResourceAttribute returns the schema of an option on the resource of kind. It has no validators, since
// ValidateConfig validates all options in one pass.
func BuildResourceAttribute(option *options.Option, kind options.Kind) schema.Attribute {
	return buildAttribute(option, kind, option.Presence == options.Defaulted, func(described *options.Option) string {
		return strings.TrimSpace(described.Description() + " " + described.Effect(kind))
	})
}

// BuildInputAttribute returns the schema of an option that is never computed, with the group members that kind has. A
// non-empty help replaces the option's own. The framework's attribute interfaces have one method set, so the result
// also suits providers and actions.
func BuildInputAttribute(option *options.Option, kind options.Kind, help string) datasourceschema.Attribute {
	return buildAttribute(option, kind, false, func(described *options.Option) string {
		if described == option && help != "" {
			return help
		}
		return described.Description()
	})
}

// BuildOptionalString returns an optional attribute, for any type. validators may be nil.
func BuildOptionalString(help string, validators []validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: help, Validators: validators}
}

// BuildOutput returns a computed string attribute, for any type.
func BuildOutput(help string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: help}
}

func buildAttribute(option *options.Option, kind options.Kind, computed bool, describe func(*options.Option) string) schema.Attribute {
	help, required, secret := describe(option), option.Presence == options.Required, option.Presence == options.WriteOnly
	if option.Presence == options.Computed {
		return BuildOutput(help)
	}
	switch option.Type {
	case options.Group, options.Object, options.ObjectList:
		if option.Type != options.Group {
			describe = (*options.Option).Description // a field's change has the effect of the object's
		}
		members := map[string]schema.Attribute{}
		for _, member := range option.ListMembers(kind) {
			members[member.ShortName()] = buildAttribute(member, kind, false, describe)
		}
		if option.Type == options.ObjectList {
			element := schema.NestedAttributeObject{Attributes: members}
			return schema.ListNestedAttribute{Optional: true, NestedObject: element, MarkdownDescription: help}
		}
		return schema.SingleNestedAttribute{Optional: true, Attributes: members, MarkdownDescription: help}
	case options.Int, options.Float: // the framework's Int64 reports a fraction as a provider bug
		return schema.NumberAttribute{Optional: true, MarkdownDescription: help}
	case options.Bool:
		return schema.BoolAttribute{Optional: true, MarkdownDescription: help}
	case options.List:
		return schema.ListAttribute{ElementType: types.StringType, Required: required, Optional: !required, MarkdownDescription: help}
	case options.Set:
		return schema.SetAttribute{ElementType: types.StringType, Optional: true, MarkdownDescription: help}
	case options.Map:
		return schema.MapAttribute{ElementType: types.StringType, Optional: true, WriteOnly: secret, Sensitive: secret, MarkdownDescription: help}
	default:
		return schema.StringAttribute{Required: required, Optional: !required, Computed: computed, MarkdownDescription: help}
	}
}
