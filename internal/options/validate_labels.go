package options

import (
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// maxLabels is the service's limit of 64 minus the three labels that the provider can add.
const maxLabels = 61

func (v *validator) checkLabels() {
	v.diagnostics = append(v.diagnostics, ValidateLabels(Labels, v.Entries(Labels))...)
}

// ValidateLabels checks the label count, the reserved keys and the byte length of each label.
func ValidateLabels(attribute string, labels map[string]string) []diagnostic.Diagnostic {
	var findings []diagnostic.Diagnostic
	origin := attributePath{attribute: attribute}
	if len(labels) > maxLabels {
		findings = append(findings, origin.newError("Too many labels", "A job can have %d labels, default_labels included, but has %d. "+
			"Dataflow allows 64, and the provider adds up to three.", maxLabels, len(labels)))
	}
	for _, key := range sortedKeys(labels) {
		origin.key = key
		if isProviderLabel(key) {
			findings = append(findings, origin.newError("Label set by the provider", "Remove %s: it marks each launch, so that its job can be found.", origin))
		}
		if max(len(key), len(labels[key])) > 128 {
			findings = append(findings, origin.newError("Invalid value for "+attribute, "The key and the value of %s must each be at most 128 bytes.", origin))
		}
	}
	return findings
}

// DefaultLabels validates and normalizes the provider's default_labels.
func DefaultLabels(configured map[string]*string) (map[string]string, []diagnostic.Diagnostic) {
	const attribute = "default_labels"
	written := map[string]any{}
	for key, value := range configured {
		if value != nil {
			written[key] = *value
		}
	}
	r, option := &Resolved{}, *Lookup(Classic, Labels)
	option.Name = attribute
	labels := r.parseValue(&option, written, attributePath{attribute: attribute}).Entries
	return labels, append(r.Diagnostics, ValidateLabels(attribute, labels)...)
}

// IsUserLabel is false for the labels that Google's tools and the provider add.
func IsUserLabel(key string) bool { return !isProviderLabel(key) && !strings.HasPrefix(key, "goog-") }

func isProviderLabel(key string) bool {
	return key == LaunchLabel || key == HashLabel || key == SecretsLabel
}
