//go:build unix

package promise_test

import (
	"fmt"
	"net/http"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestProgram_WithOwnLabelsIsLaunchedOnce(t *testing.T) {
	f := newCLIFixture(t)
	jobs := []cliJob{
		newProgramJob("batch", replaceLabelsArgument, true), newProgramJob("streaming", replaceLabelsArgument, false), newProgramJob("lost-response", replaceLabelsArgument, true),
	}
	f.sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, JobName: "lost-response", After: true, Status: http.StatusServiceUnavailable})
	f.write(formatBlocks(jobs))

	result := f.run("apply", "-auto-approve")

	for _, job := range jobs {
		acctest.AssertContains(t, formatErrors(result, job), "lacks the label terraform-beam-launch")
		acctest.AssertEqual(t, "the jobs named "+job.name, len(f.listJobs(job.name)), 1)
	}
}

func TestProgram_ChangesFollowTemplateRules(t *testing.T) {
	f := newCLIFixture(t)
	finished, drifted, cancelled := newProgramJob("finished", submitArgument, true), newProgramJob("drifted", submitArgument, false), newProgramJob("cancelled", submitArgument, false)
	protected, rerun := newProgramJob("protected", submitArgument, false), newProgramJob("rerun", submitArgument, true)
	const preventLine, relaunchLine, messageLine = `deletion_policy = "PREVENT"`, `on_incompatible_update = "drain_and_relaunch"`, `parameters = { message = "a" }`
	f.apply(finished.formatBlock(untilDone) + drifted.formatBlock(messageLine) + cancelled.formatBlock() + protected.formatBlock(preventLine, relaunchLine) + rerun.formatBlock(untilDone, preventLine))
	if _, err := f.sim.UpdateJobExternally(f.listJobs(drifted.name)[0].ID, func(launch *simulator.ExternalLaunch) { delete(launch.Parameters, "message") }); err != nil {
		t.Fatal(err)
	}
	f.sim.AddScript(simulator.Script{JobName: protected.name, Incompatible: true})
	f.write(finished.formatBlock(untilDone, "max_workers = 7") + drifted.formatBlock(messageLine) + cancelled.formatBlock(secondTriggers) +
		protected.formatBlock(preventLine, relaunchLine, secondTriggers) + rerun.formatBlock(untilDone, preventLine))
	f.cli.Run(t, "plan", "-out=saved.tfplan", "-replace="+rerun.address())
	f.sim.SetState(f.listJobs(cancelled.name)[0].ID, "CANCELLED")

	result := f.run("apply", "saved.tfplan")

	f.expectJobs([]cliJob{finished}, "*done")
	f.expectJobs([]cliJob{drifted}, "updated updated *running")
	f.expectJobs([]cliJob{cancelled}, "*cancelled")
	f.expectJobs([]cliJob{protected}, "*running failed")
	f.expectJobs([]cliJob{rerun}, "done *done")
	acctest.AssertContains(t, formatErrors(result, cancelled), "Make a new plan")
}

func TestProgram_RestoresSnapshotOnce(t *testing.T) {
	f := newCLIFixture(t)
	source, restored, late := newProgramJob("source", submitArgument, false), newProgramJob("restored", submitArgument, false), newProgramJob("late", submitArgument, false)
	blocks := source.formatBlock() + acctest.FormatBlock("resource", "beam_dataflow_snapshot", "kept", "job_name = "+source.address()+".name", "snapshot_sources = true")
	f.apply(blocks)
	snapshotID := f.sim.Snapshots()[0].ID
	restoreLine := fmt.Sprintf("create_from_snapshot = %q", snapshotID)
	blocks += restored.formatBlock(restoreLine)
	f.write(blocks)
	acctest.AssertContains(t, f.run("apply", "-auto-approve").Output, "The new job starts from snapshot "+snapshotID)

	acctest.AssertContains(t, f.run("plan", "-replace="+restored.address()).FormatErrors(), "would go back to an old snapshot")
	f.cli.Run(t, "taint", restored.address())
	acctest.AssertContains(t, f.run("apply", "-auto-approve").FormatErrors(), "would go back to snapshot "+snapshotID)
	f.cli.Run(t, "untaint", restored.address())
	f.expectJobs([]cliJob{restored}, "*running")

	f.sim.SetState(f.listJobs(restored.name)[0].ID, "CANCELLED")
	f.sim.ExpirePubsubSnapshot(snapshotID)
	f.write(blocks + late.formatBlock(restoreLine))
	result := f.run("plan")
	acctest.AssertContains(t, result.Output, "The new job starts without pipeline state")
	acctest.AssertContains(t, formatErrors(result, late), "Pub/Sub snapshot expired")
}
