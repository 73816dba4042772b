//go:build bench && linux

package bench_test

import (
	"cmp"
	"fmt"
	"testing"
)

// defaultQueryLimit is how many results Terraform asks for unless told otherwise.
const defaultQueryLimit = 100

// Half of the region's jobs are classic and half Flex. The oldest is imported, as lists end with it.
func TestWide_LargeRegion(t *testing.T) {
	repeats, jobs := cmp.Or(*repeatsFlag, 3), cmp.Or(*othersFlag, 5000)
	costs := newCostTable(t, "In a region with "+formatCount(jobs, "active job"), repeats, "CLI", "Step")
	runOnBothCLIs(t, func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace) {
		w := createWorkspace(t)
		w.service.launchUnmanagedJobs(t, jobs, classic.template, flex.template)
		w.service.cacheResponses()
		scenario := func(name, step, config string, measure func(*testing.T) sample) {
			t.Run(name, func(t *testing.T) {
				w.Write(t, w.service.Provider()+config)
				w.removeState(t)
				measure(t) // fills the response cache
				costs.addSteps(repeats, []string{cli}, func(record func(string, sample)) {
					w.removeState(t)
					record(step, measure(t))
				})
				w.removeState(t)
				keepIfRequested(t, w)
			})
		}

		scenario("import", "import by name", fmt.Sprintf(`
import {
  to = beam_dataflow_job.oldest
  id = "other-0"
}
resource "beam_dataflow_job" "oldest" {
  name              = "other-0"
  template_gcs_path = %q
}
`, classic.template), func(t *testing.T) sample { return w.measureApply(t, "Resources: 1 imported, 0 added") })

		scenario("data-source", "plan with beam_dataflow_jobs", `
data "beam_dataflow_jobs" "all" {}
output "found" { value = "${length(data.beam_dataflow_jobs.all.jobs)} jobs" }
`, func(t *testing.T) sample { return w.measure(t, fmt.Sprintf(`found = "%d jobs"`, jobs), "plan") })

		if !w.canQuery(classic) {
			return
		}
		for _, query := range []struct {
			name  string
			limit int
		}{{"query-first", min(defaultQueryLimit, jobs/2)}, {"query-all", (jobs + 1) / 2}} {
			scenario(query.name, "query for "+formatCount(query.limit, "classic job"), "", func(t *testing.T) sample {
				return w.measureQuery(t, classic, query.limit)
			})
		}
	})
}
