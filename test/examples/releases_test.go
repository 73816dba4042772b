//go:build unix

package examples_test

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	releasesExample   = "releases"
	regionMoveExample = "region-move"
)

// TestReleasesExample_FollowsGuide runs the guide's commands in order.
func TestReleasesExample_FollowsGuide(t *testing.T) {
	t.Parallel()
	e := copyExample(t, releasesExample)
	e.Env = append(e.Env, "TF_VAR_stable_for=0s", "TF_CLI_ARGS=-no-color")
	e.Sim.AddScript(simulator.Script{Image: "us-docker.pkg.dev/example-project/beam/clicks-streaming:3.0", WorkerError: "KeyError: 'user_id'"})
	review := acctest.Program{Path: "bash", Dir: e.Dir, Env: e.Env}
	e.Run(t, "apply", "-auto-approve", "-var=release=1.0")

	e.Run(t, "plan", "-out=release.tfplan", "-var=release=2.0")
	acctest.AssertContains(t, review.Run(t, "review.sh", "release.tfplan"), "beam_flex_template_job.clicks: update")
	e.Run(t, "apply", "release.tfplan")

	acctest.AssertContains(t, e.RunExpectingError(t, "apply", "-auto-approve", "-var=release=3.0"), "KeyError: 'user_id'",
		"The release was rolled back.")
	e.Run(t, "plan", "-detailed-exitcode", "-var=release=2.0")
	acctest.AssertEqual(t, "jobs", e.formatJobs(), []string{"clicks UPDATED", "clicks UPDATED", "clicks UPDATED", "clicks RUNNING"})

	e.Run(t, "plan", "-out=release.tfplan", "-var=release=4.0", "-var=strategy=parallel")
	acctest.AssertContains(t, review.RunExpectingError(t, "review.sh", "release.tfplan"), "clicks: relaunch", "needs a manual approval")
	e.Run(t, "apply", "release.tfplan")

	acctest.AssertContains(t, e.Run(t, "apply", "-auto-approve", "-var=release=4.0", "-var=desired_state=stopped"), `-> "stop"`,
		"will be drained")
	acctest.AssertEqual(t, "active jobs while stopped", len(e.Sim.ListActiveJobs()), 0)
	e.Run(t, "apply", "-auto-approve", "-var=release=4.0")
	acctest.AssertEqual(t, "active jobs", len(e.Sim.ListActiveJobs()), 1)
}

func TestRegionMoveExample_DrainsOldJobAfterNewOneIsHealthy(t *testing.T) {
	t.Parallel()
	e := copyExample(t, regionMoveExample)
	e.Env = append(e.Env, "TF_VAR_stable_for=0s")
	e.Run(t, "apply", "-auto-approve")

	e.Run(t, "apply", "-auto-approve", `-var=regions=["us-central1","europe-west1"]`)
	e.Sim.ExpectJobs(t, "RUNNING", "RUNNING")
	e.Run(t, "apply", "-auto-approve", `-var=regions=["europe-west1"]`)

	acctest.AssertEqual(t, "region", e.Sim.ExpectJobs(t, "DRAINED", "RUNNING").Region, "europe-west1")
}

// actionExamples are the examples of the actions, by directory.
var actionExamples = map[string]struct {
	label string
	// startJob, unless nil, launches the job that the action operates on.
	startJob                    func(*testing.T, example)
	expectedOutput, expectedJob string
}{
	"actions/beam_stop_job":     {"orders", startOrders, " is drained", "orders DRAINED"},
	"actions/beam_snapshot_job": {"orders", startOrders, " is READY", "orders RUNNING"},
	"actions/beam_run_template": {"backfill", nil, " is done", "backfill-2026-01-31 DONE"},
	"actions/beam_resume_job": {"backfill", func(t *testing.T, e example) {
		id, err := e.Sim.LaunchExternalJob(simulator.ExternalLaunch{
			Project: acctest.Project, Region: acctest.Region, Name: "backfill", Template: acctest.ClassicBatch,
		})
		acctest.RequireNoError(t, err)
		e.Sim.SetState(id, "PAUSED")
	}, "resuming; job", "backfill DONE"},
}

func startOrders(t *testing.T, e example) {
	e.launchExternalJob(t, simulator.ExternalLaunch{Name: "orders"})
}

func TestActionExamples_Invoke(t *testing.T) {
	t.Parallel()
	for directory, c := range actionExamples {
		t.Run(directory, func(t *testing.T) {
			t.Parallel()
			// An older init rejects the example.
			acctest.Workspace{Program: acctest.Program{Path: acctest.GetCLIPath(), Dir: t.TempDir()}}.SkipBelowVersion(t, "1.14")
			e := copyExample(t, directory)
			e.Env = append(e.Env, "TF_VAR_date=2026-01-31")
			if c.startJob != nil {
				c.startJob(t, e)
			}

			output := e.Run(t, "apply", "-auto-approve", "-no-color", "-invoke=action."+strings.TrimPrefix(directory, "actions/")+"."+c.label)

			acctest.AssertContains(t, output, c.expectedOutput)
			e.Sim.RunPendingEvents()
			acctest.AssertEqual(t, "jobs", e.formatJobs(), []string{c.expectedJob})
		})
	}
}
