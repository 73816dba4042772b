//go:build unix

package rollout_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// applyUntil signals the apply after the first request at which condition holds. After SIGKILL, state is that of the refresh.
func (f *fixture) applyUntil(release config, signal syscall.Signal, condition func() bool) {
	f.Helper()
	signals := map[syscall.Signal]protocol.Signal{syscall.SIGINT: protocol.Interrupt, syscall.SIGKILL: protocol.Kill}
	plan := f.RequirePlan(release)
	f.State = plan.Prior
	if !f.ApplyUntil(plan, signals[signal], condition) {
		f.Fatalf("the apply ended before the signal: %s", f.Errors)
	}
}

func hasReadMessages(sim *acctest.Service, jobIndex int) bool {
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
		"snapshot": {oldJob: simulator.Script{HoldSnapshot: true}, isReached: func(f *fixture) bool { return len(f.Sim.Snapshots()) > 0 }},
		"cancelling": {
			oldJob: simulator.Script{HoldCancel: true}, isReached: func(f *fixture) bool { return f.Sim.Jobs()[0].StopRequested != "" },
		},
		"cancelled":    {isReached: func(f *fixture) bool { return !f.Sim.Jobs()[0].Active() }},
		"starting":     {newJob: simulator.Script{HoldStart: true}, isReached: func(f *fixture) bool { return len(f.Sim.Jobs()) > 1 }},
		"health check": {isReached: func(f *fixture) bool { return hasReadMessages(f.Sim, 1) }},
		"rollback stop": {newJob: throws, isReached: func(f *fixture) bool {
			return len(f.Sim.Jobs()) > 1 && f.Sim.Jobs()[1].StopRequested != ""
		}},
		"rollback launch": {newJob: throws, isReached: func(f *fixture) bool { return len(f.Sim.Jobs()) > 2 }},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			for _, nextVersion := range []int{1, 2} {
				runSubtest(t, fmt.Sprintf("%s/%s/then version %d", stepName, signal, nextVersion), programJob, func(f *fixture) {
					f.setStrategy("snapshot")
					f.Apply(f.buildRelease(1))
					f.Sim.ScriptJob(f.Sim.Jobs()[0].ID, step.oldJob)
					f.scriptVersion(2, step.newJob)
					f.applyUntil(f.buildRelease(2), signal, func() bool { return step.isReached(f) })
					f.Sim.ClearFaults()
					f.Sim.ReleaseJob("")

					f.Apply(f.buildRelease(nextVersion))

					f.expectStateMatchesJob()
					for i, job := range f.Sim.Jobs() {
						isCurrent := job.ID == f.State.GetString("job_id")
						acctest.AssertEqual(f, fmt.Sprintf("job %d of %q is active", i, f.FormatJobs()), job.Active(), isCurrent)
						if i > 0 && job.FromSnapshot == "" && job.Replaces == "" {
							f.Errorf("job %d of %q started without pipeline state", i, f.FormatJobs())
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
			f.Apply(f.buildRelease(1))
			renamed := f.buildRelease(2, config{"name": "purchases"})
			f.applyUntil(renamed, syscall.SIGKILL, func() bool { return hasReadMessages(f.Sim, 1) })

			f.Apply(renamed)

			f.ExpectJobs(expectedJobs)
			f.expectStateMatchesJob()
		})
	}
}

func TestSnapshotStrategy_DoesNotRestoreSnapshotOfAbandonedRollout(t *testing.T) {
	t.Parallel()
	runFixture(t, programJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("snapshot")
		f.attributes["on_delete"] = "cancel"
		f.Apply(f.buildRelease(1))
		f.applyUntil(f.buildRelease(2), syscall.SIGKILL, func() bool { return len(f.Sim.Snapshots()) > 0 })
		f.Apply(f.buildRelease(1, stopped))

		f.expectAction(f.buildRelease(1), "relaunch")
		f.Apply(f.buildRelease(1))

		acctest.AssertEqual(f, "restored snapshot", f.Sim.Jobs()[1].FromSnapshot, "")
	})
}

// The CLI is killed while it checks two unhealthy jobs. The next apply must find both, and undo their rollouts.
func TestCLI_NextApplyRollsBackAfterKill(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	formatConfig := func(version int, stableFor string) (text string) {
		for _, strategy := range []string{"update", "parallel"} {
			text += acctest.FormatTemplateJob(flexJob, strategy, acctest.FlexStreaming, fmt.Sprintf(`labels = { version = "%d" }`, version),
				fmt.Sprintf("health_check = { stable_for = %q }", stableFor), fmt.Sprintf("rollout = { strategy = %q }", strategy))
		}
		return text
	}
	f.Apply(t, formatConfig(1, "0s"))
	f.ApplyUntil(t, formatConfig(2, "10m"), acctest.NewGroupSignal(syscall.SIGKILL), func() bool {
		return hasReadMessages(f.Sim, 2) && hasReadMessages(f.Sim, 3)
	})
	for _, job := range f.Sim.Jobs()[2:] {
		f.Sim.ScriptJob(job.ID, simulator.Script{WorkerError: workerError})
	}

	output := f.RunExpectingError(t, "apply", "-auto-approve", "-no-color")

	acctest.AssertContains(t, output, workerError, "runs the previous launch, with the pipeline's state", "was never stopped")
	f.Sim.ExpectJobsNamed(t, "update", "UPDATED", "UPDATED", "RUNNING")
	f.Sim.ExpectJobsNamed(t, "parallel", "RUNNING")
	for _, job := range f.Sim.ListActiveJobs() {
		acctest.AssertEqual(t, job.Name+" is version 1 or is stopping", job.Labels["version"] == "1" || job.StopRequested != "", true)
	}
	f.Write(t, formatConfig(1, "0s"))
	f.ExpectEmptyPlan(t)
}
