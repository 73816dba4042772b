package options_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/options"
)

// checkSeeded runs property with a fixed seed, unless -rapid.seed is set.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			_ = given.Value.Set(value) // each is valid for its flag
		}
	}
	rapid.Check(t, property)
}

// anyConfig draws attributes of the right types, whose texts are often valid for some option.
func anyConfig(kind options.Kind) *rapid.Generator[options.Config] {
	words := []string{"", " ", "0", "4", "true", "false", "null", "[]", "{}", `{"a":"b"}`, `{"a":null}`, `[1,["a"]]`, "a,b", "a=b", "private",
		"NONE",
		"COST_OPTIMIZED", "AT_LEAST_ONCE", "dataflow", "flink", "gs://b", "etl", "pd-ssd", "use_runner_v2", "enable_prime", "min_num_workers=2",
		"low_latency"}
	names := []string{"input", "ipConfiguration", "kmsKeyName"}
	for _, option := range options.All {
		words = append(words, option.Rule.Example)
		for _, sdk := range options.SDKs {
			for _, spelling := range option.Spellings(sdk) {
				name, _, _ := strings.Cut(strings.TrimPrefix(spelling, "--"), "=")
				names = append(names, name)
			}
		}
	}
	word, name := rapid.OneOf(rapid.SampledFrom(words), rapid.SampledFrom(words), rapid.String()), rapid.SampledFrom(names)
	assignment := rapid.Custom(func(t *rapid.T) string { return name.Draw(t, "name") + "=" + word.Draw(t, "word") })
	orAbsent := func(known *rapid.Generator[any]) *rapid.Generator[any] {
		return rapid.OneOf(known, known, known, known, rapid.SampledFrom([]any{nil, options.Unknown{}}))
	}
	return rapid.Custom(func(t *rapid.T) options.Config {
		config := options.Config{"sdk": string(rapid.SampledFrom(options.SDKs).Draw(t, "sdk"))}
		collections := []*options.Option{options.Lookup(kind, "parameters"), options.Lookup(kind, "additional_pipeline_options")}
		for _, option := range rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(options.ListOptions(kind)), rapid.SampledFrom(listAttributes(kind)),
			rapid.SampledFrom(collections)), 0, 6).Draw(t, "attributes") {
			text := rapid.OneOf(rapid.Just(option.Rule.Example), word, assignment).AsAny()
			value := text
			switch option.Type {
			case options.String:
			case options.Int, options.Float:
				value = rapid.OneOf(rapid.SampledFrom([]float64{0, 0.5, 4, 40}), rapid.Float64()).AsAny()
			case options.Group:
				value = rapid.Just[any](nil)
			case options.Object:
				value = rapid.MapOfN(rapid.SampledFrom([]string{"type", "count", "topology"}), orAbsent(word.AsAny()), 0, 3).AsAny()
			case options.ObjectList:
				fields := rapid.MapOfN(rapid.SampledFrom([]string{"name", "crontab", "duration", "time_zone", "max_workers"}), orAbsent(word.AsAny()),
					0, 5)
				value = rapid.SliceOfN(orAbsent(fields.AsAny()), 0, 3).AsAny()
			case options.Bool:
				value = rapid.Bool().AsAny()
			case options.List, options.Set:
				value = rapid.SliceOfN(orAbsent(text), 0, 3).AsAny()
			case options.Map:
				value = rapid.MapOfN(rapid.OneOf(name, name, word), orAbsent(text), 0, 3).AsAny()
			}
			config.Set(option.Name, orAbsent(value).Draw(t, option.Name))
		}
		return config
	})
}

// attributePattern matches an attribute's path without the field of an object.
var attributePattern = regexp.MustCompile(`^\w+(\.\w+)?`)

