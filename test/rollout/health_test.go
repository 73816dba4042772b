//go:build unix

package rollout_test

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestHealthCheck_FirstLaunch(t *testing.T) {
	t.Parallel()
	const expired = `health_check.timeout = "20m" expired`
	noMessage := simulator.Config{OmitReadinessMessage: true}
	denyMetrics := &simulator.Fault{Op: simulator.OpMetrics, Status: http.StatusForbidden}
	for name, c := range map[string]struct {
		settings       simulator.Config
		script         simulator.Script
		fault          *simulator.Fault
		check          config
		expectedErrors []string
	}{
		"idle input":                {script: simulator.Script{Idle: true}},
		"no message, growing count": {settings: noMessage},
		"no message, idle input": {
			settings: noMessage, script: simulator.Script{Idle: true},
			expectedErrors: []string{expired, "neither reported that its workers are ready", "Workers have started successfully."},
		},
		"no message, throws": {
			settings: noMessage, script: simulator.Script{WorkerError: workerError}, expectedErrors: []string{workerError, "max_error_count is 0"},
		},
		"workers never start": {
			script: simulator.Script{WorkersNeverStart: true}, expectedErrors: []string{expired, "Dataflow reports:"},
		},
		"no quota for workers": {
			script: simulator.Script{WorkerPoolError: "QUOTA_EXCEEDED"}, expectedErrors: []string{"QUOTA_EXCEEDED", "JOB_STATE_FAILED"},
		},
		"throws within stable_for": {
			script: simulator.Script{WorkerError: workerError, WorkerErrorDelay: 110 * time.Second}, expectedErrors: []string{workerError},
		},
		"throws after stable_for":       {script: simulator.Script{WorkerError: workerError, WorkerErrorDelay: 3 * time.Minute}},
		"errors within max_error_count": {script: simulator.Script{WorkerError: workerError}, check: config{"max_error_count": 15}},
		"errors beyond max_error_count": {
			script: simulator.Script{WorkerError: workerError}, check: config{"max_error_count": 5},
			expectedErrors: []string{"its error count is 6"},
		},
		"metric grows": {check: config{"metric": simulator.DefaultCounter}},
		"metric is constant": {
			script: simulator.Script{Idle: true}, check: config{"metric": simulator.DefaultCounter},
			expectedErrors: []string{expired, simulator.DefaultCounter},
		},
		"metric is misspelled":       {check: config{"metric": "recods"}, expectedErrors: []string{expired, `no counter named "recods"`}},
		"metrics denied, not needed": {fault: denyMetrics},
		"metrics denied, needed": {
			fault: denyMetrics, check: config{"metric": simulator.DefaultCounter}, expectedErrors: []string{"Checking the job's health", "403"},
		},
		"transient errors": {fault: &simulator.Fault{Op: simulator.OpMessages, Probability: 0.5, Seed: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runFixture(t, flexJob, c.settings, func(f *fixture) {
				f.Sim.AddScript(c.script)
				if c.fault != nil {
					f.Sim.InjectFault(*c.fault)
				}
				release, startTime := f.buildRelease(1, config{"health_check": c.check}), time.Now()
				if c.expectedErrors == nil {
					f.Apply(release)
					acctest.AssertEqual(f, "the apply lasted for worker startup and stable_for", time.Since(startTime) >= 5*time.Minute, true)
					return
				}
				f.applyExpectingError(release, c.expectedErrors...)
				acctest.AssertEqual(f, "job_id", f.State.GetString("job_id"), f.Sim.Jobs()[0].ID)
				f.expectAction(release, "launch")
			})
		})
	}
}

func TestHealthCheck_RepeatedApplyDoesNotAcceptUnhealthyFirstJob(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("update")
		f.scriptVersion(1, simulator.Script{WorkerError: workerError})

		for range 2 {
			f.applyExpectingError(f.buildRelease(1), workerError)
			f.ExpectJobs("*1:running")
		}

		f.Apply(f.buildRelease(2))
		f.ExpectJobs("1:drained *2:running")
	})
}

func TestHealthCheck_UnreadableHealthIsNotRolledBack(t *testing.T) {
	t.Parallel()
	// With a delay, the timeout expires during a request.
	for _, delay := range []time.Duration{0, 25 * time.Second} {
		runSubtest(t, delay.String(), flexJob, func(f *fixture) {
			f.setStrategy("update")
			f.Apply(f.buildRelease(1))
			f.Sim.InjectFault(simulator.Fault{Op: simulator.OpMessages, Status: http.StatusServiceUnavailable, Delay: delay})

			f.applyExpectingError(f.buildRelease(2), "Checking the job's health", "503")

			f.ExpectJobs("1:updated *2:running")
			f.Sim.ClearFaults()
			f.Apply(f.buildRelease(2))
			f.ExpectJobs("1:updated *2:running")
		})
	}
}

