package options_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestTable_MatchesAPIFields(t *testing.T) {
	goKinds := map[options.Type]reflect.Kind{
		options.String: reflect.String, options.Int: reflect.Int64, options.Bool: reflect.Bool, options.Set: reflect.Slice,
		options.Map: reflect.Map,
	}
	for kind, environment := range map[options.Kind]reflect.Type{
		options.Classic: reflect.TypeFor[dataflow.RuntimeEnvironment](), options.Flex: reflect.TypeFor[dataflow.FlexTemplateRuntimeEnvironment](),
	} {
		api, table := map[string]reflect.Kind{}, map[string]reflect.Kind{}
		for field := range environment.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
				api[name] = field.Type.Kind()
			}
		}
		for _, option := range options.ListOptions(kind) {
			if option.FieldOn&kind != 0 {
				table[option.Field] = goKinds[option.Type]
			}
		}
		if diff := cmp.Diff(api, table); diff != "" {
			t.Errorf("%s (-API +table):\n%s", kind, diff)
		}
	}
}

func TestTable_HelpIncludesDefaultAndEffect(t *testing.T) {
	for _, kind := range options.Kinds {
		for _, option := range listAttributes(kind) {
			help := option.Description() + " " + option.Effect(kind)
			if !strings.HasSuffix(option.Help, ".") || !strings.Contains(strings.ToLower(help), "change") ||
				strings.Contains(help, "Default: ") == (option.Presence == options.Required) {
				t.Errorf("%s.%s: %s", kind.Resource(), option.Name, help)
			}
		}
	}
}

func TestTable_ExamplesAreValid(t *testing.T) {
	for _, option := range options.All {
		for _, rule := range []*options.Rule{&option.Rule, option.Rule.Key} {
			if rule == nil || rule.Example == "" {
				continue
			}
			if _, err := rule.Normalize(rule.Example); err != nil {
				t.Errorf("the example of %s %v", option.Name, err)
			}
		}
	}
}

func TestSpellings_MatchSDKFlags(t *testing.T) {
	for _, c := range []struct {
		name  string
		sdk   options.SDK
		flags string
	}{
		{"max_workers", options.Java, "--maxNumWorkers"},
		{"save_main_session", options.Python, "--save_main_session --no_save_main_session"},
		{"save_main_session", options.Go, ""},
		{"use_runner_v2", options.Java, "--experiments=use_runner_v2 --experiments=disable_runner_v2"},
		{"use_runner_v2", options.Go, "--experiments=use_runner_v2"},
		{"min_workers", options.Python, "--dataflow_service_options=min_num_workers=VALUE"},
	} {
		if actual := strings.Join(options.Lookup(options.Program, c.name).Spellings(c.sdk), " "); actual != c.flags {
			t.Errorf("%s in %s is %q, expected %q", c.name, c.sdk, actual, c.flags)
		}
	}
}
