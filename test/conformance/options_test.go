//go:build conformance

package conformance_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// reportVariable names the file in which a probe writes what its SDK's parser has read.
const reportVariable = "PROBE_OUTPUT"

func (r testFixture) parseFlags(t *testing.T, s sdk, flags []string, env ...string) map[string]any {
	t.Helper()
	return acctest.Decode[map[string]any](t, acctest.ReadFile(t, r.runProbe(t, s, flags, env...)))
}

// runProbe runs the SDK's probe and returns the path of its report.
func (r testFixture) runProbe(t *testing.T, s sdk, flags []string, env ...string) string {
	t.Helper()
	report := filepath.Join(t.TempDir(), "report")
	probe := acctest.Program{Path: s.probe[0], Env: slices.Concat(r.Env, env, []string{reportVariable + "=" + report})}
	probe.Run(t, slices.Concat(s.probe[1:], flags)...)
	return report
}

func TestOptions_EachParserReadsTheConfiguredValue(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		config, expectedValues := "", map[string]map[string]any{}
		for launch, cases := range parserCasesByLaunch {
			var body attributes
			body, expectedValues[launch] = buildParserCase(t, s.name, slices.Concat(commonParserCases, cases))
			config += body.formatBlock(`data "beam_pipeline_options"`, launch)
			config += attributes{"value": expression("data.beam_pipeline_options." + launch + ".args")}.formatBlock("output", launch)
		}

		r.Apply(t, config)

		for launch, output := range acctest.Decode[map[string]struct{ Value []string }](t, r.Run(t, "output", "-json")) {
			actual := r.parseFlags(t, s, output.Value)
			for name, expected := range expectedValues[launch] {
				name, added := strings.CutSuffix(name, "+")
				if items, ok := actual[name].([]any); ok && added {
					configured, _ := expected.([]any)
					actual[name] = items[max(0, len(items)-len(configured)):]
				}
				if !matchesParsedValue(actual[name], expected) {
					t.Errorf("%s: %s = %s, expected %s", launch, name, encodeJSON(actual[name]), encodeJSON(expected))
				}
			}
			delete(expectedValues, launch)
		}
		if len(expectedValues) > 0 {
			t.Errorf("%d launches gave no flags", len(expectedValues))
		}
	})
}

// buildParserCase gives the attributes that an SDK has, and what its parser must then hold.
func buildParserCase(t *testing.T, sdk options.SDK, cases []parserCase) (body attributes, expectedValues map[string]any) {
	t.Helper()
	body, expectedValues = attributes{"sdk": sdk}, map[string]any{}
	for _, r := range cases {
		name, text, respelled := strings.Cut(r.getExpectation(sdk), "=")
		if name == "" {
			continue
		}
		if body[r.attribute] = r.value; !respelled {
			text = encodeJSON(r.value)
		}
		expected := acctest.Decode[any](t, text)
		if earlier, ok := expectedValues[name].([]any); ok {
			more, _ := expected.([]any)
			expected = slices.Concat(earlier, more)
		}
		expectedValues[name] = expected
	}
	return body, expectedValues
}

// matchesParsedValue compares a parser's value with the wanted one. Go's and Python's parsers leave some lists
// and maps as text, for the runner to take apart.
func matchesParsedValue(actual, expected any) bool {
	switch expected := expected.(type) {
	case []any:
		items, _ := actual.([]any)
		if text, ok := actual.(string); ok {
			for item := range strings.SplitSeq(text, ",") {
				items = append(items, item)
			}
		}
		byText := func(a, b any) int { return strings.Compare(encodeJSON(a), encodeJSON(b)) }
		return slices.Equal(slices.SortedFunc(slices.Values(items), byText), slices.SortedFunc(slices.Values(expected), byText))
	case map[string]any:
		if flags, ok := actual.([]any); ok && len(flags) == 1 {
			actual = flags[0]
		}
		if text, ok := actual.(string); ok && json.Unmarshal([]byte(text), &actual) != nil {
			return false
		}
	}
	return encodeJSON(actual) == encodeJSON(expected)
}

// The provider alone sends async, and it knows the other names only to recognise them in parameters.
func TestOptions_EachParserAcceptsAliases(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		flags := options.Resolve(options.Program, options.Config{options.Language: string(s.name)}).BuildArguments(options.Launch{Async: true})
		for _, option := range options.All {
			names := option.Flag(s.name).Aliases
			if option.Name != option.ShortName() {
				continue // TestFlags_TableCoversEveryDeclaredFlag covers its aliases
			}
			if option.Name == "impersonate_service_account" && option.Flag(s.name).Name != "" {
				names = []string{option.Flag(s.name).Name}
			}
			for _, name := range names {
				flags = append(flags, "--"+name+"=1")
			}
		}

		actual := r.parseFlags(t, s, flags)

		if name := map[options.SDK]string{options.Python: "no_wait_until_finish", options.Go: "async"}[s.name]; name != "" &&
			actual[name] != true {
			t.Errorf("%s = %v after %q", name, actual[name], flags)
		}
	})
}

func TestOptions_ParserCasesCoverTable(t *testing.T) {
	t.Parallel()
	cases := slices.Concat(append(slices.Collect(maps.Values(parserCasesByLaunch)), commonParserCases)...)
	for _, option := range options.ListOptions(options.Program) {
		if !option.IsPipelineOption() || option.Type == options.Group {
			continue
		}
		i := slices.IndexFunc(cases, func(r parserCase) bool { return r.attribute == option.Name })
		if i < 0 {
			t.Errorf("%s has no reading", option.Name)
			continue
		}
		for _, sdk := range options.SDKs {
			config := options.Config{options.Language: string(sdk), option.Name: acctest.Decode[any](t, encodeJSON(cases[i].value))}
			rejected := slices.ContainsFunc(options.Resolve(options.Program, config).Validate(), func(problem diagnostic.Diagnostic) bool {
				return problem.Summary == "Unsupported option"
			})
			if read := cases[i].getExpectation(sdk) != ""; read == rejected {
				t.Errorf("%s in %s: read by its parser: %t; refused at plan: %t", option.Name, sdk, read, rejected)
			}
		}
	}
}
