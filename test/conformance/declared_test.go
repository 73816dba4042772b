//go:build conformance

package conformance_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
)

// undeclaredFlags are the flags of the table that the installed SDKs do not list.
var undeclaredFlags = map[string]string{
	"help":                                "every parser handles it without declaring it",
	"tolerableCheckpointFailureNumber":    "it needs the Flink 2 runner",
	"tolerable_checkpoint_failure_number": "it needs the Flink 2 runner",
	"metricsGraphiteHost":                 "Beam does not register MetricsOptions",
	"metricsGraphitePort":                 "Beam does not register MetricsOptions",
	"metricsHttpSinkUrl":                  "Beam does not register MetricsOptions",
	"metricsPushPeriod":                   "Beam does not register MetricsOptions",
	"logOpenTelemetryTraceAndSpanId":      "it is newer than the installed Java SDK",
	"schemaUpgradeBufferingShards":        "it is newer than the installed BigQuery connector",

	"storageWriteApiMaxRequestCallbackWaitTimeSec": "it is newer than the installed BigQuery connector",
}

// describeFlinkOptions returns the file in which the Java SDK describes the Flink options, as a job server does.
func (r testFixture) describeFlinkOptions(t *testing.T) string {
	t.Helper()
	return r.runProbe(t, getInstalledSDK(t, options.Java), nil, "PROBE_MODE=descriptors")
}

// flinkDescriptor is one option in the file of describeFlinkOptions.
type flinkDescriptor struct {
	Name    string
	Default string `json:"default_value"`
}

func TestFlags_TableCoversEveryDeclaredFlag(t *testing.T) {
	t.Parallel()
	r := newTestFixture(t)
	excluded := slices.Concat(slices.Collect(maps.Values(options.ExcludedFlags))...)
	unusedExclusions := slices.Clone(excluded)
	declaredCount, checkedCount := 0, 0
	for _, sdk := range options.SDKs {
		declared := r.parseFlags(t, getInstalledSDK(t, sdk), nil, "PROBE_MODE=flags")
		delete(declared, "text") // the probe's own
		var inTable []string
		for _, option := range options.All {
			inTable = append(inTable, option.Flag(sdk).ListNames()...)
		}
		for name, declarer := range declared {
			declaredCount++
			switch {
			case slices.Contains(inTable, name):
				checkedCount++
			case slices.Contains(excluded, name):
				unusedExclusions = slices.DeleteFunc(unusedExclusions, func(other string) bool { return other == name })
			default:
				t.Errorf("%s declares --%s in %s, which is neither in the table nor in ExcludedFlags", sdk.Title(), name, declarer)
			}
		}
		if sdk == options.Python {
			for _, descriptor := range acctest.Decode[[]flinkDescriptor](t, acctest.ReadFile(t, r.describeFlinkOptions(t))) {
				declared[descriptor.Name] = "a Flink job server"
			}
		}
		for _, name := range inTable {
			if (declared[name] == nil) == (undeclaredFlags[name] == "") {
				t.Errorf("%s --%s: declared by %v, and undeclaredFlags has %q", sdk.Title(), name, declared[name], undeclaredFlags[name])
			}
		}
	}
	if len(unusedExclusions) > 0 {
		t.Errorf("no SDK declares the excluded flags %s", strings.Join(unusedExclusions, ", "))
	}
	readme := acctest.ReadFile(t, filepath.Join(acctest.GetRepositoryRoot(), "README.md"))
	if expected := fmt.Sprintf("%d of the %d flags", checkedCount, declaredCount); !strings.Contains(readme, expected) {
		t.Errorf("README.md does not say %q", expected)
	}
}
