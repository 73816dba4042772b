package options_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/options"
)

func TestFlinkJob_RejectsInvalidValueOfEveryRule(t *testing.T) {
	invalidValues := map[string][]string{
		"endpoint": {"flink:8081", "ftp://flink", "http://user:password@flink", "http://flink?a=b"}, "jar": {"", "a\nb"}, "name": {"", "a/b"},
		"main_class": {"example/Counter"}, "savepoint_directory": {"savepoints"}, "restore_from": {"chk-4"}, "parallelism": {"-1", "1.5"},
		"wait_until": {"healthy"}, "on_delete": {"drain_then_cancel"},
	}
	for _, option := range options.ListOptions(options.FlinkJar) {
		if option.Only == options.FlinkJar && option.Rule.Expect != "" && invalidValues[option.Name] == nil {
			t.Errorf("invalidValues has nothing for %s", option.Name)
		}
		for _, value := range invalidValues[option.Name] {
			if actual := fmt.Sprint(options.Resolve(options.FlinkJar, options.Config{option.Name: value}).Validate()); !strings.Contains(actual,
				option.Name+" must be") {
				t.Errorf("%s = %q: actual diagnostics %s", option.Name, value, actual)
			}
		}
	}
	for _, key := range []string{"runner", "attachedMode", "flinkMaster", "savepointPath", "userAgent"} {
		if actual := fmt.Sprint(options.Resolve(options.FlinkJar,
			options.Config{"parameters": map[string]any{key: "a"}}).Validate()); !strings.Contains(actual, "Remove parameters") {
			t.Errorf("parameters.%s: actual diagnostics %s", key, actual)
		}
	}
}

func TestFlinkJob_NormalizesValuesAndSendsFlagsOnce(t *testing.T) {
	r := options.Resolve(options.FlinkJar, options.Config{
		"endpoint": " HTTP://Flink:8081/#/overview", "savepoint_directory": "/savepoints/", "name": "Orders 1", "parallelism": "2",
		"parameters": map[string]any{"parallelism": "2", "output": "a"},
	})
	actual := append([]string{r.Text(options.Endpoint), r.Text(options.SavepointDirectory)},
		slices.Sorted(slices.Values(r.BuildArguments(options.Launch{})))...)
	if expected := []string{"http://flink:8081", "file:///savepoints", "--jobName=Orders 1", "--output=a",
		"--parallelism=2"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
