//go:build unix

package rollout_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// invertedAssumptions selects the other setting of each simulator switch that a rollout can observe.
var invertedAssumptions = simulator.Config{
	QueuedHidesUserLabels: true, QueuedReportsBatch: true, DescribeFailedStart: true, ListIgnoresName: true, LabelOnlyGoogleTemplates: true,
	FlexUpdateFailsLate: true, LinkQueuedReplacement: true, UpdateResetsInFlight: true, UpdateOverridesMaxWorkers: true,
	ScalingOmittedUntilUpdate: true,
	OmitReadinessAfterUpdate:  true, ReadinessIsDetailed: true, WorkerErrorsAreWarnings: true, DrainWhileStarting: true,
	ShowDeletedSnapshots:   true,
	RejectShortSnapshotTTL: true,
}

// releaseOutcome is the result of an apply of version 2 over version 1.
type releaseOutcome struct {
	jobs string
	// errors are substrings of the error, in which $N is the ID of the job with index N. Nil means success.
	errors []string
	// nextAction is planned_action in the next plan of version 2.
	nextAction string
}

var releaseCases = map[string]struct {
	injectFailure func(f *fixture, strategy string)
	byStrategy    map[string]releaseOutcome
}{
	"healthy": {func(*fixture, string) {}, map[string]releaseOutcome{
		"update":   {"1:updated *2:running", nil, noChanges},
		"parallel": {"1:drained *2:running", nil, noChanges},
		"snapshot": {"1:cancelled *2:running", nil, noChanges},
	}},
	"fails to start": {func(f *fixture, _ string) { f.scriptVersion(2, simulator.Script{FailStart: "No such topic."}) },
		map[string]releaseOutcome{
			"update":   {"*1:running 2:failed", []string{"No such topic.", "The update did not stop job $0."}, "update"},
			"parallel": {"*1:running 2:failed", []string{"No such topic.", "rolled back. The previous job, $0, was never stopped."}, "relaunch"},
			"snapshot": {
				"1:cancelled 2:failed *1:running", []string{"No such topic.", "Job $2 runs the previous launch, restored from the snapshot."}, "update",
			},
		}},
	"throws": {func(f *fixture, _ string) {
		f.scriptVersion(2, simulator.Script{WorkerError: workerError, HoldDrain: true})
	}, map[string]releaseOutcome{
		"update": {
			"1:updated 2:updated *1:running",
			[]string{workerError, "Job $1 is not healthy", "Job $2 runs the previous launch, with the pipeline's state."}, "update",
		},
		"parallel": {
			"*1:running 2:draining",
			[]string{workerError, "The previous job, $0, was never stopped.", "It also tracks job $1, which is draining."}, "relaunch",
		},
		"snapshot": {
			"1:cancelled 2:cancelled *1:running", []string{workerError, "Job $2 runs the previous launch, restored from the snapshot."}, "update",
		},
	}},
	"rollback fails": {func(f *fixture, strategy string) {
		f.scriptVersion(2, simulator.Script{WorkerError: workerError})
		f.scriptVersion(1, simulator.Script{FailStart: "The image was deleted."})
		if strategy == "parallel" {
			f.Sim.InjectFault(simulator.Fault{Op: simulator.OpStop, Status: http.StatusForbidden})
		}
	}, map[string]releaseOutcome{
		"update": {
			"1:updated *2:running 1:failed",
			[]string{workerError, "The rollback failed too.", "The image was deleted.", "State holds job $1, which is running."}, "update",
		},
		"parallel": {
			"*1:running 2:running", []string{
				workerError, "The rollback failed too.", "State holds job $0, which is running. It also tracks job $1, which is running.",
			}, "relaunch",
		},
		"snapshot": {
			"1:cancelled 2:cancelled *1:failed",
			[]string{workerError, "The rollback failed too.", "State holds job $2, which is failed. The next apply restores snapshot"}, "update",
		},
	}},
}

func TestStrategies_ReportAndTrackWhatRuns(t *testing.T) {
	t.Parallel()
	for assumptionsName, assumptions := range map[string]simulator.Config{"default": {}, "inverted": invertedAssumptions} {
		for _, resourceType := range []string{classicJob, flexJob, yamlJob, programJob} {
			for caseName, releaseCase := range releaseCases {
				for strategy, expected := range releaseCase.byStrategy {
					if strategy == "snapshot" && resourceType != programJob {
						continue
					}
					t.Run(strings.Join([]string{assumptionsName, resourceType, strategy, caseName}, "/"), func(t *testing.T) {
						t.Parallel()
						runFixture(t, resourceType, assumptions, func(f *fixture) {
							f.setStrategy(strategy)
							f.Apply(f.buildRelease(1))
							releaseCase.injectFailure(f, strategy)
							assertRelease(f, strategy, expected)
						})
					})
				}
			}
		}
	}
}

