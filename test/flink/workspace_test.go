//go:build flink && linux

package flink_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const resourceAddress = "beam_flink_job.counter"

// values maps attribute names to HCL expressions. An empty expression omits the attribute.
type values map[string]string

func (v values) formatLines() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if v[name] != "" {
			lines = append(lines, name+" = "+v[name])
		}
	}
	return lines
}

// counterWorkspace manages one example.Counter job, which is named after the test.
type counterWorkspace struct {
	acctest.Workspace
	cluster          *cluster
	name, outputPath string
	// provider is the provider's flink attribute. attributes and parameters are the resource's.
	provider, attributes, parameters values
	// replayLimit is the number of restores from a checkpoint that the test has caused.
	replayLimit int
}

func newCounterWorkspace(tb testing.TB, c *cluster) *counterWorkspace {
	tb.Helper()
	w := &counterWorkspace{Workspace: acctest.NewWorkspace(tb), cluster: c, name: strings.ReplaceAll(tb.Name(), "/", "-")}
	w.UseEmptyCacheDirectory(tb)
	w.outputPath = filepath.Join(w.Dir, "output.txt")
	w.provider = values{"endpoint": strconv.Quote(c.Endpoint())}
	w.parameters = values{"output": strconv.Quote(w.outputPath), "release": `"v1"`}
	w.attributes = values{
		"name": strconv.Quote(w.name), "jar": strconv.Quote(c.jarPath), "savepoint_directory": strconv.Quote("file://" + w.Dir + "/savepoints"),
		"flink": "{ checkpointing_interval_ms = 1000, max_parallelism = 4 }",
	}
	return w
}

// newBatchWorkspace manages a job that writes 20 records.
func newBatchWorkspace(tb testing.TB) *counterWorkspace {
	tb.Helper()
	w := newCounterWorkspace(tb, getCluster(tb, providedBeam))
	w.attributes["wait_until"], w.attributes["flink"], w.attributes["savepoint_directory"], w.parameters["limit"] = `"done"`, "", "", `"20"`
	return w
}

// formatConfig returns the configuration, with changes that are not kept. The key "parameters.NAME"
// changes a parameter.
func (w *counterWorkspace) formatConfig(changes values) string {
	attributes, parameters := maps.Clone(w.attributes), maps.Clone(w.parameters)
	for name, expression := range changes {
		if parameter, ok := strings.CutPrefix(name, "parameters."); ok {
			parameters[parameter] = expression
		} else {
			attributes[name] = expression
		}
	}
	attributes["parameters"] = "{ " + strings.Join(parameters.formatLines(), ", ") + " }"
	return fmt.Sprintf("provider \"beam\" {\n  flink = { %s }\n}\n", strings.Join(w.provider.formatLines(), ", ")) +
		acctest.FormatBlock("resource", "beam_flink_job", "counter", attributes.formatLines()...)
}

// applyAndVerify applies the configuration, expects an empty plan after it, and calls verifyRunning.
func (w *counterWorkspace) applyAndVerify(tb testing.TB) string {
	tb.Helper()
	output := w.Apply(tb, w.formatConfig(nil))
	w.verifyRunning(tb)
	return output
}

// applyExpectingError applies the configuration with changes, and returns the output of the failure.
func (w *counterWorkspace) applyExpectingError(tb testing.TB, changes values) string {
	tb.Helper()
	output := w.ApplyExpectingError(tb, w.formatConfig(changes))
	if strings.Contains(output, ".java:") {
		tb.Errorf("the error contains a stack trace:\n%s", output)
	}
	return output
}

func (w *counterWorkspace) getAttribute(tb testing.TB, name string) string {
	tb.Helper()
	resource := w.GetResource(tb, resourceAddress)
	if resource == nil {
		tb.Fatalf("state has no %s", resourceAddress)
		return ""
	}
	value, _ := resource.AttributeValues[name].(string)
	return value
}

// verifyRunning checks that the job in state is the only active one, that the configured release
// writes new records for every key, and that the whole output is correct.
func (w *counterWorkspace) verifyRunning(tb testing.TB) {
	tb.Helper()
	acctest.AssertEqual(tb, "active jobs", w.cluster.listActiveJobIDs(tb, w.name), []string{w.getAttribute(tb, "job_id")})
	offset := len(readRecords(tb, w.outputPath))
	acctest.WaitUntil(tb, "release "+w.parameters["release"]+" writes records for every key", func() bool {
		keys := map[int64]bool{}
		for _, r := range readRecords(tb, w.outputPath)[offset:] {
			if strconv.Quote(r.release) == w.parameters["release"] {
				keys[r.number%keyCount] = true
			}
		}
		return len(keys) == keyCount
	})
	w.verifyOutput(tb)
}

func (w *counterWorkspace) verifyOutput(tb testing.TB) {
	tb.Helper()
	acctest.RequireNoError(tb, checkRecords(readRecords(tb, w.outputPath), w.replayLimit))
}

// destroyAndVerify destroys the job, checks that none is left and the output is correct, and returns the CLI's output.
func (w *counterWorkspace) destroyAndVerify(tb testing.TB) string {
	tb.Helper()
	output := w.Run(tb, "destroy", "-auto-approve")
	acctest.AssertEqual(tb, "active jobs", w.cluster.listActiveJobIDs(tb, w.name), nil)
	w.verifyOutput(tb)
	return output
}
