package lifecycle_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const recordingDirectory = "testdata/state-v0-with-jobs"

// restoreRecording writes the recorded configuration and state to cli, and returns a simulator with the matching jobs.
func restoreRecording(t *testing.T, cli acctest.Workspace) *acctest.Service {
	t.Helper()
	// The recorded snapshot request omits ttl or location.
	service := acctest.NewService(t, simulator.Config{AcceptSnapshotDefaults: true})
	state := service.ReplayRecording(t, recordingDirectory)
	acctest.WriteFile(t, filepath.Join(cli.Dir, acctest.StateFileName), state)
	cli.Write(t, service.Provider()+acctest.ReadFile(t, recordingDirectory, "main.tf"))
	// The program fails, so that running it fails the apply.
	if err := os.WriteFile(filepath.Join(cli.Dir, "pipeline"), []byte("#!/bin/sh\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return service
}

// summarizePlan saves a plan, and returns each resource's actions followed by its changed attributes, with "?" after
// an unknown one. It ignores attributes that the state file lacks, which were added to the schema later.
func summarizePlan(t *testing.T, cli acctest.Workspace, flags ...string) map[string]string {
	t.Helper()
	cli.Run(t, append([]string{"plan", "-out=" + planFileName}, flags...)...)
	stored, summaries := cli.ReadState(t), map[string]string{}
	for _, resource := range acctest.Decode[tfjson.Plan](t, cli.Run(t, "show", "-json", planFileName)).ResourceChanges {
		before, _ := resource.Change.Before.(map[string]any)
		after, _ := resource.Change.After.(map[string]any)
		unknown, _ := resource.Change.AfterUnknown.(map[string]any)
		var actions, changes []string
		for _, action := range resource.Change.Actions {
			actions = append(actions, string(action))
		}
		for name := range stored[resource.Address].Attributes {
			if unknown[name] == true {
				changes = append(changes, name+"?")
			} else if !reflect.DeepEqual(before[name], after[name]) {
				changes = append(changes, name)
			}
		}
		slices.Sort(changes)
		summaries[resource.Address] = strings.Join(append(actions, changes...), " ")
	}
	return summaries
}

func TestState_Version0PlansAsRecorded(t *testing.T) {
	t.Parallel()
	expected := acctest.Decode[map[string]map[string]string](t, acctest.ReadFile(t, recordingDirectory, "plans.json"))
	cli := acctest.NewWorkspace(t)
	service := restoreRecording(t, cli)
	writeCount := service.CountWrites()

	acctest.AssertEqual(t, "plan without refresh", summarizePlan(t, cli, "-refresh=false"), expected["without refresh"])
	acctest.AssertEqual(t, "plan with two jobs starting", summarizePlan(t, cli), expected["two jobs starting"])
	service.ReleaseJob("")
	service.RunPendingEvents()
	acctest.AssertEqual(t, "plan with all jobs started", summarizePlan(t, cli), expected["all jobs started"])

	cli.Run(t, "apply", planFileName)
	cli.ExpectEmptyPlan(t)
	service.ExpectWrites(t, writeCount)
	acctest.AssertEqual(t, "snapshots", len(service.Snapshots()), 1)
}

func TestState_Version0ResumesInterruptedLaunches(t *testing.T) {
	t.Parallel()
	cli := acctest.NewWorkspace(t)
	service := restoreRecording(t, cli)
	writeCount := service.CountWrites()

	cli.Run(t, "plan", "-out="+planFileName)
	service.ReleaseJob("")
	cli.Run(t, "apply", planFileName)

	cli.ExpectEmptyPlan(t)
	service.ExpectWrites(t, writeCount)
	state := cli.ReadState(t)
	acctest.AssertEqual[any](t, "job_id after the update", state["beam_flex_template_job.interrupted_update"].Attributes["job_id"],
		service.ExpectJobsNamed(t, "interrupted-update", "UPDATED", "RUNNING").ID)
	acctest.AssertEqual[any](t, "job_id after the create", state["beam_dataflow_job.interrupted_create"].Attributes["job_id"],
		service.ExpectJobsNamed(t, "interrupted-create", "RUNNING").ID)
}
