//go:build unix

package programs_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	ordersJobName = `job_name = "orders"`
	keptSnapshot  = "beam_dataflow_snapshot.kept"
)

func formatSnapshot(label string, lines ...string) string {
	return acctest.FormatBlock("resource", "beam_dataflow_snapshot", label, lines...)
}

// expectSnapshots ends the test unless the snapshots are in these states, and returns the newest.
func expectSnapshots(t *testing.T, fixture *acctest.CLIFixture, states ...string) (newest simulator.Snapshot) {
	t.Helper()
	var actual []string
	for _, newest = range fixture.Sim.Snapshots() {
		actual = append(actual, newest.State)
	}
	if !slices.Equal(actual, states) {
		t.Fatalf("the snapshots are %v, expected %v", actual, states)
	}
	return newest
}

func TestSnapshot_IsTakenAtCreationAndByTriggersOnly(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{StateDuration: 50 * time.Millisecond}), newFakeProgram(t, "orders", "submit")
	config := func(text string, lines ...string) string {
		return program.formatResource(streaming, formatMessageParameter(text)) + formatSnapshot("kept", append(lines,
			"job_name = beam_pipeline_job.orders.name", "region = beam_pipeline_job.orders.region", "snapshot_sources = true",
			`description = "nightly"`)...)
	}

	fixture.Apply(t, config("one", `ttl = "2d"`))
	first, state := expectSnapshots(t, fixture, "READY"), readAttributes(t, fixture)[keptSnapshot]
	acctest.AssertEqual(t, "request", []any{first.TTL, first.Sources, first.Description}, []any{48 * time.Hour, true, "nightly"})
	acctest.AssertEqual(t, "state", []any{state["snapshot_id"], state["state"], state["source_job_id"], state["deletion_policy"]},
		[]any{first.ID, "READY", fixture.Sim.ExpectJobsNamed(t, "orders", "RUNNING").ID, "ABANDON"})

	fixture.Apply(t, config("two", `ttl = "36h"`))
	replacement := fixture.Sim.ExpectJobsNamed(t, "orders", "UPDATED", "RUNNING")
	expectSnapshots(t, fixture, "READY")

	fixture.Apply(t, config("two", `ttl = "36h"`, `triggers = { release = "2" }`, `deletion_policy = "DELETE"`))
	second := expectSnapshots(t, fixture, "READY", "READY")
	acctest.AssertEqual(t, "second", []any{second.JobID, second.TTL}, []any{replacement.ID, 36 * time.Hour})

	fixture.Run(t, "destroy", "-auto-approve")
	expectSnapshots(t, fixture, "READY", "DELETED")
}

func TestSnapshot_RestoresAProgramAtCreationOnly(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "restored", "submit")
	launchExternalJob(t, fixture, "orders")
	const restore = "create_from_snapshot = beam_dataflow_snapshot.kept.snapshot_id"
	config := func(release int, lines ...string) string {
		return formatSnapshot("kept", ordersJobName, fmt.Sprintf("triggers = { release = %d }", release)) +
			program.formatResource(append(lines, streaming)...)
	}

	fixture.Apply(t, config(1, restore))
	first := expectSnapshots(t, fixture, "READY")
	acctest.AssertEqual(t, "restored from", fixture.Sim.ExpectJobsNamed(t, "restored", "RUNNING").FromSnapshot, first.ID)

	const move = `worker_zone = "us-central1-b"`
	fixture.Write(t, config(1, restore, move))
	acctest.AssertContains(t, fixture.RunExpectingError(t, "plan"), `Job "restored" would go back to an old snapshot`)

	fixture.Sim.ExpireSnapshot(first.ID)
	acctest.AssertContains(t, fixture.RunExpectingError(t, "plan"), `Job "restored" could not be restored`)
	fixture.Write(t, config(1, restore))
	acctest.AssertContains(t, fixture.RunExpectingError(t, "plan", "-replace=beam_pipeline_job.restored"),
		`Job "restored" could not be restored`)
	acctest.AssertContains(t, fixture.Apply(t, config(1, restore)), "0 added, 0 changed, 0 destroyed")
	acctest.AssertEqual(t, "state once expired", readAttributes(t, fixture)[keptSnapshot]["state"], "DELETED")

	fixture.Apply(t, config(1, restore, formatMessageParameter("two")))
	acctest.AssertEqual(t, "an update restored from", fixture.Sim.ExpectJobsNamed(t, "restored", "UPDATED", "RUNNING").FromSnapshot, "")

	acctest.AssertContains(t, fixture.Apply(t, config(2, restore, formatMessageParameter("two"))),
		`Job "restored" will be drained and replaced`)
	acctest.AssertEqual(t, "restored from", fixture.Sim.ExpectJobsNamed(t, "restored", "UPDATED", "DRAINED", "RUNNING").FromSnapshot,
		expectSnapshots(t, fixture, "DELETED", "READY").ID)

	fixture.Apply(t, config(2, formatMessageParameter("two")))
	program.requireRunCount(t, 3)
	fixture.Sim.ExpectJobsNamed(t, "restored", "UPDATED", "DRAINED", "RUNNING")
}

