package options_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
)

func (c ruleCase) lines() []string { return strings.Split(c.config, "; ") }

// block is the case as a resource, with the required attributes that it does not set itself.
func (c ruleCase) block(name string) []string {
	resourceType, required := c.target, []string{acctest.TemplateAttribute[c.target] + ` = "gs://example-bucket/template"`}
	if slices.Contains(sdks, c.target) {
		resourceType, required = program, []string{fmt.Sprintf("sdk = %q", c.target), `command = ["pipeline"]`}
	}
	required = slices.DeleteFunc(required, func(line string) bool {
		return slices.ContainsFunc(c.lines(), func(own string) bool { return parseAttributeName(own) == parseAttributeName(line) })
	})
	return slices.Concat([]string{fmt.Sprintf("resource %q %q {", resourceType, name)}, c.lines(), required, []string{"}"})
}

// listUnsupportedSDKCases has a case for each SDK that optionCases gives no flags for.
func listUnsupportedSDKCases() []ruleCase {
	var cases []ruleCase
	for _, c := range optionCases {
		for _, sdk := range sdks {
			if c.flags(sdk) == "" && c.java+c.python+c.golang != "" && !strings.Contains(c.config, "\n") {
				cases = append(cases, ruleCase{sdk, c.config, "SDK"})
			}
		}
	}
	return append(cases, ruleCase{
		"go", `create_from_snapshot = "s"; staging_location = "gs://b"; ` + dataflow, "The Go SDK has no create_from_snapshot option",
	})
}

func TestValidate(t *testing.T) {
	t.Parallel()
	type expectation struct {
		ruleCase
		severity    tfjson.DiagnosticSeverity
		first, last int
	}
	var lines []string
	var expected []expectation
	add := func(severity tfjson.DiagnosticSeverity, cases ...[]ruleCase) {
		for _, c := range slices.Concat(cases...) {
			first := len(lines) + 1
			lines = append(lines, c.block(fmt.Sprintf("at_%d", first))...)
			expected = append(expected, expectation{c, severity, first, len(lines)})
		}
	}
	add(tfjson.DiagnosticSeverityError, invalidValues, invalidCombinations, duplicateOptions, listUnsupportedSDKCases())
	add(tfjson.DiagnosticSeverityWarning, warningCases)
	add("", validCases)

	workspace := acctest.NewWorkspace(t)
	// Credentials that cannot be read would add a finding, if validation looked for any.
	workspace.Env = append(workspace.Env, "GOOGLE_APPLICATION_CREDENTIALS="+t.TempDir())
	workspace.Write(t, strings.Join(lines, "\n"))
	output, _ := workspace.Command(t, "validate", "-json").Output()
	result := acctest.Decode[tfjson.ValidateOutput](t, output)
	for _, finding := range result.Diagnostics {
		if finding.Range == nil {
			t.Fatalf("a finding points nowhere: %s: %s", finding.Summary, finding.Detail)
		}
	}
	for _, expected := range expected {
		var actual []string
		matches := true
		for _, finding := range result.Diagnostics {
			if line := finding.Range.Start.Line; expected.first <= line && line <= expected.last {
				actual = append(actual, fmt.Sprintf("%s at `%s`: %s", finding.Severity, lines[line-1], finding.Detail))
				matches = matches && finding.Severity == expected.severity && line == expected.first+1 &&
					strings.Contains(finding.Detail, expected.expectedMessage)
			}
		}
		if !matches || len(actual) != min(1, len(expected.severity)) {
			t.Errorf("%s with `%s`\nexpected %s: %s\nactual   %s", expected.target, expected.config, expected.severity, expected.expectedMessage,
				strings.Join(actual, "\n     "))
		}
	}
}

func TestInvalidValues_CoverEveryRule(t *testing.T) {
	for _, option := range options.All {
		hasRule := option.Rule.Expect != "" || option.Rule.Key != nil
		if hasRule && isTopLevelAttribute(option) && option.Only != options.FlinkJar &&
			!slices.ContainsFunc(invalidValues, func(c ruleCase) bool { return parseAttributeName(c.config) == option.Name }) {
			t.Errorf("invalidValues has nothing for %s", option.Name)
		}
	}
}
