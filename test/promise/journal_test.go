package promise_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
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
			f.Sim.SetStorageAccess(setup.access)
			test(f, setup.location)
		})
	}
}

func TestJournal_ContinuesOnceAndThenPermitsReruns(t *testing.T) {
	runStorageAccess(t, func(f *fixture, location config) {
		desired := f.buildBatch(waitForDone, location)
		f.KillAfterLaunch(desired)
		time.Sleep(time.Hour)
		f.Apply(desired)
		f.ExpectJobs("*done")
		acctest.AssertContains(f, f.Warnings, "continues from an earlier apply", f.Sim.GetNewestJob().ID)

		f.Apply(nil)
		f.Apply(desired)
		f.ExpectJobs("done *done")

		f.ForceReplace = true
		f.Apply(desired)
		f.ExpectJobs("done done *done")

		f.State.Tainted = true
		f.Apply(desired)
		f.ExpectJobs("done done done *done")
	})
}

func TestJournal_SecondWorkspaceHasNameConflict(t *testing.T) {
	expectConflict := func(f *fixture, desired config) {
		f.State = nil
		f.ExpectApplyError(f.Plan(desired), "already has the name")
		f.ExpectJobs("running")
	}
	runStorageAccess(t, func(f *fixture, location config) {
		f.Apply(f.buildStreaming(location))
		expectConflict(f, f.buildStreaming(location))
		expectConflict(f, f.buildStreaming(location))
	})
	runKinds(t, "after an interrupted creation", simulator.Config{}, func(f *fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		time.AfterFunc(time.Second, cancel)
		f.ApplyPlan(ctx, f.Plan(f.buildStreaming()))
		time.Sleep(time.Minute)
		f.Apply(f.buildStreaming())
		expectConflict(f, f.buildStreaming())
	})
}

func TestJournal_IsSharedThroughStorage(t *testing.T) {
	for _, test := range []struct {
		kind      templateKind
		attribute string
	}{{classic, "temp_location"}, {flex, "temp_location"}, {flex, "staging_location"}} {
		runKind(t, test.kind, test.attribute, simulator.Config{}, func(f *fixture) {
			f.Sim.SetStorageAccess(simulator.StorageCreateOnly)
			desired := f.buildBatch(waitForDone, config{test.attribute: tempLocation + "/"})
			f.KillAfterLaunch(desired)
			time.Sleep(time.Hour)
			f.Setenv("XDG_CACHE_HOME", f.TempDir())
			f.Apply(desired)
			f.ExpectJobs("*done")
		})
	}
}

func TestJournal_UnwritableCacheDoesNotBlockLaunch(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Setenv("XDG_CACHE_HOME", acctest.WriteFile(f, f.TempDir()+"/file", ""))
		f.Sim.SetStorageAccess(simulator.StorageReadOnly)
		f.Apply(f.buildStreaming(sharedBucket))
		acctest.AssertContains(f, f.Warnings, "has no launch journal")
		f.Apply(nil)
		f.ExpectJobs("drained")
	})
}

func TestJournal_DeniedBucketGivesWarning(t *testing.T) {
	for access, expectsWarning := range map[simulator.StorageAccess]bool{simulator.StorageReadOnly: true, simulator.StorageCreateOnly: false} {
		runKinds(t, fmt.Sprint(access), simulator.Config{}, func(f *fixture) {
			f.Sim.SetStorageAccess(access)
			f.Apply(f.buildStreaming(sharedBucket))
			acctest.AssertEqual(f, "warned", strings.Contains(f.Warnings, "has its launch journal on this machine only"), expectsWarning)
			f.ExpectJobs("*running")
		})
	}
}

func TestPlan_NoChangeReadsOnlyTheJob(t *testing.T) {
	countPlanCalls := func(f *fixture, desired config) int {
		f.Apply(desired)
		callCount := len(f.Sim.Calls())
		f.RequireAction(desired, protocol.ActionNoOp)
		return len(f.Sim.Calls()) - callCount
	}
	runKinds(t, "streaming", simulator.Config{}, func(f *fixture) {
		acctest.AssertEqual(f, "calls", countPlanCalls(f, f.buildStreaming(sharedBucket, engine)), 1)
	})
	runKinds(t, "finished batch", simulator.Config{}, func(f *fixture) {
		acctest.AssertEqual(f, "calls", countPlanCalls(f, f.buildBatch(sharedBucket, waitForDone)), 0)
	})
}

func TestJournal_StorageErrorIsRetriedOrReported(t *testing.T) {
	runKinds(t, "one HTTP 401 for the list", simulator.Config{}, func(f *fixture) {
		desired := f.buildBatch(waitForDone, sharedBucket)
		f.KillAfterLaunch(desired)
		time.Sleep(time.Hour)
		f.Sim.InjectFault(simulator.Fault{Op: simulator.OpObjectList, Status: http.StatusUnauthorized, Times: 1})
		f.Apply(desired)
		f.ExpectJobs("*done")
	})
	// rejectWrites answers the writes of the journal after the first skipCount.
	rejectWrites := func(f *fixture, skipCount, status int, reason string) {
		f.Intercept = func(request *http.Request) (*http.Response, error) {
			if strings.HasPrefix(request.URL.Path, "/upload/") {
				if skipCount--; skipCount < 0 {
					body := fmt.Sprintf(`{"error": {"code": %d, "message": "Rejected.", "errors": [{"reason": %q}]}}`, status, reason)
					return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
				}
			}
			return f.Sim.Transport().RoundTrip(request)
		}
	}
	runKinds(t, "organization policy", simulator.Config{}, func(f *fixture) {
		rejectWrites(f, 0, http.StatusPreconditionFailed, "orgPolicyConstraintFailed")
		desired := f.buildBatch(waitForDone, sharedBucket)
		f.Apply(desired)
		acctest.AssertContains(f, f.Warnings, "on this machine only", "HTTP 412")
	})
	runKinds(t, "denied completion", simulator.Config{}, func(f *fixture) {
		rejectWrites(f, 1, http.StatusForbidden, "forbidden")
		f.Apply(f.buildBatch(waitForDone, sharedBucket))
		acctest.AssertContains(f, f.Warnings, "may still be open", "HTTP 403")
	})
}