func TestResolve_NeverPanicsOrMutatesConfig(t *testing.T) {
	for _, kind := range options.Kinds {
		configs := anyConfig(kind)
		checkSeeded(t, func(t *rapid.T) {
			config := configs.Draw(t, "config")
			written := fmt.Sprint(config)
			r := options.Resolve(kind, config)
			findings := r.Validate()
			for _, finding := range slices.Concat(findings, r.ValidateName(), r.ValidateLaunch()) {
				if options.Lookup(kind, attributePattern.FindString(finding.Attribute)) == nil ||
					strings.Contains(finding.Detail, "%!") && !strings.Contains(written, "%!") {
					t.Fatalf("malformed: %+v", finding)
				}
			}
			options.Diff(r, r.WithActualValues(map[string]string{"max_workers": "3"}))
			r.DefaultName()
			r.BuildCommand(options.Launch{Update: true, Restore: true, Async: true})
			_, _ = r.BuildTemplateEnvironment(options.Launch{})
			if diff := cmp.Diff(findings, options.Resolve(kind, config).Validate()); diff != "" || fmt.Sprint(config) != written {
				t.Fatalf("the second Resolve differs: %v\n%s", config, diff)
			}
		})
	}
}

// toCanonicalConfig writes each resolved value back under its own attribute.
func toCanonicalConfig(r *options.Resolved) options.Config {
	config := options.Config{}
	for _, option := range listAttributes(r.Kind) {
		switch name := option.Name; {
		case len(r.Items(name)) > 0:
			var items []any
			for _, item := range r.Items(name) {
				items = append(items, item)
			}
			config.Set(name, items)
		case len(r.Entries(name)) > 0:
			entries := map[string]any{}
			for key, value := range r.Entries(name) {
				entries[key] = value
			}
			config.Set(name, entries)
		case r.Has(name):
			config.Set(name, r.Text(name))
		}
	}
	return config
}

func TestResolve_IsIdempotent(t *testing.T) {
	for _, kind := range options.Kinds {
		configs := anyConfig(kind)
		checkSeeded(t, func(t *rapid.T) {
			config := configs.Draw(t, "config")
			once := options.Resolve(kind, config)
			if len(once.Diagnostics) > 0 || strings.Contains(fmt.Sprintf("%#v", config), "options.Unknown") {
				return
			}
			twice := options.Resolve(kind, toCanonicalConfig(once))
			if diff := cmp.Diff(toCanonicalConfig(once), toCanonicalConfig(twice)); diff != "" || listChangedNames(once, twice) != nil {
				t.Fatalf("changed %v:\n%s", listChangedNames(once, twice), diff)
			}
		})
	}
}

// An unknown value may turn out to be anything, so it must not cause a finding.
func TestValidate_AcceptsUnknownValues(t *testing.T) {
	interdependent := options.Config{
		"kms_key_name": "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k", "temp_location": "gs://b/t",
		"min_workers": 2.0, "max_workers": 4.0, "enable_streaming_engine": true, "autoscaling_algorithm": "BASIC",
		"network": "projects/example-host/global/networks/shared", "subnetwork": "projects/example-host/" + subnetworkPath,
	}
	for _, kind := range options.Kinds {
		for _, option := range slices.Concat(options.ListOptions(kind), listAttributes(kind)) {
			config := newJavaConfig(kind, interdependent)
			config.Set(option.Name, options.Unknown{})
			if findings := options.Resolve(kind, config).Validate(); len(findings) > 0 {
				t.Errorf("%s with %s unknown: %v", kind, option.Name, findings)
			}
		}
	}
}

// BenchmarkPlan is the table's share of planning one job.
func BenchmarkPlan(b *testing.B) {
	var parts []options.Config
	for _, row := range synonyms {
		parts = append(parts, row[len(row)-1])
	}
	config := newJavaConfig(options.Flex, parts...)
	before := options.Resolve(options.Flex, config)
	for b.Loop() {
		after := options.Resolve(options.Flex, config)
		after.Validate()
		options.Diff(before, after)
	}
}
