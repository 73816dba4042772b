package promise_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

var shortCreateTimeout = config{"timeouts": object{"create": "2m"}}

func TestWait_RetriesAccessErrors(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusFound} {
		runKinds(t, fmt.Sprint(status), simulator.Config{}, func(f *fixture) {
			for _, desired := range []config{f.buildStreaming(version1), f.buildStreaming(version2), nil} {
				plan := f.Plan(desired)
				f.Sim.InjectFault(simulator.Fault{Op: simulator.OpGet, Skip: 3, Times: 2, Status: status})
				f.ApplyPlan(f.Context(), plan)
				acctest.AssertEqual(f, "errors", f.Errors, "")
			}
			f.ExpectJobs("updated drained")
		})
	}
}

// failCreation leaves a tainted resource whose job is still starting.
func (f *fixture) failCreation(desired config) {
	f.Helper()
	f.Sim.ScriptNextJob(simulator.Script{HoldStart: true})
	f.ExpectApplyError(f.Plan(desired), "Unable to launch job")
	f.ExpectJobs("*starting")
	f.Sim.ClearFaults()
}

func TestFailedCreation_NextApplyKeepsJob(t *testing.T) {
	for name, extra := range map[string]config{
		"default": nil, "PREVENT": prevent, "ABANDON": abandon, "unnamed": {"name": nil}, "bucket": sharedBucket,
	} {
		for _, hidesLabels := range []bool{false, true} {
			name, switches := fmt.Sprint(name, "/hidden labels ", hidesLabels), simulator.Config{QueuedHidesUserLabels: hidesLabels}
			runKinds(t, name+"/timeout", switches, func(f *fixture) {
				f.failCreation(f.buildStreaming(extra, shortCreateTimeout))
				f.ExpectApplyError(f.Plan(f.buildStreaming(extra, shortCreateTimeout)), "timeouts.create")
				f.Sim.ReleaseJobsAfter(f, 5*time.Minute)
				f.Apply(f.buildStreaming(extra))
				f.ExpectJobs("*running")
			})
			runKinds(t, name+"/expired token", switches, func(f *fixture) {
				f.Sim.InjectFault(simulator.Fault{Op: simulator.OpGet, Skip: 1, Status: http.StatusUnauthorized})
				f.failCreation(f.buildBatch(extra, waitForDone))
				f.Sim.ReleaseJob("")
				time.Sleep(time.Hour)
				f.Apply(f.buildBatch(extra, waitForDone))
				f.ExpectJobs("*done")
			})
		}
	}
}

func TestFailedCreation_IsStoppedByDestroyOrAnotherLaunch(t *testing.T) {
	for name, test := range map[string]struct {
		untaint  bool
		desired  config
		expected string
	}{
		"destroy":          {false, nil, "drained"},
		"another launch":   {false, version2, "drained *running"},
		"untaint, destroy": {true, nil, "drained"},
	} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.failCreation(f.buildStreaming(shortCreateTimeout))
			f.Sim.ReleaseJob("")
			time.Sleep(time.Minute)
			if test.untaint {
				f.State.Tainted = false
				f.Apply(f.buildStreaming(shortCreateTimeout))
			}
			if test.desired == nil {
				f.Apply(nil)
			} else {
				f.Apply(f.buildStreaming(test.desired))
			}
			f.ExpectJobs(test.expected)
		})
	}
	runKind(t, flex, "second timeout, destroy", simulator.Config{QueuedHidesUserLabels: true}, func(f *fixture) {
		f.failCreation(f.buildStreaming(shortCreateTimeout))
		f.ExpectApplyError(f.Plan(f.buildStreaming(shortCreateTimeout)), "timeouts.create")
		f.Sim.ReleaseJobsAfter(f, time.Minute)
		f.Apply(nil)
		f.ExpectJobs("drained")
	})
	runKinds(t, "untaint, killed update, destroy", simulator.Config{}, func(f *fixture) {
		f.failCreation(f.buildStreaming(shortCreateTimeout))
		f.State.Tainted = false
		f.Sim.ReleaseJobsAfter(f, time.Second)
		f.KillAfterLaunch(f.buildStreaming(version2))
		time.Sleep(time.Minute)
		f.Apply(nil)
		f.ExpectJobs("updated drained")
	})
}

func TestWait_UnknownStateIsNotRunning(t *testing.T) {
	holdInUnknownState := func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{HoldInState: "WARMING_UP"})
		f.Sim.ReleaseJobsAfter(f, 5*time.Minute)
	}
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		holdInUnknownState(f)
		f.Apply(f.buildStreaming(version1))
		f.ExpectJobs("*running")
		holdInUnknownState(f)
		f.Apply(f.buildStreaming(version2))
		f.ExpectJobs("updated *running")
	})
}

