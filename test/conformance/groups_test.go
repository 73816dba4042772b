//go:build conformance

package conformance_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/test/optionstest"
)

// parsedValues holds the parser's value of a sample where it is not the sample itself.
var parsedValues = map[string]any{
	"portable.environment_options":                      []any{"docker_container_image=sample"},
	"sdk_options.sdk_harness_container_image_overrides": ".*java.*,us-docker.pkg.dev/example-project/beam/orders:1.0",
	"sdk_options.gcs_custom_audit_entries":              map[string]any{"x-goog-custom-audit-team": "sample"},
}

// Each run sets every nested option at once, with all booleans true or all false, and bypasses validation. The probes
// fail on an unknown flag.
func TestGroups_EachParserReadsEveryFlag(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		for sampleIndex := range 2 {
			config, samples := options.Config{options.Language: string(s.name)}, map[*options.Option]any{}
			for _, option := range optionstest.ListNestedOptions(options.Program) {
				names, values := option.Flag(s.name).ListNames(), optionstest.ListSampleValues(option)
				if len(names) > 0 && undeclaredFlags[names[0]] == "" {
					samples[option] = values[sampleIndex%len(values)]
					config.Set(option.Name, samples[option])
				}
			}

			actual := r.parseAllFlags(t, s, config)

			for option, sample := range samples {
				names := option.Flag(s.name).ListNames()
				name := names[max(0, slices.IndexFunc(names, func(name string) bool { return actual[name] != nil }))]
				if parsed, isOverridden := parsedValues[option.Name]; isOverridden {
					sample = parsed
				}
				if !matchesSample(actual[name], sample) {
					t.Errorf("%s: %s = %s, expected %s", option.Name, name, encodeJSON(actual[name]), encodeJSON(sample))
				}
			}
		}
	})
}

// parseAllFlags parses the flags of config. Python takes the Flink options and their defaults from a job server.
func (r testFixture) parseAllFlags(t *testing.T, s sdk, config options.Config) map[string]any {
	t.Helper()
	buildFlags := func() []string { return options.Resolve(options.Program, config).BuildArguments(options.Launch{}) }
	if s.name != options.Python {
		return r.parseFlags(t, s, buildFlags())
	}
	descriptorsPath, parsed := r.describeFlinkOptions(t), map[string]any{}
	for _, descriptor := range acctest.Decode[[]flinkDescriptor](t, acctest.ReadFile(t, descriptorsPath)) {
		parsed[descriptor.Name] = descriptor.Default
	}
	submitted := r.parseFlags(t, s, buildFlags(), "PROBE_DESCRIPTORS="+descriptorsPath)
	delete(config, "flink")
	maps.Copy(parsed, r.parseFlags(t, s, buildFlags()))
	maps.Copy(parsed, submitted)
	return parsed
}

// matchesSample compares scalars as text, since the portable runner submits numbers as strings.
func matchesSample(actual, sample any) bool {
	switch sample.(type) {
	case []any, map[string]any:
		return matchesParsedValue(actual, sample)
	}
	return strings.Trim(encodeJSON(actual), `"[]`) == strings.Trim(encodeJSON(fmt.Sprint(sample)), `"[]`)
}

func TestGroups_EachParserReadsEveryItem(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		config := options.Config{options.Language: string(s.name)}
		var expected []string
		for _, option := range optionstest.ListNestedOptions(options.Program) {
			if option.Item == nil {
				continue
			}
			for _, sample := range optionstest.ListSampleValues(option) {
				alone := options.Resolve(options.Program, options.Config{options.Language: string(options.Python)}).With(options.Config{
					option.Name: sample,
				})
				if flags := alone.BuildArguments(options.Launch{})[1:]; len(flags) > 0 && option.Name != "service_options.pause_on_failure" {
					_, item, _ := strings.Cut(flags[0], "=")
					config.Set(option.Name, sample)
					expected = append(expected, item)
					break
				}
			}
		}

		parsed := r.parseFlags(t, s, options.Resolve(options.Program, config).BuildArguments(options.Launch{}))

		var actual []string
		for _, list := range []string{"experiments", "dataflowServiceOptions", "dataflow_service_options"} {
			if items, isList := parsed[list].([]any); isList {
				actual = append(actual, acctest.Decode[[]string](t, encodeJSON(items))...)
			} else if text, isText := parsed[list].(string); isText {
				actual = append(actual, strings.Split(text, ",")...)
			}
		}
		acctest.AssertEqual(t, "the experiments and service options", slices.Sorted(slices.Values(actual)),
			slices.Sorted(slices.Values(expected)))
	})
}

func TestFlags_EachParserAcceptsTheFlagsWithoutAttribute(t *testing.T) {
	t.Parallel()
	for _, sdk := range []options.SDK{options.Java, options.Python} {
		t.Run(string(sdk), func(t *testing.T) {
			t.Parallel()
			var items []any
			for _, option := range options.All {
				if names := option.Flag(sdk).ListNames(); option.Presence == options.RawOnly && len(names) > 0 && undeclaredFlags[names[0]] == "" {
					items = append(items, names[0]+formatSampleArgument(option))
				}
			}
			resolved := options.Resolve(options.Program, options.Config{options.Language: string(sdk), "additional_pipeline_options": items})
			if findings := resolved.Validate(); len(findings) > 0 {
				t.Fatal(findings)
			}

			newTestFixture(t).parseFlags(t, getInstalledSDK(t, sdk), resolved.BuildArguments(options.Launch{})) // fails if the parser rejects a flag
		})
	}
}

func formatSampleArgument(option *options.Option) string {
	switch sample := optionstest.ListSampleValues(option)[0]; {
	case option.Type == options.Bool:
		return ""
	case option.Type == options.Map:
		return `={"sample":"INFO"}`
	case option.Name == "bundleProcessorCacheTimeout" || option.Name == "globalConfigRefreshPeriod":
		return "=60000"
	default:
		return fmt.Sprint("=", sample)
	}
}
