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
	f := setUpCLITest(t)
	jobs := []cliJob{
		newProgramJob("batch", replaceLabelsArgument, true), newProgramJob("streaming", replaceLabelsArgument, false),
		newProgramJob("lost-response", replaceLabelsArgument, true),
	}
	f.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, JobName: "lost-response", After: true, Status: http.StatusServiceUnavailable})
	f.Write(t, formatBlocks(jobs))

	result := f.RunJSON(t, nil, "apply", "-auto-approve")

	for _, job := range jobs {
		acctest.AssertContains(t, formatErrors(result, job), "lacks the label terraform-beam-launch")
		acctest.AssertEqual(t, "the jobs named "+job.name, len(f.Sim.ListJobsNamed(job.name)), 1)
	}
}

func TestProgram_ChangesFollowTemplateRules(t *testing.T) {
	f := setUpCLITest(t)
	finished, drifted, cancelled := newProgramJob("finished", submitArgument, true), newProgramJob("drifted", submitArgument, false),
		newProgramJob("cancelled", submitArgument, false)
	protected, rerun := newProgramJob("protected", submitArgument, false), newProgramJob("rerun", submitArgument, true)
	const preventLine, relaunchLine, messageLine = `deletion_policy = "PREVENT"`, `on_incompatible_update = "drain_and_relaunch"`,
		`parameters = { message = "a" }`
	f.Apply(t, finished.formatBlock(untilDone)+drifted.formatBlock(messageLine)+cancelled.formatBlock()+
		protected.formatBlock(preventLine, relaunchLine)+rerun.formatBlock(untilDone, preventLine))
	if _, err := f.Sim.UpdateJobExternally(f.Sim.ListJobsNamed(drifted.name)[0].ID, func(launch *simulator.ExternalLaunch) {
		delete(launch.Parameters, "message")
	}); err != nil {
		t.Fatal(err)
	}
	f.Sim.AddScript(simulator.Script{JobName: protected.name, Incompatible: true})
	f.Write(t, finished.formatBlock(untilDone, "max_workers = 7")+drifted.formatBlock(messageLine)+cancelled.formatBlock(secondTriggers)+
		protected.formatBlock(preventLine, relaunchLine, secondTriggers)+rerun.formatBlock(untilDone, preventLine))
	f.Run(t, "plan", "-out=saved.tfplan", "-replace="+rerun.address())
	f.Sim.SetState(f.Sim.ListJobsNamed(cancelled.name)[0].ID, "CANCELLED")

	result := f.RunJSON(t, nil, "apply", "saved.tfplan")

	expectJobs(t, f, []cliJob{finished}, "*done")
	expectJobs(t, f, []cliJob{drifted}, "updated updated *running")
	expectJobs(t, f, []cliJob{cancelled}, "*cancelled")
	expectJobs(t, f, []cliJob{protected}, "*running failed")
	expectJobs(t, f, []cliJob{rerun}, "done *done")
	acctest.AssertContains(t, formatErrors(result, cancelled), "Make a new plan")
}

func TestProgram_RestoresSnapshotOnce(t *testing.T) {
	f := setUpCLITest(t)
	source, restored, late := newProgramJob("source", submitArgument, false), newProgramJob("restored", submitArgument, false),
		newProgramJob("late", submitArgument, false)
	blocks := source.formatBlock() + acctest.FormatBlock("resource", "beam_dataflow_snapshot", "kept", "job_name = "+source.address()+".name",
		"snapshot_sources = true")
	f.Apply(t, blocks)
	snapshotID := f.Sim.Snapshots()[0].ID
	restoreLine := fmt.Sprintf("create_from_snapshot = %q", snapshotID)
	blocks += restored.formatBlock(restoreLine)
	f.Write(t, blocks)
	acctest.AssertContains(t, f.RunJSON(t, nil, "apply", "-auto-approve").Output, "The new job starts from snapshot "+snapshotID)

	acctest.AssertContains(t, f.RunJSON(t, nil, "plan", "-replace="+restored.address()).FormatErrors(), "would go back to an old snapshot")
	f.Run(t, "taint", restored.address())
	acctest.AssertContains(t, f.RunJSON(t, nil, "apply", "-auto-approve").FormatErrors(), "would go back to snapshot "+snapshotID)
	f.Run(t, "untaint", restored.address())
	expectJobs(t, f, []cliJob{restored}, "*running")

	f.Sim.SetState(f.Sim.ListJobsNamed(restored.name)[0].ID, "CANCELLED")
	f.Sim.ExpirePubsubSnapshot(snapshotID)
	f.Write(t, blocks+late.formatBlock(restoreLine))
	result := f.RunJSON(t, nil, "plan")
	acctest.AssertContains(t, result.Output, "The new job starts without pipeline state")
	acctest.AssertContains(t, formatErrors(result, late), "Pub/Sub snapshot expired")
}