func (f *fixture) resumeJob(job simulator.Job) {
	f.Helper()
	service, err := dataflow.NewService(f.Context(), option.WithEndpoint("http://127.0.0.1/"),
		option.WithHTTPClient(&http.Client{Transport: f.Sim.Transport()}))
	if err != nil {
		f.Fatal(err)
	}
	call := service.Projects.Locations.Jobs.Update(job.Project, job.Region, job.ID, &dataflow.Job{RequestedState: "JOB_STATE_RUNNING"})
	call.Header().Set("Authorization", "Bearer simulated")
	if _, err := call.Do(); err != nil {
		f.Fatal(err)
	}
}

func TestWait_EndsWhenJobPauses(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		desired, start := f.buildBatch(waitForDone, config{"additional_experiments": []any{"pause_on_failure"}}), time.Now()
		f.Sim.ScriptNextJob(simulator.Script{WorkerError: "table not found"})
		for range 2 {
			f.ExpectApplyError(f.Plan(desired), "is paused", "table not found", "gcloud dataflow jobs resume")
			f.ExpectJobs("*paused")
		}
		acctest.AssertEqual(f, "ended within an hour", time.Since(start) < time.Hour, true)
		f.resumeJob(f.Sim.GetNewestJob())
		time.Sleep(5 * time.Second) // the job reads as paused until it has resumed
		f.Apply(desired)
		f.ExpectJobs("*done")
	})
}

func TestWait_MissingBatchJobIsNotDone(t *testing.T) {
	runKinds(t, "", simulator.Config{}, func(f *fixture) {
		f.Sim.ScriptNextJob(simulator.Script{HoldRun: true})
		f.Apply(f.buildBatch())
		f.Sim.SetJobHidden(f.Sim.GetNewestJob().ID, true)
		for range 2 {
			f.State = f.RequireAction(f.buildBatch(), protocol.ActionNoOp, "may not be running").Prior
		}
		f.ExpectApplyError(f.Plan(f.buildBatch(waitForDone)), "no longer found")

		f.Sim.SetJobHidden(f.Sim.GetNewestJob().ID, false)
		acctest.AssertEqual(f, "state", f.Plan(f.buildBatch()).Prior.GetString("state"), "JOB_STATE_RUNNING")
		f.Sim.ReleaseJobsAfter(f, time.Minute)
		f.Apply(f.buildBatch(waitForDone))
		f.ExpectJobs("*done")
	})
}

func TestStop_RespectsUpdateQuota(t *testing.T) {
	for _, mode := range []string{"drain", "cancel"} {
		for _, drainsWhileStarting := range []bool{false, true} {
			runKinds(t, fmt.Sprint(mode, "/drain while starting ", drainsWhileStarting), simulator.Config{DrainWhileStarting: drainsWhileStarting},
				func(f *fixture) {
					f.Sim.ScriptNextJob(simulator.Script{SlowStart: 3 * time.Minute})
					f.Apply(f.buildStreaming(noWait, config{"on_delete": mode}))
					f.Apply(nil)
					acctest.AssertEqual(f, "active jobs", len(f.Sim.ListActiveJobs()), 0)
					if !f.kind.isFlex {
						acctest.AssertEqual(f, "stop requests for a pending job", f.Sim.CountCalls(simulator.OpStop), 1)
					}
					var previous time.Time
					for _, call := range f.Sim.Calls() {
						if call.Op != simulator.OpStop {
							continue
						}
						if interval := call.Time.Sub(previous); interval < 5*time.Second {
							f.Fatalf("two stop requests are %s apart, expected at least 5s", interval)
						}
						previous = call.Time
					}
				})
		}
	}
}

func TestStop_StuckCancelNamesForceCancel(t *testing.T) {
	for _, mode := range []string{"cancel", "drain_then_cancel"} {
		runKinds(t, mode, simulator.Config{}, func(f *fixture) {
			f.Sim.ScriptNextJob(simulator.Script{HoldDrain: true, HoldCancel: true})
			f.Apply(f.buildStreaming(config{"on_delete": mode}))
			f.ExpectApplyError(f.Plan(nil), "still cancelling", "gcloud dataflow jobs cancel "+f.Sim.GetNewestJob().ID, "--force")
			f.ExpectJobs("*cancelling")
		})
	}
}