func TestHealthCheck_RollsBackJobThatNeverBecomesReady(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]simulator.Script{
		"workers never start": {WorkersNeverStart: true}, "stays queued": {HoldStart: true},
	} {
		runSubtest(t, name, flexJob, func(f *fixture) {
			f.setStrategy("parallel")
			f.Apply(f.buildRelease(1))
			f.scriptVersion(2, script)
			requireHealthyJobAtEveryRequest(f)

			f.applyExpectingError(f.buildRelease(2), `health_check.timeout = "20m" expired`, "The release was rolled back")

			acctest.AssertEqual(f, "the new job was stopped", f.Sim.Jobs()[1].StopRequested != "", true)
			f.expectAction(f.buildRelease(1), noChanges)
		})
	}
}

func TestHealthCheck_BatchJob(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script         simulator.Script
		attributes     config
		expectedJobs   string
		expectedErrors []string
	}{
		"finishes":                  {expectedJobs: "1:done *2:done"},
		"finishes without a metric": {attributes: config{"health_check": config{"metric": "absent"}}, expectedJobs: "1:done *2:done"},
		"runs for long":             {script: simulator.Script{HoldRun: true}, expectedJobs: "1:done *2:running"},
		"throws": {
			script: simulator.Script{WorkerError: workerError}, expectedJobs: "1:done *2:failed", expectedErrors: []string{workerError},
		},
	} {
		runSubtest(t, name, classicJob, func(f *fixture) {
			f.setStrategy("parallel")
			f.attributes["template_gcs_path"] = acctest.ClassicBatch
			f.Apply(f.buildRelease(1))
			f.scriptVersion(2, c.script)

			if release := f.buildRelease(2, c.attributes); c.expectedErrors == nil {
				f.Apply(release)
			} else {
				f.applyExpectingError(release, c.expectedErrors...)
				f.Sim.RunPendingEvents()
			}

			f.ExpectJobs(c.expectedJobs) // a rollback would run version 1 twice
		})
	}
}

func TestHealthCheck_LogsProgress(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		f.setStrategy("update")
		var log bytes.Buffer

		f.ApplyPlan(tflogtest.RootLogger(f.Context(), &log), f.RequirePlan(f.buildRelease(1)))

		acctest.AssertContains(f, log.String(), `job \"orders\": checking health; job `+f.Sim.Jobs()[0].ID+" is running; 4m",
			" elapsed; 15m", " left")
		if count := bytes.Count(log.Bytes(), []byte("checking health")); count < 10 || count > 13 {
			f.Errorf("%d progress messages in under 6 minutes, expected one every 30 seconds", count)
		}
	})
}

func TestHealthCheck_FortyJobsStayWithinMonitoringQuota(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{MonitoringQuota: 15000}, func(f *fixture) {
		f.setStrategy("update")
		provider := f.NewDriver()
		var applies sync.WaitGroup
		for i := range 40 {
			applies.Go(func() {
				driver := provider.Fork()
				driver.Apply(f.Context(), driver.Plan(nil, f.buildRelease(1, config{"name": fmt.Sprint("orders-", i)})))
				acctest.AssertEqual(f, "errors", driver.Errors, nil)
			})
		}
		applies.Wait()

		for _, call := range f.Sim.Calls() {
			if call.Status == http.StatusTooManyRequests {
				f.Fatalf("%s was throttled", call.Path)
			}
		}
	})
}

func TestValidate_RejectsInvalidReleaseAttributes(t *testing.T) {
	t.Parallel()
	runFixture(t, flexJob, simulator.Config{}, func(f *fixture) {
		for expected, attributes := range map[string]config{
			"health_check.stable_for":                     {"health_check": config{"stable_for": "two minutes"}},
			"health_check.timeout":                        {"health_check": config{"timeout": "0s"}},
			"must be longer than health_check.stable_for": {"health_check": config{"stable_for": "1h"}},
			"health_check.max_error_count":                {"health_check": config{"max_error_count": -1}},
			"needs a beam_pipeline_job in Java or Python": {"rollout": config{"strategy": "snapshot"}},
			"rollout.overlap needs rollout.strategy":      {"rollout": config{"overlap": "5m"}},
			"desired_state":                               {"desired_state": "paused"},
		} {
			driver := f.NewDriver()
			driver.Validate(f.buildRelease(1, attributes))
			acctest.AssertContains(f, fmt.Sprint(driver.Errors), expected)
		}
	})
}
