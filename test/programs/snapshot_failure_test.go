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
	fixture := newTestFixture(t, simulator.Config{StateDuration: time.Hour})
	source := fixture.launchExternalJob(t, "orders")
	config := formatSnapshot("kept", ordersJobName, `deletion_policy = "PREVENT"`)
	finish := fixture.startApply(t, config)
	waitUntil(t, "the request", func() bool { return len(fixture.sim.Snapshots()) == 1 })
	fixture.sim.SetState(source, "CANCELLED")

	output, _ := finish()

	acctest.AssertContains(t, output, `Unable to snapshot job "orders"`, "Snapshot "+fixture.expectSnapshots(t, "FAILED").ID+" ended as FAILED")
	fixture.launchExternalJob(t, "orders")
	finish = fixture.startApply(t, config)
	waitUntil(t, "the second request", func() bool { return len(fixture.sim.Snapshots()) == 2 })
	fixture.sim.RunPendingEvents()
	if output, err := finish(); err != nil {
		t.Fatal(output)
	}
	acctest.AssertEqual[any](t, "snapshot_id", fixture.readAttributes(t)[keptSnapshot]["snapshot_id"], fixture.expectSnapshots(t, "FAILED", "READY").ID)
}
