package options_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// listAttributes returns the attributes of kind, with each group replaced by its members.
func listAttributes(kind options.Kind) []*options.Option {
	return options.Filter(options.All, func(option *options.Option) bool { return option.On(kind) && option.Type != options.Group })
}

// resolveJSON resolves attributes, which are the members of a JSON object. target is "classic", "flex", or the SDK of a
// program. The string "?" is an unknown value.
func resolveJSON(t *testing.T, target, attributes string) *options.Resolved {
	t.Helper()
	kind, config := options.Program, options.Config{"sdk": target, "command": []any{"pipeline"}}
	switch target {
	case "classic":
		kind, config = options.Classic, options.Config{"template_gcs_path": "gs://b/orders"}
	case "flex":
		kind, config = options.Flex, options.Config{"container_spec_gcs_path": "gs://b/orders.json"}
	}
	configured := decodeJSON(t, "{"+attributes+"}")
	markUnknown(configured)
	maps.Copy(config, configured)
	return options.Resolve(kind, config)
}

func markUnknown(object map[string]any) {
	for name, value := range object {
		if nested, isObject := value.(map[string]any); isObject {
			markUnknown(nested)
		} else if value == "?" {
			object[name] = options.Unknown{}
		}
	}
}

// diagnosticCase is a configuration with at most one diagnostic.
type diagnosticCase struct {
	target, attributes string
	// expected is "" for no diagnostic, else "error: " or "warning: " and a part of the detail.
	expected string
}

func assertDiagnostics(t *testing.T, cases []diagnosticCase) {
	t.Helper()
	for _, c := range cases {
		r := resolveJSON(t, c.target, c.attributes)
		assertDiagnostic(t, c, slices.Concat(r.Validate(), r.ValidateName(), r.ValidateLaunch()))
	}
}

func assertDiagnostic(t *testing.T, c diagnosticCase, actual []diagnostic.Diagnostic) {
	t.Helper()
	severity, detail, _ := strings.Cut(c.expected, ": ")
	if len(actual) != min(1, len(c.expected)) ||
		len(actual) == 1 && (actual[0].Warning != (severity == "warning") || !strings.Contains(actual[0].Detail, detail)) {
		t.Errorf("%s with {%s}\nexpected %s\nactual   %+v", c.target, c.attributes, c.expected, actual)
	}
}

const onDataflow = `"runner": "dataflow", `

func decodeJSON(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}
