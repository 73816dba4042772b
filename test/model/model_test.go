// Package model drives the provider through random sequences of changes, faults, interrupts and kills.
//
// For a long run: go test ./test/model -run Sequences -timeout 0 -rapid.checks 10000 -rapid.seed 0
package model

import (
	"flag"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and overrides these.
	for name, value := range map[string]string{"rapid.checks": "200", "rapid.seed": "1", "rapid.steps": "16", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	debug.SetGCPercent(800)
	os.Exit(acctest.RunWithTemporaryCache(m))
}

func TestSequences_PreserveJobInvariants(t *testing.T) {
	// Each run is on another machine, so only the journal in Cloud Storage is shared.
	t.Setenv("XDG_CACHE_HOME", os.DevNull)
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := newModelState(t)
			t.Repeat(map[string]func(*rapid.T){
				"":                m.assertInvariants,
				"apply":           m.runApply,
				"edit and apply":  func(t *rapid.T) { m.editConfig(t); m.runApply(t) },
				"edit twice":      func(t *rapid.T) { m.editConfig(t); m.editConfig(t); m.runApply(t) },
				"faulty edit":     func(t *rapid.T) { m.injectFault(t); m.editConfig(t); m.runApply(t) },
				"scripted edit":   func(t *rapid.T) { m.scriptNextJob(t); m.editConfig(t); m.runApply(t) },
				"remove":          m.runRemoval,
				"fault":           m.injectFault,
				"external change": m.changeJobExternally,
				"advance time":    m.advanceTime,
			})
			m.assertConverges(t)
		})
	})
}

func (m *modelState) editConfig(t *rapid.T) {
	if !m.needsSameLaunch {
		m.config.editSetting(t)
	}
}

func (m *modelState) runApply(t *rapid.T) { m.runPlanAndApply(t, m.config.toValues(), false) }

// runRemoval destroys the resource, or replaces it with -replace or taint.
func (m *modelState) runRemoval(t *rapid.T) {
	switch removal := drawOne(t, "removal", "destroy", "destroy", "-replace", "taint"); {
	case m.needsSameLaunch || m.state == nil:
	case removal == "destroy":
		m.runPlanAndApply(t, nil, false)
	case removal == "-replace":
		m.runPlanAndApply(t, m.config.toValues(), true)
	default:
		m.state.Tainted, m.lastBatchJobID = true, ""
	}
}

// assertConverges clears all faults, and asserts that the plan is empty after one apply.
func (m *modelState) assertConverges(t *rapid.T) {
	m.sim.ClearFaults()
	m.sim.SetSparse(false)
	m.sim.ReleaseJob("")
	m.cancelUnrelatedJobs()
	m.config.timeout = ""
	time.Sleep(15 * time.Minute) // for jobs that are scripted to fail
	m.failJobs(func(job simulator.Job) bool { return !job.Healthy })

	wasUnfinished := m.needsSameLaunch || m.state == nil || m.state.Tainted
	errors := m.planAndApplyWithoutFaults(t)
	if text := strings.Join(errors, ""); strings.Contains(text, "is protected") || strings.Contains(text, "would block its replacement") {
		m.failJobs(func(simulator.Job) bool { return true })
		errors = m.planAndApplyWithoutFaults(t)
	}
	// A creation that continues with a job never updates it, so reverting an external update takes another apply.
	// So does a killed rollout under a new name: a refresh cannot find its job, and the apply may not stop it unplanned.
	needsNewPlan := len(errors) == 1 && strings.Contains(errors[0], "Nothing was stopped or launched. Make a new plan")
	if (len(errors) == 0 || needsNewPlan) && wasUnfinished && m.externalUpdateJobIDs[m.state.GetString("job_id")] {
		errors = m.planAndApplyWithoutFaults(t)
	}
	if len(errors) > 0 {
		if m.state.GetString("job_id") == "" && strings.Contains(errors[0], "is protected") {
			return // a launch with an unknown outcome may have a job
		}
		if m.config.streaming || !strings.Contains(errors[0], "It is not known whether the job finished") {
			t.Fatalf("the run fails without faults: %v", errors)
		}
		return
	}
	m.killedConfig, m.needsSameLaunch = nil, false
	m.assertInvariants(t)
	plan, _ := m.plan(t, m.config.toValues(), false)
	if plan == nil || plan.Action != protocol.ActionNoOp {
		t.Fatalf("one apply did not converge")
	}
	// A batch job, or one whose type was never reported, may have finished before the service deleted it.
	isUnknown := strings.Contains(plan.Warnings, "may not be running") && plan.Prior.GetString("type") == ""
	isLeftStopped := strings.Contains(plan.Warnings, "is not running") && m.config.restartPolicy != "" && len(m.listLiveJobs()) == 0
	if m.state = plan.Prior; !isUnknown && !isLeftStopped {
		m.assertJobMatchesConfig(t)
	}
}

func (m *modelState) planAndApplyWithoutFaults(t *rapid.T) []string {
	plan, errors := m.plan(t, m.config.toValues(), false)
	if plan == nil {
		return errors
	}
	return m.apply(t, plan, maxApplyDuration, &killTransport{remainingCalls: -1})
}

func (m *modelState) failJobs(isSelected func(simulator.Job) bool) {
	for _, job := range m.sim.Jobs() {
		if job.Active() && isSelected(job) {
			m.sim.SetState(job.ID, "FAILED")
		}
	}
}
