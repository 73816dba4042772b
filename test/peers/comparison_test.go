//go:build peers

package peers_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/test/peers"
)

// comparisonRun is one scenario on one provider. results records the outcome of each CLI run.
type comparisonRun struct {
	t        *testing.T
	provider string
	sim      *acctest.Service
	cli      acctest.Workspace
	results  []string
}

func (r *comparisonRun) apply(template string, version, maxWorkers int) {
	config, tempLocation := r.sim.Provider(), "temp_location"
	if r.provider == "google" {
		config, tempLocation = peers.GoogleProvider(r.sim.URL), "temp_gcs_location"
	}
	r.cli.Write(r.t, config+acctest.FormatBlock("resource", r.provider+"_dataflow_job", "orders",
		`name = "orders"`, fmt.Sprintf("template_gcs_path = %q", template), tempLocation+` = "gs://example-bucket/tmp"`,
		fmt.Sprintf("parameters = { version = %d }", version), fmt.Sprintf("max_workers = %d", maxWorkers),
		fmt.Sprintf("enable_streaming_engine = %t", template == acctest.ClassicStreaming), `timeouts { update = "20s" }`))
	r.runAndRecord("apply", map[int]string{0: "succeeds", 1: "fails"}, "-auto-approve")
}

func (r *comparisonRun) runAndRecord(subcommand string, outcomes map[int]string, flag string) {
	command := r.cli.Command(r.t, subcommand, flag)
	output, _ := command.CombinedOutput() // the exit status is the result
	r.t.Logf("%s", output)
	r.results = append(r.results, subcommand+" "+outcomes[command.ProcessState.ExitCode()])
}

// formatOutcome returns the recorded results, the result of one more plan, and the job states.
func (r *comparisonRun) formatOutcome() string {
	r.runAndRecord("plan", map[int]string{0: "is empty", 1: "fails", 2: "has changes"}, "-detailed-exitcode")
	var states []string
	for _, job := range r.sim.Jobs() {
		states = append(states, acctest.FormatState(job))
	}
	return strings.Join(append(r.results, strings.Join(states, " ")), ", ")
}

// These are the rows of the comparison in the README.
func TestComparison_SameScenariosForBothProviders(t *testing.T) {
	const streaming = acctest.ClassicStreaming
	for _, c := range []struct {
		name, google, beam string
		run                func(*comparisonRun)
	}{
		{"batch job is done", "apply succeeds, apply succeeds, plan is empty, DONE RUNNING",
			"apply succeeds, apply succeeds, plan is empty, DONE", func(r *comparisonRun) {
				r.sim.AddScript(simulator.Script{HoldRun: true})
				r.apply(acctest.ClassicBatch, 1, 5)
				r.sim.ReleaseJob("")
				r.sim.RunPendingEvents()
				r.apply(acctest.ClassicBatch, 1, 5)
			}},
		{"launch response is lost", "apply fails, plan has changes, RUNNING", "apply succeeds, plan is empty, RUNNING", func(r *comparisonRun) {
			r.sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Times: 1})
			r.apply(streaming, 1, 5)
		}},
		{"update is incompatible", "apply succeeds, apply fails, plan is empty, RUNNING FAILED",
			"apply succeeds, apply fails, plan has changes, RUNNING FAILED", func(r *comparisonRun) {
				r.apply(streaming, 1, 5)
				r.sim.AddScript(simulator.Script{Incompatible: true})
				r.apply(streaming, 2, 5)
			}},
		{"max_workers is raised", "apply succeeds, apply succeeds, plan is empty, DRAINED RUNNING",
			"apply succeeds, apply succeeds, plan is empty, RUNNING", func(r *comparisonRun) {
				r.apply(streaming, 1, 5)
				r.apply(streaming, 1, 20)
			}},
		{"job is scaled externally", "apply succeeds, plan is empty, RUNNING", "apply succeeds, plan has changes, RUNNING",
			func(r *comparisonRun) {
				r.apply(streaming, 1, 5)
				r.sim.ScaleJob(r.sim.Jobs()[0].ID, 20)
			}},
	} {
		for provider, expected := range map[string]string{"google": c.google, "beam": c.beam} {
			t.Run(c.name+"/"+provider, func(t *testing.T) {
				t.Parallel()
				r := &comparisonRun{t: t, provider: provider, sim: acctest.NewService(t, simulator.Config{}), cli: peers.GoogleWorkspace(t)}
				c.run(r)
				acctest.AssertEqual(t, "outcome", r.formatOutcome(), expected)
			})
		}
	}
}