func assertRelease(f *fixture, strategy string, expected releaseOutcome) {
	if strategy == "parallel" {
		requireHealthyJobAtEveryRequest(f)
	}
	f.ApplyPlan(f.Context(), f.RequirePlan(f.buildRelease(2)))

	f.ExpectJobs(expected.jobs)
	f.expectStateMatchesJob()
	for i, job := range f.Sim.Jobs() {
		f.Errors = strings.ReplaceAll(f.Errors, job.ID, fmt.Sprintf("$%d", i))
	}
	acctest.AssertContains(f, f.Errors, expected.errors...)
	acctest.AssertEqual(f, "the apply failed: "+f.Errors, f.Errors != "", expected.errors != nil)
	f.expectAction(f.buildRelease(2), expected.nextAction)
	if expected.errors != nil && strings.Contains(expected.jobs, "*1:running") && !strings.Contains(expected.jobs, "2:running") {
		f.expectAction(f.buildRelease(1), noChanges)
	}

	// A corrected release succeeds from every outcome, and keeps the pipeline's state if the strategy does.
	f.Sim.ClearFaults()
	f.Apply(f.buildRelease(3))
	f.expectStateMatchesJob()
	latest := f.Sim.Jobs()[len(f.Sim.Jobs())-1]
	acctest.AssertEqual(f, "version 3 is healthy", latest.Healthy && latest.Labels["version"] == "3", true)
	acctest.AssertEqual(f, "version 3 has the pipeline's state", latest.Replaces != "" || latest.FromSnapshot != "", strategy != "parallel")
	f.Intercept = nil
	f.destroy()
}

// requireHealthyJobAtEveryRequest fails the test if any later request leaves no healthy job.
func requireHealthyJobAtEveryRequest(f *fixture) {
	f.Intercept = func(request *http.Request) (*http.Response, error) {
		response, err := f.Sim.Transport().RoundTrip(request)
		if !f.Failed() && !slices.ContainsFunc(f.Sim.Jobs(), func(job simulator.Job) bool { return job.Healthy }) {
			f.Errorf("no job is healthy after %s %s: %s", request.Method, request.URL.Path, f.FormatJobs())
		}
		return response, err
	}
}

func TestRollout_LateFailure(t *testing.T) {
	t.Parallel()
	for strategy, expected := range map[string]releaseOutcome{
		"update":   {"1:updated 2:failed *1:running", []string{"Out of memory.", "It started without pipeline state"}, "update"},
		"parallel": {"*1:running 2:failed", []string{"Out of memory.", "was never stopped"}, "relaunch"},
	} {
		runSubtest(t, strategy, flexJob, func(f *fixture) {
			f.setStrategy(strategy)
			f.Apply(f.buildRelease(1))
			f.scriptVersion(2, simulator.Script{FailAfter: 4 * time.Minute, FailRun: "Out of memory."})
			assertRelease(f, strategy, expected)
		})
	}
}

func TestParallel_ChecksNewJobDuringOverlap(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script   simulator.Script
		expected releaseOutcome
	}{
		"fails": {
			simulator.Script{FailAfter: 20 * time.Minute},
			releaseOutcome{"*1:running 2:failed", []string{"rollout.overlap", "was never stopped"}, "relaunch"},
		},
		"throws": {
			simulator.Script{WorkerError: workerError, WorkerErrorDelay: 20 * time.Minute},
			releaseOutcome{"*1:running 2:draining", []string{workerError, "was never stopped"}, "relaunch"},
		},
		"passes": {simulator.Script{}, releaseOutcome{"1:drained *2:running", nil, noChanges}},
	} {
		runSubtest(t, name, classicJob, func(f *fixture) {
			f.setStrategy("parallel")
			f.attributes["rollout"] = config{"strategy": "parallel", "overlap": "30m"}
			f.Apply(f.buildRelease(1))
			f.scriptVersion(2, c.script)
			startTime := time.Now()
			assertRelease(f, "parallel", c.expected)
			firstStop := f.Sim.Calls()[slices.IndexFunc(f.Sim.Calls(), func(call simulator.Call) bool {
				return call.JobID == f.Sim.Jobs()[0].ID && call.Op == simulator.OpStop
			})]
			acctest.AssertEqual(f, "the first job ran during the health check and the overlap",
				firstStop.Time.Sub(startTime) >= 35*time.Minute, true)
		})
	}
}

func TestParallel_MakesChangeThatUpdateRejects(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("parallel")
		f.Apply(f.buildRelease(1))
		requireHealthyJobAtEveryRequest(f)
		release := f.buildRelease(2, config{"worker_zone": "us-central1-b"})

		f.expectAction(release, "relaunch", "can process the same input twice", "does not take over the pipeline's state")
		f.Apply(release)

		f.ExpectJobs("1:drained *2:running")
		acctest.AssertEqual(f, "name", f.State.GetString("name"), "orders")
		acctest.AssertContains(f, f.State.GetString("job_name"), "orders-")
	})
}

func TestParallel_WaitsForWorkersWithoutHealthCheck(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.attributes["rollout"] = config{"strategy": "parallel"}
		f.Apply(f.buildRelease(1))
		f.Sim.RunPendingEvents()
		assertRelease(f, "parallel", releaseOutcome{"1:drained *2:running", nil, noChanges})
	})
}
