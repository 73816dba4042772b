//go:build bench && linux

package bench_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const tempLocation = `temp_location = "gs://example-bucket/tmp"`

// feature is a configuration of streaming jobs that one feature distinguishes from the case "plain".
type feature struct {
	name          string
	providerLines []string
	// resourceLines can refer to local.revision, whose change must launch each job again.
	resourceType  string
	resourceLines []string
}

func newFlexFeature(name string, providerLines []string, resourceLines ...string) feature {
	return feature{name, providerLines, flex.resource, append(resourceLines,
		fmt.Sprintf("%s = %q", flex.templateAttribute, flex.template), "parameters = { revision = local.revision }")}
}

func newYAMLFeature(transformCount int) feature {
	pipeline := "pipeline:\n  type: chain\n  transforms:\n" +
		"    - {type: ReadFromPubSub, config: {topic: '${local.revision}', format: STRING}}\n" +
		joinLines(transformCount-1, func(i int) string { return fmt.Sprintf("    - {type: LogForTesting, name: step%d}", i) }) +
		"options:\n  streaming: true\n"
	return feature{
		fmt.Sprintf("yaml-%d-transforms", transformCount), nil, "beam_yaml_job", []string{"pipeline = <<YAML\n" + pipeline + "YAML"},
	}
}

var features = []feature{
	// Without a temp_location, the launch journal is in the user's cache directory.
	newFlexFeature("plain", nil),
	newFlexFeature("journal-in-bucket", nil, tempLocation),
	newFlexFeature("health-check", nil, `health_check = { stable_for = "1s" }`),
	newFlexFeature("parallel-rollout", nil, `rollout = { strategy = "parallel" }`),
	// An update cannot change the zone.
	{"snapshot-rollout", nil, program.resource, []string{
		formatProgramAttributes("python"), `runner = "dataflow"`, "streaming = true", tempLocation, `rollout = { strategy = "snapshot" }`,
		`on_delete = "cancel"`, `worker_zone = "us-central1-${local.revision == "first" ? "a" : "b"}"`,
	}},
	newFlexFeature("default-options", []string{`default_options = { max_workers = 5, machine_type = "e2-standard-4", network = "private" }`}),
	newYAMLFeature(2),
	newYAMLFeature(1000),
}

func (f feature) formatConfig(s *service, jobCount int, revision string) string {
	return s.Provider(f.providerLines...) + fmt.Sprintf("locals { revision = %q }\n", revision) +
		acctest.FormatBlock("resource", f.resourceType, "job",
			append([]string{fmt.Sprint("count = ", jobCount), `name = "job-${count.index}"`}, f.resourceLines...)...)
}

// runForEachSize runs a subtest for 1 job and one for 50.
func runForEachSize(t *testing.T, run func(t *testing.T, jobCount int)) {
	t.Helper()
	for _, jobCount := range []int{1, 50} {
		t.Run(strings.ReplaceAll(formatCount(jobCount, "job"), " ", "-"), func(t *testing.T) { run(t, cmp.Or(*jobsFlag, jobCount)) })
	}
}

func TestWide_Features(t *testing.T) {
	repeats := cmp.Or(*repeatsFlag, 1)
	runOnBothCLIs(t, func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace) {
		costs := newCostTable(t, "Features on "+cli, repeats, "Feature", "Size", "Step")
		for _, f := range features {
			t.Run(f.name, func(t *testing.T) {
				runForEachSize(t, func(t *testing.T, jobCount int) {
					costs.addSteps(repeats, []string{f.name, formatCount(jobCount, "job")}, func(record func(string, sample)) {
						w := createWorkspace(t)
						w.Write(t, f.formatConfig(w.service, jobCount, "first"))
						record("apply", w.measureApply(t, fmt.Sprintf("Resources: %d added", jobCount)))
						record("no-change plan", w.measureEmptyPlan(t))
						w.Write(t, f.formatConfig(w.service, jobCount, "second"))
						record("release", w.measureApply(t, fmt.Sprintf("Resources: 0 added, %d changed", jobCount)))
						w.service.expectJobs(t, 2*jobCount, "launched", func(simulator.Job) bool { return true })
						w.service.expectJobs(t, jobCount, "running", hasState("RUNNING"))
						keepIfRequested(t, w)
					})
				})
			})
		}
	})
}

func TestWide_Actions(t *testing.T) {
	repeats := cmp.Or(*repeatsFlag, 1)
	costs := newCostTable(t, "Actions on terraform", repeats, "Size", "Action")
	runOnBothCLIs(t, func(t *testing.T, cli string, createWorkspace func(*testing.T) workspace) {
		if cli != "terraform" {
			t.Skip("OpenTofu has no actions")
		}
		runForEachSize(t, func(t *testing.T, jobCount int) {
			costs.addSteps(repeats, []string{formatCount(jobCount, "job")}, func(record func(string, sample)) {
				w := createWorkspace(t)
				w.service.launchUnmanagedJobs(t, jobCount, classic.template)
				invoke := func(actionType, config string) {
					w.Write(t, w.service.Provider()+acctest.FormatBlock("action", actionType, "all", fmt.Sprint("count = ", jobCount),
						"config {\n"+config+"\n}"))
					record(actionType, w.measure(t, fmt.Sprintf("Actions: %d invoked", jobCount), "apply", "-auto-approve",
						"-invoke=action."+actionType+".all"))
				}
				const runningJob = `name = "other-${count.index}"`
				invoke("beam_run_template", fmt.Sprintf("name = \"batch-${count.index}\"\ntemplate_gcs_path = %q", acctest.ClassicBatch))
				w.service.expectJobs(t, jobCount, "done", hasState("DONE"))
				invoke("beam_snapshot_job", runningJob)
				invoke("beam_stop_job", runningJob+"\nmode = \"drain\"")
				w.service.expectJobs(t, jobCount, "drained", hasState("DRAINED"))
				keepIfRequested(t, w)
			})
		})
	})
}
