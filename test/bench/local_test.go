//go:build bench && linux

package bench_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"testing"
)

// The program ends at once, so the time is what the CLI and the provider add to a run.
func TestWide_LocalProgram(t *testing.T) {
	repeats := cmp.Or(*repeatsFlag, 3)
	costs := newCostTable(t, "A program on the direct runner", repeats, "CLI", "Size", "Step")
	runOnBothCLIs(t, func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace) {
		runForEachSize(t, func(t *testing.T, jobs int) {
			w := createWorkspace(t)
			costs.addSteps(repeats, []string{cli, formatCount(jobs, "program")}, func(record func(string, sample)) {
				outputs := t.TempDir()
				w.removeState(t)
				w.Write(t, w.service.Provider()+fmt.Sprintf(`
resource "beam_pipeline_job" "job" {
  count      = %d
  parameters = { output = "%s/${count.index}" }
  %s
}
`, jobs, outputs, formatProgramAttributes("go")))
				record("apply", w.measureApply(t, fmt.Sprintf("Resources: %d added", jobs)))
				if written, _ := filepath.Glob(filepath.Join(outputs, "*")); len(written) != jobs {
					t.Fatalf("%d programs ran, expected %d", len(written), jobs)
				}
				record("no-change plan", w.measureEmptyPlan(t))
			})
			keepIfRequested(t, w)
		})
	})
}
