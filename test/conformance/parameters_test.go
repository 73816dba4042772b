//go:build conformance

package conformance_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
)

var specialValues = []string{
	"", " ", "-", "--runner=FlinkRunner", "-5", "010", "null", "true", "@file", `["a", 1]`, `{"a": "b"}`, `"quoted"`,
	"a=b, \"c\" 'd' \\ é 世界\r\n\t ", "$HOME ${x} %{y} %s `id` $(id); *",
}

func TestParameters_ArriveUnchanged(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		config, report := "", func(i int) string { return filepath.Join(r.Dir, fmt.Sprint("report", i)) }
		for i, value := range specialValues {
			config += s.formatJob(fmt.Sprint("probe", i), s.probe, attributes{
				"parameters": attributes{"text": value}, "environment": attributes{reportVariable: report(i)},
			})
		}
		r.Write(t, config)

		r.Run(t, "apply", "-auto-approve", "-parallelism=2")

		for i, value := range specialValues {
			if actual := acctest.Decode[map[string]any](t, acctest.ReadFile(t, report(i)))["text"]; actual != value {
				t.Errorf("%q arrived as %#v", value, actual)
			}
		}
	})
}

func TestParameters_TwoDashesArriveOrAreRejected(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		report := filepath.Join(r.Dir, "report")
		r.Write(t, s.formatJob("probe", s.probe, attributes{
			"parameters": attributes{"text": "--"}, "environment": attributes{reportVariable: report},
		}))

		if s.name == options.Python {
			acctest.AssertContains(t, r.RunExpectingError(t, "plan"), `drops a value that is only "--"`)
			return
		}
		r.Run(t, "apply", "-auto-approve")
		assertPairs(t, map[string][2]any{"text": {acctest.Decode[map[string]any](t, acctest.ReadFile(t, report))["text"], "--"}})
	})
}

// The other tests rely on this: a probe that let any flag pass would prove no spelling.
func TestParameters_UnknownOneFailsTheProbe(t *testing.T) {
	t.Parallel()
	forEachSDK(t, func(t *testing.T, r testFixture, s sdk) {
		r.Write(t, s.formatJob("probe", s.probe, attributes{"parameters": attributes{"misspelt": 1}}))

		acctest.AssertContains(t, r.RunExpectingError(t, "apply", "-auto-approve"), "The program failed", map[options.SDK]string{
			options.Go: "not defined: -misspelt", options.Java: "missing a property named 'misspelt'",
			options.Python: "unrecognized arguments: --misspelt",
		}[s.name])
	})
}
