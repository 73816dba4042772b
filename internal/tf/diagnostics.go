// Package tf converts between Terraform's values, schemas and diagnostics and the provider's own types.
package tf

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// ConvertDiagnostics returns the framework's form of diagnostics.
func ConvertDiagnostics(diagnostics []diagnostic.Diagnostic) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, source := range diagnostics {
		var converted diag.Diagnostic = diag.NewErrorDiagnostic(source.Summary, source.Detail)
		if source.Warning {
			converted = diag.NewWarningDiagnostic(source.Summary, source.Detail)
		}
		if source.Attribute != "" {
			attributePath := ParsePath(source.Attribute)
			if group, _, _ := strings.Cut(source.Attribute, "."); options.IsGroup(group) {
				// Terraform cannot locate a member in the source, and would show only the resource's first line.
				attributePath = path.Root(group)
			} else if source.Key != "" {
				attributePath = attributePath.AtMapKey(source.Key)
			}
			converted = diag.WithPath(attributePath, converted)
		}
		diags = append(diags, converted)
	}
	return diags
}

// ConvertError returns one error diagnostic whose detail is the text of err.
func ConvertError(summary string, err error) diag.Diagnostics {
	return ConvertDiagnostics([]diagnostic.Diagnostic{diagnostic.FromError(summary, err)})
}

// ParsePath returns the path of an attribute, which is NAME or GROUP.NAME.
func ParsePath(attribute string) path.Path {
	attributePath := path.Empty()
	for name := range strings.SplitSeq(attribute, ".") {
		attributePath = attributePath.AtName(name)
	}
	return attributePath
}

// ConvertToProtocol returns the protocol's form of diags, for a response that bypasses the framework.
func ConvertToProtocol(diags diag.Diagnostics) (converted []*tfprotov6.Diagnostic) {
	for _, source := range diags {
		result := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: source.Summary(), Detail: source.Detail()}
		if source.Severity() == diag.SeverityWarning {
			result.Severity = tfprotov6.DiagnosticSeverityWarning
		}
		if withPath, ok := source.(diag.DiagnosticWithPath); ok {
			result.Attribute = ConvertPathToProtocol(withPath.Path())
		}
		converted = append(converted, result)
	}
	return converted
}

// ConvertPathToProtocol returns the protocol's form of a path of attribute names and map keys.
func ConvertPathToProtocol(attributePath path.Path) *tftypes.AttributePath {
	converted := tftypes.NewAttributePath()
	for _, step := range attributePath.Steps() {
		switch step := step.(type) {
		case path.PathStepAttributeName:
			converted = converted.WithAttributeName(string(step))
		case path.PathStepElementKeyString:
			converted = converted.WithElementKeyString(string(step))
		}
	}
	return converted
}
