// Package optionstest generates option values for tests that cover the whole table.
package optionstest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
)

// ListNestedOptions returns the members of every group that kind has.
func ListNestedOptions(kind options.Kind) []*options.Option {
	return slices.DeleteFunc(slices.Clone(options.All), func(option *options.Option) bool {
		return !option.On(kind) || !option.IsPipelineOption() || !strings.Contains(option.Name, ".")
	})
}

var firstChoicePattern = regexp.MustCompile("`([^`]+)`")

// ListSampleValues returns valid values of option: both values of a boolean, else one value.
func ListSampleValues(option *options.Option) []any {
	getSample := func(rule options.Rule) string {
		if choice := firstChoicePattern.FindStringSubmatch(rule.Expect); rule.Example == "" && choice != nil {
			return choice[1]
		}
		return cmp.Or(rule.Example, "sample")
	}
	switch sample := getSample(option.Rule); option.Type {
	case options.Bool:
		return []any{true, false}
	case options.Object:
		return []any{map[string]any{"type": "nvidia-l4"}}
	case options.List, options.Set:
		return []any{[]any{sample}}
	case options.Map:
		return []any{map[string]any{getSample(*cmp.Or(option.Rule.Key, &options.Rule{})): sample}}
	default:
		return []any{sample}
	}
}
