//go:build bench && linux

package bench_test

import (
	"cmp"
	"fmt"
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestWide_Lifecycle(t *testing.T) {
	repeats := cmp.Or(*repeatsFlag, 1)
	runOnBothCLIs(t, func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace) {
		costs := newCostTable(t, "From validate to destroy on "+cli, repeats, "Resource", "Size", "Step")
		for _, k := range []kind{classic, flex, program} {
			for _, size := range []struct {
				name             string
				jobs, parameters int
			}{{"1-job", 1, 1}, {"50-jobs", 50, 1}, {"500-parameters", 1, 500}} {
				t.Run(k.name+"/"+size.name, func(t *testing.T) {
					f := fleet{kind: k, jobs: cmp.Or(*jobsFlag, size.jobs), parameters: size.parameters, maxWorkers: maxWorkers, revision: "first"}
					labels := []string{k.resource, formatCount(f.jobs, "job") + ", " + formatCount(f.parameters, "parameter")}
					costs.addSteps(repeats, labels, func(record func(string, sample)) { runLifecycle(t, createWorkspace(t), f, record) })
				})
			}
		}
	})
}

func runLifecycle(t *testing.T, w workspace, f fleet, record func(step string, run sample)) {
	f.publishTemplate(w.service)
	w.Write(t, f.formatConfig(w.service))
	record("validate", w.measure(t, "The configuration is valid", "validate"))
	record("first plan", w.measure(t, fmt.Sprintf("Plan: %d to add", f.jobs), "plan"))
	record("apply", w.measureApply(t, fmt.Sprintf("Resources: %d added", f.jobs)))
	f.expectRunning(t, w.service, 1)
	record("no-change plan", w.measureEmptyPlan(t))

	changed := fmt.Sprintf("Resources: 0 added, %d changed", f.jobs)
	f.revision = "second"
	w.Write(t, f.formatConfig(w.service))
	record("update", w.measureApply(t, changed))
	f.expectRunning(t, w.service, 2)

	f.maxWorkers++
	w.Write(t, f.formatConfig(w.service))
	record("scale in flight", w.measureApply(t, changed))
	f.expectRunning(t, w.service, 2)

	if w.canQuery(f.kind) {
		record("query", w.measureQuery(t, f.kind, f.jobs))
	}

	w.removeState(t)
	running := w.service.ListActiveJobs()
	w.Write(t, f.formatConfig(w.service)+joinLines(f.jobs, func(i int) string {
		return fmt.Sprintf("import {\n  to = %s.%s\n  id = %q\n}", f.resource, running[i].Name, running[i].ID)
	}))
	record("import", w.measureApply(t, fmt.Sprintf("Resources: %d imported, 0 added", f.jobs)))
	f.expectRunning(t, w.service, 2)

	record("destroy", w.measure(t, fmt.Sprintf("Resources: %d destroyed", f.jobs), "destroy", "-auto-approve"))
	w.service.expectJobs(t, 0, "active", simulator.Job.Active)

	w.Write(t, f.formatConfig(w.service))
	keepIfRequested(t, w)
}
