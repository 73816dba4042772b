//go:build unix

package rollout_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// applyUntil signals the apply after the first request at which condition holds. After SIGKILL, no request
// reaches the simulator and state is not written.
func (f *fixture) applyUntil(release config, signal syscall.Signal, condition func() bool) {
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	plan := f.plan(release)
	var signalled atomic.Bool
	f.interceptRequest = func(request *http.Request) (*http.Response, error) {
		if signalled.Load() && signal == syscall.SIGKILL {
			return rejectRequest(), nil
		}
		response, err := f.transport.RoundTrip(request)
		if condition() {
			signalled.Store(true)
			cancel()
		}
		return response, err
	}
	f.applyPlan(ctx, plan)
	if f.interceptRequest = nil; !signalled.Load() {
		f.Fatalf("the apply ended before the signal: %s", f.errors)
	}
	if signal == syscall.SIGKILL {
		f.state = plan.Prior
	}
}

func hasReadMessages(sim *simulator.Simulator, jobIndex int) bool {
	jobs := sim.Jobs()
	return len(jobs) > jobIndex && slices.ContainsFunc(sim.Calls(), func(call simulator.Call) bool {
		return call.Op == simulator.OpMessages && call.JobID == jobs[jobIndex].ID
	})
}

func TestSnapshotStrategy_NextApplyKeepsPipelineStateAfterSignal(t *testing.T) {
	t.Parallel()
	throws := simulator.Script{WorkerError: workerError}
	for stepName, step := range map[string]struct {
		oldJob, newJob simulator.Script
		isReached      func(f *fixture) bool
	}{
		"snapshot":     {oldJob: simulator.Script{HoldSnapshot: true}, isReached: func(f *fixture) bool { return len(f.Snapshots()) > 0 }},
		"cancelling":   {oldJob: simulator.Script{HoldCancel: true}, isReached: func(f *fixture) bool { return f.Jobs()[0].StopRequested != "" }},
		"cancelled":    {isReached: func(f *fixture) bool { return !f.Jobs()[0].Active() }},
		"starting":     {newJob: simulator.Script{HoldStart: true}, isReached: func(f *fixture) bool { return len(f.Jobs()) > 1 }},
		"health check": {isReached: func(f *fixture) bool { return hasReadMessages(f.Simulator, 1) }},
		"rollback stop": {newJob: throws, isReached: func(f *fixture) bool {
			return len(f.Jobs()) > 1 && f.Jobs()[1].StopRequested != ""
		}},
		"rollback launch": {newJob: throws, isReached: func(f *fixture) bool { return len(f.Jobs()) > 2 }},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			for _, nextVersion := range []int{1, 2} {
				runSubtest(t, fmt.Sprintf("%s/%s/then version %d", stepName, signal, nextVersion), programJob, func(f *fixture) {
					f.setStrategy("snapshot")
					f.apply(f.buildRelease(1))
					f.ScriptJob(f.Jobs()[0].ID, step.oldJob)
					f.scriptVersion(2, step.newJob)
					f.applyUntil(f.buildRelease(2), signal, func() bool { return step.isReached(f) })
					f.ClearFaults()
					f.ReleaseJob("")

					f.apply(f.buildRelease(nextVersion))

					f.expectStateMatchesJob()
					for i, job := range f.Jobs() {
						isCurrent := job.ID == f.state.GetString("job_id")
						acctest.AssertEqual(f, fmt.Sprintf("job %d of %q is active", i, f.formatJobs()), job.Active(), isCurrent)
						if i > 0 && job.FromSnapshot == "" && job.Replaces == "" {
							f.Errorf("job %d of %q started without pipeline state", i, f.formatJobs())
						}
						if isCurrent {
							acctest.AssertEqual(f, "healthy version", []any{job.Healthy, job.Labels["version"]}, []any{true, fmt.Sprint(nextVersion)})
						}
					}
				})
			}
		}
	}
}

func TestKill_NextApplyFindsRenamedJob(t *testing.T) {
	t.Parallel()
	for strategy, expectedJobs := range map[string]string{"parallel": "1:drained *2:running", "snapshot": "1:cancelled *2:running"} {
		runSubtest(t, strategy, programJob, func(f *fixture) {
			f.setStrategy(strategy)
			f.apply(f.buildRelease(1))
			renamed := f.buildRelease(2, config{"name": "purchases"})
			f.applyUntil(renamed, syscall.SIGKILL, func() bool { return hasReadMessages(f.Simulator, 1) })

			f.apply(renamed)

			f.expectJobs(expectedJobs)
			f.expectStateMatchesJob()
		})
	}
}

func TestSnapshotStrategy_DoesNotRestoreSnapshotOfAbandonedRollout(t *testing.T) {
	t.Parallel()
	runFixture(t, programJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("snapshot")
		f.attributes["on_delete"] = "cancel"
		f.apply(f.buildRelease(1))
		f.applyUntil(f.buildRelease(2), syscall.SIGKILL, func() bool { return len(f.Snapshots()) > 0 })
		f.apply(f.buildRelease(1, stopped))

		f.expectAction(f.buildRelease(1), "relaunch")
		f.apply(f.buildRelease(1))

		acctest.AssertEqual(f, "restored snapshot", f.Jobs()[1].FromSnapshot, "")
	})
}

// The CLI is killed while it checks two unhealthy jobs. The next apply must find both, and undo their rollouts.
func TestCLI_NextApplyRollsBackAfterKill(t *testing.T) {
	t.Parallel()
	sim, workspace := acctest.NewService(t, simulator.Config{}), acctest.NewWorkspace(t)
	formatConfig := func(version int, stableFor string) string {
		text := sim.Provider()
		for _, strategy := range []string{"update", "parallel"} {
			text += acctest.FormatTemplateJob(flexJob, strategy, acctest.FlexStreaming, fmt.Sprintf(`labels = { version = "%d" }`, version),
				fmt.Sprintf("health_check = { stable_for = %q }", stableFor), fmt.Sprintf("rollout = { strategy = %q }", strategy))
		}
		return text
	}
	workspace.Apply(t, formatConfig(1, "0s"))
	workspace.Write(t, formatConfig(2, "10m"))
	workspace.RunJSON(t, &acctest.Watcher{
		Signal: &acctest.Signal{ProcessAttributes: &syscall.SysProcAttr{Setpgid: true}, Send: func(cli *os.Process) error { return syscall.Kill(-cli.Pid, syscall.SIGKILL) }},
		ListPending: func() []string {
			if hasReadMessages(sim.Simulator, 2) && hasReadMessages(sim.Simulator, 3) {
				return nil
			}
			return []string{"both health checks"}
		},
	}, "apply", "-auto-approve")
	for _, job := range sim.Jobs()[2:] {
		sim.ScriptJob(job.ID, simulator.Script{WorkerError: workerError})
	}

	output := workspace.RunExpectingError(t, "apply", "-auto-approve", "-no-color")

	acctest.AssertContains(t, output, workerError, "runs the previous launch, with the pipeline's state", "was never stopped")
	sim.ExpectJobsNamed(t, "update", "UPDATED", "UPDATED", "RUNNING")
	sim.ExpectJobsNamed(t, "parallel", "RUNNING")
	for _, job := range sim.ListActiveJobs() {
		acctest.AssertEqual(t, job.Name+" is version 1 or is stopping", job.Labels["version"] == "1" || job.StopRequested != "", true)
	}
	workspace.Write(t, formatConfig(1, "0s"))
	workspace.ExpectEmptyPlan(t)
}
