// Package validators adapts the option table's rules and other parsers to the framework's validators.
package validators

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform.local/terraform-provider-beam/internal/options"
)

// Rule validates a string attribute with one of the table's rules.
func Rule(rule options.Rule) []validator.String { return Parses(rule.Describe(), rule.Normalize) }

// Parses validates a string attribute with a parser whose error completes "ATTRIBUTE ...".
func Parses[T any](expectedForm string, parse func(string) (T, error)) []validator.String {
	return []validator.String{parser[T]{expectedForm, parse}}
}

type parser[T any] struct {
	expectedForm string
	parse        func(string) (T, error)
}

func (p parser[T]) Description(context.Context) string { return "must be " + p.expectedForm }

func (p parser[T]) MarkdownDescription(ctx context.Context) string { return p.Description(ctx) }

func (p parser[T]) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if _, err := p.parse(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid value for "+req.Path.String(), fmt.Sprintf("%s %v.", req.Path, err))
	}
}
