package promise_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// killingTransport cancels the apply after the first call for which isLastCall is true.
type killingTransport struct {
	http.RoundTripper
	isLastCall func() bool
	cancel     context.CancelFunc
	// killsProvider drops that call's response and all later calls. Otherwise only the CLI is killed.
	killsProvider bool
	killed        atomic.Bool
}

func (k *killingTransport) GetBaseURL() string {
	named, _ := k.RoundTripper.(interface{ GetBaseURL() string })
	return named.GetBaseURL()
}

func (k *killingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if k.killed.Load() && k.killsProvider {
		return nil, io.ErrUnexpectedEOF
	}
	response, err := k.RoundTripper.RoundTrip(request)
	if k.killed.Load() || !k.isLastCall() {
		return response, err
	}
	k.killed.Store(true)
	if k.cancel(); k.killsProvider {
		return nil, io.ErrUnexpectedEOF
	}
	return response, err
}

// applyAndKill reports whether the apply was killed, in which case state is unchanged.
func (f *fixture) applyAndKill(desired config, killsProvider bool, isLastCall func() bool) bool {
	f.Helper()
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	plan, state := f.plan(desired), f.state
	transport := &killingTransport{RoundTripper: f.transport, isLastCall: isLastCall, cancel: cancel, killsProvider: killsProvider}
	f.transport = transport
	f.applyPlan(ctx, plan)
	if f.transport = transport.RoundTripper; transport.killed.Load() {
		f.state = state
	}
	return transport.killed.Load()
}

// killAfterLaunch kills the apply of desired once it has launched a job.
func (f *fixture) killAfterLaunch(desired config) {
	f.Helper()
	jobCount := len(f.sim.Jobs())
	if !f.applyAndKill(desired, true, func() bool { return len(f.sim.Jobs()) > jobCount }) {
		f.Fatalf("the apply launched no job: %s", f.errors)
	}
}

func TestKill_AfterAnyCallNextApplyConverges(t *testing.T) {
	for name, test := range map[string]struct {
		isBatch       bool
		before, after config
		expected      string
	}{
		"create":            {false, nil, version1, "*running"},
		"create unnamed":    {false, nil, config{"name": nil}, "*running"},
		"create batch":      {true, nil, waitForDone, "*done"},
		"update":            {false, version1, version2, "updated *running"},
		"replace":           {false, version1, engine, "drained *running"},
		"replace and rerun": {true, waitForDone, config{"wait_until": "done", "triggers": object{"run": "2"}}, "done *done"},
	} {
		for variant, setup := range map[string]struct {
			switches      simulator.Config
			killsProvider bool
			delay         time.Duration
		}{
			"at once":       {simulator.Config{}, true, 0},
			"hidden labels": {simulator.Config{QueuedHidesUserLabels: true, QueuedReportsBatch: true, LinkQueuedReplacement: true}, true, 0},
			"CLI only":      {simulator.Config{}, false, time.Hour},
		} {
			for _, kind := range templateKinds {
				// Consecutive polls in one state are equivalent, so later calls are sampled.
				for lastCall, killed := 1, true; killed; lastCall += 1 + lastCall/3 {
					killed = false
					runKind(t, kind, fmt.Sprint(name, "/", variant, "/", lastCall), setup.switches, func(f *fixture) {
						build := map[bool]func(...config) config{false: f.buildStreaming, true: f.buildBatch}[test.isBatch]
						if test.before != nil {
							f.apply(build(test.before))
						}
						callCount := 0
						killed = f.applyAndKill(build(test.after), setup.killsProvider, func() bool { callCount++; return callCount == lastCall })
						time.Sleep(setup.delay)
						f.apply(build(test.after))
						f.expectJobs(test.expected)
					})
				}
			}
		}
	}
}

func TestKill_PendingUpdateIsAwaited(t *testing.T) {
	for name, switches := range map[string]simulator.Config{"default": {}, "linked": {LinkQueuedReplacement: true}, "hidden labels": {QueuedHidesUserLabels: true}} {
		killUpdate := func(f *fixture, script simulator.Script) {
			f.apply(f.buildStreaming(version1))
			script.HoldStart = true
			f.scriptNextJob(script)
			f.killAfterLaunch(f.buildStreaming(version2))
			f.releaseJobsAfter(5 * time.Minute)
		}
		runKinds(t, name+"/apply", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{})
			f.apply(f.buildStreaming(version2))
			f.expectJobs("updated *running")
		})
		runKinds(t, name+"/apply after the update fails", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{FailStart: "no quota"})
			f.apply(f.buildStreaming(version2))
			f.expectJobs("updated failed *running")
		})
		runKinds(t, name+"/apply another version", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{})
			f.apply(f.buildStreaming(config{"parameters": object{"version": "3"}}))
			f.expectJobs("updated updated *running")
			acctest.AssertEqual(f, "version", f.getNewestJob().Parameters["version"], "3")
		})
		runKinds(t, name+"/destroy", switches, func(f *fixture) {
			killUpdate(f, simulator.Script{})
			f.apply(nil)
			f.expectJobs("updated drained")
		})
	}
}

func TestLaunch_LostResponseFindsQueuedJob(t *testing.T) {
	for _, hidesLabels := range []bool{false, true} {
		runKind(t, flex, fmt.Sprint("hidden labels ", hidesLabels), simulator.Config{QueuedHidesUserLabels: hidesLabels}, func(f *fixture) {
			// Only a template that Google provides has labels of its own.
			const path = "gs://dataflow-templates-us-central1/latest/flex/Orders"
			f.sim.PutTemplate(path, simulator.Template{Flex: true, Streaming: true, NoMetadata: true})
			f.scriptNextJob(simulator.Script{SlowStart: 3 * time.Minute})
			f.sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, After: true, Drop: true, Times: 1})
			f.apply(f.buildConfig(path))
			f.expectJobs("*running")
		})
	}
}

func TestKill_RevertedUpdateIsDrift(t *testing.T) {
	for name, change := range map[string]config{"parameter": version2, "triggers": {"triggers": object{"build": "2"}}, "option": {"machine_type": "n2-standard-4"}} {
		runKinds(t, name, simulator.Config{}, func(f *fixture) {
			f.apply(f.buildStreaming())
			f.killAfterLaunch(f.buildStreaming(change))
			time.Sleep(time.Minute)
			f.requirePlan(f.buildStreaming(), protocol.ActionUpdate, "will be updated to its configuration")
			f.apply(f.buildStreaming())
			f.expectJobs("updated updated *running")
		})
	}
}