func TestSnapshot_IsCreatedOnceDespiteFaults(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	launchExternalJob(t, fixture, "orders")
	for _, fault := range []simulator.Fault{
		{Status: http.StatusTooManyRequests}, {Status: http.StatusServiceUnavailable}, {After: true, Drop: true},
	} {
		fault.Op, fault.Times = simulator.OpSnapshot, 1
		fixture.Sim.InjectFault(fault)
	}
	fixture.Sim.InjectFault(simulator.Fault{Op: simulator.OpSnapshotGet, Status: http.StatusNotFound})

	fixture.Apply(t, formatSnapshot("kept", ordersJobName))

	state := readAttributes(t, fixture)[keptSnapshot]
	acctest.AssertEqual(t, "state", []any{state["id"], state["state"]}, []any{expectSnapshots(t, fixture, "READY").ID, "READY"})
	acctest.AssertEqual(t, "requests", fixture.Sim.CountCalls(simulator.OpSnapshot), 3)
}

func TestSnapshot_WaitsForConcurrentSnapshot(t *testing.T) {
	t.Parallel()
	// The latency lets both see a job with no snapshot before either asks for one.
	fixture := acctest.NewCLIFixture(t, simulator.Config{StateDuration: 300 * time.Millisecond, Latency: 100 * time.Millisecond})
	launchExternalJob(t, fixture, "orders")

	fixture.Apply(t, formatSnapshot("kept", ordersJobName, "count = 2"))

	expectSnapshots(t, fixture, "READY", "READY")
}

func TestSnapshot_NextApplyResumesInterruptedWait(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{StateDuration: time.Hour})
	launchExternalJob(t, fixture, "orders")
	for _, reads := range []int{1, 3} { // while it is created, then while an update waits
		finish := fixture.StartApply(t, formatSnapshot("kept", ordersJobName))
		reads += fixture.Sim.CountCalls(simulator.OpSnapshotGet)
		acctest.WaitUntil(t, "the wait", func() bool { return fixture.Sim.CountCalls(simulator.OpSnapshotGet) >= reads })
		output, _ := finish(os.Interrupt)
		acctest.AssertContains(t, output, "Snapshot "+expectSnapshots(t, fixture, "PENDING").ID+" is not", "The run was interrupted.")
	}

	fixture.Sim.RunPendingEvents()
	fixture.Apply(t, formatSnapshot("kept", ordersJobName))

	state := readAttributes(t, fixture)[keptSnapshot]
	acctest.AssertEqual(t, "state", []any{state["id"], state["state"]}, []any{expectSnapshots(t, fixture, "READY").ID, "READY"})
}

