package model

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// nonFatalTB turns Fatalf into Errorf, which is safe to call from any goroutine.
type nonFatalTB struct{ *testing.T }

func (r nonFatalTB) Fatalf(format string, args ...any) { r.Errorf(format, args...) }

// fleet is a workspace of streaming jobs that differ only in name.
type fleet struct {
	t      *testing.T
	sim    *simulator.Simulator
	config config
	states []*protocol.Instance
	// lastSeed is the seed of the latest injected fault.
	lastSeed uint64
}

func newFleet(t *testing.T, service simulator.Config, jobConfig config, jobs int) *fleet {
	service.Latency = 100 * time.Millisecond
	f := &fleet{t: t, sim: simulator.New(service), config: jobConfig, states: make([]*protocol.Instance, jobs)}
	f.sim.PutTemplate(templatePath, simulator.Template{Flex: jobConfig.flex, Streaming: true, NoMetadata: true})
	return f
}

func formatJobName(i int) string { return fmt.Sprint("job-", i) }

// injectFaults fails one in ten op calls for jobName with HTTP 503, half of them after the call has taken effect.
// Each operation of each job needs its own seeds: with shared ones, goroutine scheduling would
// decide how many consecutive failures a job gets.
func (f *fleet) injectFaults(op simulator.Op, jobName string) {
	for _, fault := range []simulator.Fault{{Probability: 0.05}, {Probability: 0.053, After: true}} {
		f.lastSeed++
		fault.Op, fault.JobName, fault.Seed = op, jobName, f.lastSeed
		f.sim.InjectFault(fault)
	}
}

func (f *fleet) launchUnrelatedJobs(count int) {
	for i := range count {
		launch := simulator.ExternalLaunch{Project: protocol.Project, Region: protocol.Region, Name: fmt.Sprint("other-", i)}
		if _, err := f.sim.LaunchExternalJob(launch); err != nil {
			f.t.Fatal(err)
		}
	}
}

func (f *fleet) getConfig(i int) protocol.Config {
	named := f.config
	named.name = formatJobName(i)
	desired := named.toValues()
	// Concurrent template reads block on a mutex, and synctest does not advance time while a goroutine does.
	desired["check_template"] = false
	return desired
}

// forEachResource simulates one CLI run: one provider process, with the default parallelism of 10.
func (f *fleet) forEachResource(work func(driver *protocol.Driver, i int) error) {
	provider := protocol.NewDriver(nonFatalTB{f.t}, f.sim.Transport(), f.config.getResourceType(), nil)
	var group errgroup.Group
	group.SetLimit(10)
	for i := range f.states {
		group.Go(func() error { return work(provider.Fork(), i) })
	}
	if err := group.Wait(); err != nil {
		f.t.Fatal(err)
	}
	time.Sleep(time.Minute) // lets prefetch goroutines finish
}

func (f *fleet) apply(expected protocol.Action) {
	f.forEachResource(func(driver *protocol.Driver, i int) error {
		desired := f.getConfig(i)
		if expected == protocol.ActionDestroy {
			desired = nil
		}
		plan := driver.Plan(f.states[i], desired)
		if plan == nil || plan.Action != expected {
			return fmt.Errorf("job %d: expected action %s: %v", i, expected, driver.Errors)
		}
		if f.states[i], _ = driver.Apply(context.Background(), plan); len(driver.Errors) > 0 {
			return fmt.Errorf("job %d: %v", i, driver.Errors)
		}
		return nil
	})
}

