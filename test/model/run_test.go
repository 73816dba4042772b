package model

import (
	"context"
	"strings"
	"time"

	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// maxApplyDuration is the time after which an apply is interrupted in any case.
const maxApplyDuration = 20 * time.Minute

// modelState is one resource, the simulator, and the history that the invariants need.
type modelState struct {
	sim    *simulator.Simulator
	config config
	state  *protocol.Instance
	// unrelatedJobIDs share the job's name but do not belong to the resource, or have been abandoned.
	unrelatedJobIDs map[string]bool
	// externalUpdateJobIDs are updates of the resource's job that another client launched with another launch.
	externalUpdateJobIDs map[string]bool
	// lastBatchJobID is the latest batch job, and lastLaunchKey its launchKey. A destroy clears the ID, since a
	// rerun is then valid.
	lastBatchJobID, lastLaunchKey string
	// usedParallel is true once a parallel rollout may have run.
	usedParallel bool
	// killedConfig is the configuration of a killed apply, until state tracks every job again.
	killedConfig *config
	// needsSameLaunch is true while only an apply of the same launch can find a job: its creation has not
	// returned it to Terraform, or state does not hold its name.
	needsSameLaunch bool
	// undecidedAbandon is true from an ABANDON destroy until its creation shows whether it continues with the job.
	undecidedAbandon bool
}

func newModelState(t *rapid.T) *modelState {
	m := &modelState{config: drawConfig(t), unrelatedJobIDs: map[string]bool{}, externalUpdateJobIDs: map[string]bool{}}
	m.sim = simulator.New(simulator.Config{
		Latency: 50 * time.Millisecond, StateDuration: 3 * time.Second, BatchRun: drawOne(t, "batch run", 20*time.Second, 10*time.Minute),
		DisableCallLog:        true,
		ListLag:               drawOne(t, "list lag", 0, 0, 6*time.Second),
		UpdateResetsInFlight:  rapid.Bool().Draw(t, "update resets in-flight values"),
		FlexUpdateFailsLate:   rapid.Bool().Draw(t, "Flex update fails late"),
		LinkQueuedReplacement: rapid.Bool().Draw(t, "queued replacement is linked"),
		DrainWhileStarting:    rapid.Bool().Draw(t, "drain while starting"),
		QueuedHidesUserLabels: rapid.Bool().Draw(t, "queued job hides labels"),
		QueuedReportsBatch:    rapid.Bool().Draw(t, "queued job reports batch"),
	})
	m.sim.PutTemplate(templatePath, simulator.Template{
		Flex: m.config.flex, Streaming: m.config.streaming, NoMetadata: rapid.Bool().Draw(t, "no metadata"),
		Parameters: []simulator.Parameter{{Name: "version"}, {Name: "header", Optional: true}},
	})
	return m
}

func (m *modelState) plan(t *rapid.T, desired protocol.Config, forceReplace bool) (*protocol.Plan, []string) {
	driver := protocol.NewDriver(t, m.sim.Transport(), m.config.resourceType(), nil)
	driver.VerifyFastPath, driver.ForceReplace = rapid.IntRange(0, 39).Draw(t, "verify fast path") == 39, forceReplace
	plan := driver.Plan(m.state, desired)
	assertNoSecret(t, "a plan's diagnostics", strings.Join(append(driver.Errors, driver.Warnings...), "\n"))
	if plan == nil {
		t.Logf("the plan failed: %v", driver.Errors)
		return nil, driver.Errors
	}
	t.Logf("plan of %+v: %s %v %s", m.config, plan.Action, plan.Planned["planned_action"], plan.Warnings)
	return plan, nil
}

// runPlanAndApply plans desired, and applies the plan with a drawn external change, interrupt or kill.
func (m *modelState) runPlanAndApply(t *rapid.T, desired protocol.Config, forceReplace bool) {
	time.Sleep(7 * time.Second) // the delay between two CLI commands
	plan, _ := m.plan(t, desired, forceReplace)
	if plan == nil {
		return
	}
	if drawOne(t, "external change before the plan is applied", false, false, false, false, true) {
		m.changeJobExternally(t)
	}
	interruptDelay, kill := maxApplyDuration, &killTransport{remainingCalls: -1}
	switch drawOne(t, "signal", "none", "none", "kill at a write", "none", "interrupt", "kill", "none") {
	case "interrupt":
		interruptDelay = time.Duration(rapid.IntRange(1, 120).Draw(t, "steps")) * drawOne(t, "step", 60*time.Millisecond, 400*time.Millisecond)
	case "kill":
		kill.remainingCalls = rapid.IntRange(0, 40).Draw(t, "after calls") * drawOne(t, "scale", 1, 7)
	case "kill at a write":
		kill.remainingCalls, kill.writesOnly, kill.deliversLastCall = rapid.IntRange(0, 3).Draw(t, "after writes"), true, drawOne(t, "delivered", true, false)
	}
	m.apply(t, plan, interruptDelay, kill)
}

// apply applies plan, and checks each stop and launch. It returns the error diagnostics.
func (m *modelState) apply(t *rapid.T, plan *protocol.Plan, interruptDelay time.Duration, kill *killTransport) []string {
	jobsBefore, stateBefore := m.sim.Jobs(), m.state
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	defer time.AfterFunc(interruptDelay, interrupt).Stop()
	kill.next, kill.cancel = m.sim.Transport(), interrupt

	driver := protocol.NewDriver(t, kill, m.config.resourceType(), nil)
	state, deleted := driver.Apply(ctx, plan)
	if kill.killed {
		// A remote backend may not have stored the destroy half of a replacement. A forced one then leaves no trace.
		if state = stateBefore; deleted && plan.Action == protocol.ActionReplace && (plan.Forced || plan.Prior.Tainted || rapid.Bool().Draw(t, "destroy was stored")) {
			state = nil
		}
		m.killedConfig = new(m.config)
	}
	m.state, m.usedParallel = state, m.usedParallel || m.config.strategy == "parallel"
	t.Logf("apply: killed %v, errors %v, warnings %v; jobs %v; state %s %s", kill.killed, driver.Errors, driver.Warnings,
		formatJobs(m.listOwnJobs()), state.GetString("job_id"), m.getPrivateState())
	assertNoSecret(t, "an apply's diagnostics", strings.Join(append(driver.Errors, driver.Warnings...), "\n"))

	m.recordDestroy(plan, deleted && (!kill.killed || state == nil), jobsBefore)
	m.assertEffectsWerePlanned(t, plan, jobsBefore)
	isCreation := plan.Action == protocol.ActionCreate || plan.Action == protocol.ActionReplace
	switch {
	case kill.killed:
		m.needsSameLaunch = m.needsSameLaunch || isCreation || state.GetString("job_id") == "" && plan.Action == protocol.ActionUpdate || state.GetString("name") != m.config.name
	case isCreation && state.GetString("job_id") == "":
		m.needsSameLaunch = m.needsSameLaunch || deleted && plan.Prior.Tainted
	case len(driver.Errors) == 0 && ctx.Err() == nil:
		m.needsSameLaunch = false
	}
	if !kill.killed && !m.needsSameLaunch && m.findUntrackedJob() == nil {
		m.killedConfig = nil
	}
	if state != nil && state.Tainted && !m.needsSameLaunch && drawOne(t, "untaint", false, false, true) {
		state.Tainted = false
	}
	return driver.Errors
}

// recordDestroy updates the history for a plan whose destroy has been stored.
func (m *modelState) recordDestroy(plan *protocol.Plan, deleted bool, jobsBefore []simulator.Job) {
	if m.undecidedAbandon && m.state.GetString("job_id") != "" {
		m.undecidedAbandon = false
		for _, job := range jobsBefore {
			if job.Active() && job.Name != m.config.name && !m.isTracked(job) {
				m.unrelatedJobIDs[job.ID] = true
			}
		}
	}
	if !deleted {
		return
	}
	// The replacement of a tainted resource continues with the job of the same launch.
	mayContinue := plan.Prior.Tainted && plan.Action == protocol.ActionReplace && !plan.Forced && m.isSameLaunch(plan)
	if !mayContinue {
		m.lastBatchJobID = ""
	}
	if plan.Prior.GetString("deletion_policy") == "ABANDON" {
		m.undecidedAbandon = mayContinue && m.state.GetString("job_id") == ""
		for _, job := range jobsBefore {
			hasOldName := job.Name == plan.Prior.GetString("name") && job.Name != m.config.name
			isContinued := mayContinue || m.needsSameLaunch && job.ID != plan.Prior.GetString("job_id") && !hasOldName
			if job.Active() && (!isContinued || m.state != nil && m.state.GetString("job_id") != "" && !m.isTracked(job)) {
				m.unrelatedJobIDs[job.ID] = true
			}
		}
	}
}

// isSameLaunch reports whether plan launches the options that its prior state has.
func (m *modelState) isSameLaunch(plan *protocol.Plan) bool {
	for _, name := range []string{"name", "parameters", "labels", "worker_zone", "max_workers", "min_workers", "secret_parameters_wo_version"} {
		if !plan.Prior.Attributes[name].Equal(plan.Planned[name]) {
			return false
		}
	}
	return !m.config.stopped
}
