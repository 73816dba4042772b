package promise_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// runStorageAccess runs test with each location of the journal and each permission on it.
func runStorageAccess(t *testing.T, test func(f *fixture, location config)) {
	t.Helper()
	for name, setup := range map[string]struct {
		location config
		access   simulator.StorageAccess
	}{
		"no location": {nil, simulator.StorageFullAccess},
		"full access": {sharedBucket, simulator.StorageFullAccess},
		"create only": {sharedBucket, simulator.StorageCreateOnly},
		"read only":   {sharedBucket, simulator.StorageReadOnly},
	} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.sim.SetStorageAccess(setup.access)
			test(f, setup.location)
		})
	}
}

func TestJournal_ContinuesOnceAndThenPermitsReruns(t *testing.T) {
	runStorageAccess(t, func(f *fixture, location config) {
		desired := f.buildBatch(waitForDone, location)
		f.killAfterLaunch(desired)
		time.Sleep(time.Hour)
		f.apply(desired)
		f.expectJobs("*done")
		acctest.AssertContains(f, f.warnings, "continues from an earlier apply", f.getNewestJob().ID)

		f.apply(nil)
		f.apply(desired)
		f.expectJobs("done *done")

		f.forceReplace = true
		f.apply(desired)
		f.expectJobs("done done *done")

		f.state.Tainted = true
		f.apply(desired)
		f.expectJobs("done done done *done")
	})
}

func TestJournal_SecondWorkspaceHasNameConflict(t *testing.T) {
	expectConflict := func(f *fixture, desired config) {
		f.state = nil
		f.expectApplyError(f.plan(desired), "already has the name")
		f.expectJobs("running")
	}
	runStorageAccess(t, func(f *fixture, location config) {
		f.apply(f.buildStreaming(location))
		expectConflict(f, f.buildStreaming(location))
		expectConflict(f, f.buildStreaming(location))
	})
	runKinds(t, "after an interrupted creation", simulator.Config{}, func(f *fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		time.AfterFunc(time.Second, cancel)
		f.applyPlan(ctx, f.plan(f.buildStreaming()))
		time.Sleep(time.Minute)
		f.apply(f.buildStreaming())
		expectConflict(f, f.buildStreaming())
	})
}

func TestJournal_IsSharedThroughStorage(t *testing.T) {
	for _, test := range []struct {
		kind      templateKind
		attribute string
	}{{classic, "temp_location"}, {flex, "temp_location"}, {flex, "staging_location"}} {
		runKind(t, test.kind, test.attribute, simulator.Config{}, func(f *fixture) {
			f.sim.SetStorageAccess(simulator.StorageCreateOnly)
			desired := f.buildBatch(waitForDone, config{test.attribute: tempLocation + "/"})
			f.killAfterLaunch(desired)
			time.Sleep(time.Hour)
			f.Setenv("XDG_CACHE_HOME", f.TempDir())
			f.apply(desired)
			f.expectJobs("*done")
		})
	}
}

func TestJournal_UnwritableCacheDoesNotBlockLaunch(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Setenv("XDG_CACHE_HOME", acctest.WriteFile(f, f.TempDir()+"/file", ""))
		f.sim.SetStorageAccess(simulator.StorageReadOnly)
		f.apply(f.buildStreaming(sharedBucket))
		acctest.AssertContains(f, f.warnings, "has no launch journal")
		f.apply(nil)
		f.expectJobs("drained")
	})
}

func TestJournal_DeniedBucketGivesWarning(t *testing.T) {
	for access, expectsWarning := range map[simulator.StorageAccess]bool{simulator.StorageReadOnly: true, simulator.StorageCreateOnly: false} {
		runKinds(t, fmt.Sprint(access), simulator.Config{}, func(f *fixture) {
			f.sim.SetStorageAccess(access)
			f.apply(f.buildStreaming(sharedBucket))
			acctest.AssertEqual(f, "warned", strings.Contains(f.warnings, "has its launch journal on this machine only"), expectsWarning)
			f.expectJobs("*running")
		})
	}
}

func TestPlan_NoChangeReadsOnlyTheJob(t *testing.T) {
	countPlanCalls := func(f *fixture, desired config) int {
		f.apply(desired)
		callCount := len(f.sim.Calls())
		f.requirePlan(desired, protocol.ActionNoOp)
		return len(f.sim.Calls()) - callCount
	}
	runKinds(t, "streaming", simulator.Config{}, func(f *fixture) {
		acctest.AssertEqual(f, "calls", countPlanCalls(f, f.buildStreaming(sharedBucket, engine)), 1)
	})
	runKinds(t, "finished batch", simulator.Config{}, func(f *fixture) {
		acctest.AssertEqual(f, "calls", countPlanCalls(f, f.buildBatch(sharedBucket, waitForDone)), 0)
	})
}