func TestFleet_200JobsWithQuotasAndOneCallInTenFailing(t *testing.T) {
	const jobs = 200
	for _, flex := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			f := newFleet(t, simulator.Config{StateDuration: time.Second, RateQuota: 60, JobQuota: jobs}, config{flex: flex}, jobs)
			f.injectFaults(simulator.OpStorage, "")
			for i := range jobs {
				for _, op := range []simulator.Op{simulator.OpLaunch, simulator.OpGet, simulator.OpList, simulator.OpStop} {
					f.injectFaults(op, formatJobName(i))
				}
			}
			f.apply(protocol.ActionCreate)
			f.injectFaults(simulator.OpList, "") // from here on, only the prefetch lists jobs
			f.apply(protocol.ActionNoOp)
			f.apply(protocol.ActionDestroy)

			if launched := len(f.sim.Jobs()); launched != jobs {
				t.Errorf("%d jobs were launched, expected %d", launched, jobs)
			}
			for _, job := range f.sim.Jobs() {
				if job.State != "JOB_STATE_DRAINED" {
					t.Errorf("%s is %s after the destroy", job.Name, job.State)
				}
			}
			countByStatus := map[int]int{}
			for _, call := range f.sim.Calls() {
				countByStatus[call.Status]++
			}
			if countByStatus[http.StatusTooManyRequests] == 0 || countByStatus[http.StatusServiceUnavailable] < len(f.sim.Calls())/12 {
				t.Errorf("too few 429 or 503 responses; counts by status: %v", countByStatus)
			}
		})
	}
}

func TestLaunch_ThrottledResponseResetsFailureCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(t, simulator.Config{}, config{}, 1)
		for range 10 {
			for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests} {
				f.sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, Status: status, Times: 1})
			}
		}
		f.apply(protocol.ActionCreate)
		if calls, jobs := f.sim.CountCalls(simulator.OpLaunch), len(f.sim.Jobs()); calls != 21 || jobs != 1 {
			t.Errorf("%d launch calls created %d jobs, expected 21 calls and 1 job", calls, jobs)
		}
	})
}

func TestFleet_PrefetchedListFindsKilledParallelRollout(t *testing.T) {
	const jobCount, unrelatedJobCount = 60, 100
	synctest.Test(t, func(t *testing.T) {
		f := newFleet(t, simulator.Config{}, config{strategy: "parallel"}, jobCount)
		f.launchUnrelatedJobs(unrelatedJobCount)
		f.apply(protocol.ActionCreate)
		lastIndex := jobCount - 1
		f.config.version++
		ctx, cancel := context.WithCancel(t.Context())
		transport := newKillTransport(f.sim, inProcessURL, kill{point: afterWrite}, cancel)
		plan := protocol.NewDriver(t, f.sim.Transport(), f.config.getResourceType(), nil).Plan(f.states[lastIndex], f.getConfig(lastIndex))
		protocol.NewDriver(t, transport, f.config.getResourceType(), nil).Apply(ctx, plan)
		f.config.version--

		callCount := len(f.sim.Calls())
		f.forEachResource(func(driver *protocol.Driver, i int) error {
			if plan := driver.Plan(f.states[i], f.getConfig(i)); plan == nil || (plan.Action == protocol.ActionNoOp) == (i == lastIndex) {
				return fmt.Errorf("job %d: only job %d should have a change: %+v %v", i, lastIndex, plan, driver.Errors)
			}
			return nil
		})
		if callCount = len(f.sim.Calls()) - callCount; callCount > 2*jobCount+1 {
			t.Errorf("the plan made %d calls for %d jobs", callCount, jobCount)
		}
	})
}

func TestFleet_PrefetchDetectsDriftWithinCallLimit(t *testing.T) {
	for _, c := range []struct{ jobCount, unrelatedJobCount, maxCallCount int }{
		{5, 0, 5}, {100, 0, 101}, {25, 25, 51}, {25, 150, 51}, {100, 500, 133}, {25, 200, 26}, {25, 1000, 26},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFleet(t, simulator.Config{}, config{streamingEngine: true, maxWorkers: 5}, c.jobCount)
			f.apply(protocol.ActionCreate)
			for _, job := range f.sim.Jobs() {
				f.sim.ScaleJob(job.ID, 42)
			}
			f.launchUnrelatedJobs(c.unrelatedJobCount)
			before := len(f.sim.Calls())
			var drifted atomic.Int64
			f.forEachResource(func(driver *protocol.Driver, i int) error {
				if plan := driver.Plan(f.states[i], f.getConfig(i)); plan != nil && plan.Action == protocol.ActionUpdate {
					drifted.Add(1)
				}
				return nil
			})
			if calls := len(f.sim.Calls()) - before; calls > c.maxCallCount || int(drifted.Load()) != c.jobCount {
				t.Errorf("%+v: %d calls found drift in %d jobs", c, calls, drifted.Load())
			}
		})
	}
}