func TestSnapshot_ImportAndDeletionPolicy(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	launchExternalJob(t, fixture, "orders")
	config := formatSnapshot("kept", ordersJobName, `ttl = "1d"`, `triggers = { release = "1" }`, `deletion_policy = "PREVENT"`)
	fixture.Apply(t, config)
	id := expectSnapshots(t, fixture, "READY").ID
	fixture.Run(t, "state", "rm", keptSnapshot)

	acctest.AssertContains(t, fixture.RunExpectingError(t, "import", keptSnapshot, "absent"), "Unable to import snapshot absent")
	fixture.Run(t, "import", keptSnapshot, "example-project/us-central1/"+id)
	state := readAttributes(t, fixture)[keptSnapshot]
	acctest.AssertEqual(t, "imported", []any{state["job_name"], state["ttl"], state["state"]}, []any{"orders", "86400s", "READY"})

	fixture.Apply(t, config)
	acctest.AssertContains(t, fixture.RunExpectingError(t, "destroy", "-auto-approve"), "Snapshot "+id+" is protected")
	expectSnapshots(t, fixture, "READY")
}

func TestSnapshot_NeedsARunningStreamingJobAndAValidTTL(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{})
	fixture.Sim.AddScript(simulator.Script{HoldRun: true})
	acctest.WriteFile(t, filepath.Join(fixture.Dir, "job.tf"), newFakeProgram(t, "nightly", "submit").formatResource(batch))

	acctest.AssertContains(t, fixture.ApplyExpectingError(t, formatSnapshot("long", ordersJobName, `ttl = "31d"`)),
		"must be a duration of at most 30 days")
	acctest.AssertContains(t, fixture.ApplyExpectingError(t,
		formatSnapshot("absent", ordersJobName)+formatSnapshot("batch", "job_name = beam_pipeline_job.nightly.name")),
		`Unable to snapshot job "orders"`, "Only a running streaming job can be snapshotted", "is a batch job that is running")
	expectSnapshots(t, fixture)
}

func TestSnapshot_OfReplacedJobRequiresSeparateApply(t *testing.T) {
	t.Parallel()
	fixture, program := acctest.NewCLIFixture(t, simulator.Config{}), newFakeProgram(t, "orders", "submit")
	const restore = "create_from_snapshot = beam_dataflow_snapshot.kept.snapshot_id"
	formatReleaseSnapshot := func(release int) string {
		return formatSnapshot("kept", ordersJobName, fmt.Sprintf("triggers = { release = %d }", release))
	}
	fixture.Apply(t, program.formatResource(streaming))

	const expectedError = `Job "orders" would be stopped before its snapshot is taken`
	acctest.AssertContains(t, fixture.ApplyExpectingError(t, formatReleaseSnapshot(1)+program.formatResource(streaming, restore)),
		expectedError)
	fixture.Sim.ExpectJobsNamed(t, "orders", "RUNNING")

	fixture.Apply(t, formatReleaseSnapshot(1)+program.formatResource(streaming))
	fixture.Apply(t, formatReleaseSnapshot(1)+program.formatResource(streaming, restore))
	acctest.AssertEqual(t, "restored from", fixture.Sim.ExpectJobsNamed(t, "orders", "DRAINED", "RUNNING").FromSnapshot,
		expectSnapshots(t, fixture, "READY").ID)

	acctest.AssertContains(t, fixture.ApplyExpectingError(t, formatReleaseSnapshot(2)+program.formatResource(streaming, restore)),
		expectedError)
	fixture.Run(t, "apply", "-auto-approve", "-target="+keptSnapshot)
	fixture.Run(t, "apply", "-auto-approve")
	acctest.AssertEqual(t, "restored from", fixture.Sim.ExpectJobsNamed(t, "orders", "DRAINED", "DRAINED", "RUNNING").FromSnapshot,
		expectSnapshots(t, fixture, "READY", "READY").ID)
}
