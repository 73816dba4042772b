//go:build unix

package programs_test

import (
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestSnapshot_IsRecreatedAfterFailure(t *testing.T) {
	t.Parallel()
	fixture := acctest.NewCLIFixture(t, simulator.Config{StateDuration: time.Hour})
	source := launchExternalJob(t, fixture, "orders")
	config := formatSnapshot("kept", ordersJobName, `deletion_policy = "PREVENT"`)
	finish := fixture.StartApply(t, config)
	acctest.WaitUntil(t, "the request", func() bool { return len(fixture.Sim.Snapshots()) == 1 })
	fixture.Sim.SetState(source, "CANCELLED")

	output, _ := finish()

	acctest.AssertContains(t, output, `Unable to snapshot job "orders"`,
		"Snapshot "+expectSnapshots(t, fixture, "FAILED").ID+" ended as FAILED")
	launchExternalJob(t, fixture, "orders")
	finish = fixture.StartApply(t, config)
	acctest.WaitUntil(t, "the second request", func() bool { return len(fixture.Sim.Snapshots()) == 2 })
	fixture.Sim.RunPendingEvents()
	if output, err := finish(); err != nil {
		t.Fatal(output)
	}
	acctest.AssertEqual[any](t, "snapshot_id", readAttributes(t, fixture)[keptSnapshot]["snapshot_id"],
		expectSnapshots(t, fixture, "FAILED", "READY").ID)
}
