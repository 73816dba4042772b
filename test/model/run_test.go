package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// maxApplyDuration is the time after which an apply is interrupted in any case.
const maxApplyDuration = 12 * time.Minute

// workspace is one Terraform state and its provider configuration.
type workspace struct {
	// name would be the provider's state_id.
	name      string
	defaults  defaults
	resources []*resource
}

// resource is one resource address.
type resource struct {
	workspace *workspace
	config    config
	state     *protocol.Instance
	oracle    *resourceOracle
	exposure  exposure
}

// run holds the conditions of one plan and apply of a workspace. The zero value is an ordinary apply.
type run struct {
	// destroy, forceReplace and unknownPath affect only the resource for which the run is made.
	destroy, forceReplace bool
	// unknownPath is an attribute of the resource, or the provider's default_options, that is unknown at plan.
	unknownPath string

	fault  *simulator.Fault
	script *simulator.Script
	// afterPlan, unless nil, runs between the plan and the apply.
	afterPlan      func()
	interruptDelay time.Duration
	kill           kill
	verifyFastPath bool
}

// plannedChange is one resource's part of a saved plan.
type plannedChange struct {
	resource *resource
	plan     *protocol.Plan
	observed observedPlan
}

// protocolReporter turns a failure of protocol.Driver into a violation.
type protocolReporter struct{}

func (protocolReporter) Helper() {}

func (protocolReporter) Fatalf(format string, args ...any) {
	reportViolation(validProtocol, simulator.Job{}, format, args...)
}

func decodeAttributes(values protocol.Attributes) attributes {
	if values == nil {
		return nil
	}
	decoded := attributes{}
	for name, value := range values {
		if !value.IsKnown() {
			decoded[name] = unknown
		} else if !value.IsNull() {
			decoded[name] = tf.DecodeValue(value)
		}
	}
	return decoded
}

func decodeState(state *protocol.Instance) attributes {
	if state == nil {
		return nil
	}
	return decodeAttributes(state.Attributes)
}

// checkNoSecret is the only reader of private state and diagnostics. It searches them as opaque text, so it can fail a
// sequence but cannot excuse one.
func checkNoSecret(driver *protocol.Driver, state *protocol.Instance) {
	texts := slices.Concat(driver.Errors, driver.Warnings)
	if state != nil {
		var values map[string][]byte
		_ = json.Unmarshal(state.Private, &values) // the framework stores base64 values; private state may be empty
		for _, value := range values {
			texts = append(texts, string(value))
		}
		texts = append(texts, fmt.Sprint(state.GetValue("parameters"), state.GetValue("secret_parameters_wo")))
	}
	for _, text := range texts {
		if strings.Contains(text, secretPrefix) {
			reportViolation(noSecretLeak, simulator.Job{}, "a secret is in %s", text)
		}
	}
}

// startProvider starts the provider process of one CLI command.
func (w *world) startProvider(r *resource, transport *killTransport, unknownPath string) *protocol.Driver {
	values := r.workspace.defaults.toValues()
	if strings.HasPrefix(unknownPath, "default_options") {
		setUnknown(values, unknownPath)
	}
	return protocol.NewDriver(protocolReporter{}, transport, r.config.getResourceType(), values)
}

// plan plans the workspace of target. It returns nil if the plan fails.
func (w *world) plan(target *resource, conditions run) (changes []plannedChange) {
	w.sleep(7 * time.Second) // the delay between two CLI commands
	provider := w.startProvider(target, newKillTransport(w.sim, w.baseURL, kill{}, nil), conditions.unknownPath)
	for _, r := range target.workspace.resources {
		driver, values := provider.Fork(), r.config.toValues()
		driver.VerifyFastPath, driver.ForceReplace = conditions.verifyFastPath, r == target && conditions.forceReplace
		observed := observedPlan{config: r.config, defaults: r.workspace.defaults, hadFaults: conditions.fault != nil || w.sparse}
		switch {
		case r == target && conditions.destroy:
			values = nil
		case strings.HasPrefix(conditions.unknownPath, "default_options"):
			observed.unknownPath = conditions.unknownPath
		case r == target:
			values, observed.unknownPath = setUnknown(values, conditions.unknownPath), conditions.unknownPath
		}
		w.current, r.exposure.plan = r, observed
		plan := driver.Plan(r.state, values)
		if plan == nil {
			w.logf("the plan of %+v failed: %v", r.config, driver.Errors)
			checkNoSecret(driver, nil)
			return nil
		}
		observed.action, observed.forced, observed.tainted = string(plan.Action), plan.Forced, plan.Prior != nil && plan.Prior.Tainted
		observed.prior, observed.planned = decodeState(plan.Prior), decodeAttributes(plan.Planned)
		w.logf("plan in %s of %+v, %+v, unknown %q: %s %v %s", r.workspace.name, r.config, observed.defaults, observed.unknownPath,
			plan.Action, observed.planned["planned_action"], driver.Warnings)
		r.exposure.plan = observed
		checkNoSecret(driver, plan.Prior)
		r.oracle.checkPlan(observed)
		changes = append(changes, plannedChange{r, plan, observed})
	}
	return changes
}

// apply plans and applies the workspace of target. It reports whether both succeeded.
func (w *world) apply(target *resource, conditions run) bool {
	defer w.sim.ClearFaults()
	if conditions.fault != nil {
		w.logf("fault %+v", *conditions.fault)
		w.sim.InjectFault(*conditions.fault)
	}
	if conditions.script != nil {
		w.logf("script %+v", *conditions.script)
		w.sim.AddScript(*conditions.script)
	}
	changes := w.plan(target, conditions)
	if changes == nil {
		return false
	}
	if conditions.afterPlan != nil {
		conditions.afterPlan()
	}
	return w.applyChanges(changes, conditions)
}

// applyChanges applies one resource at a time, as -parallelism=1 does, so each new job has a known owner.
func (w *world) applyChanges(changes []plannedChange, conditions run) (succeeded bool) {
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	defer time.AfterFunc(cmp.Or(conditions.interruptDelay, maxApplyDuration), interrupt).Stop()
	transport := newKillTransport(w.sim, w.baseURL, conditions.kill, interrupt)
	var provider *protocol.Driver
	var results []applyResult
	for _, change := range changes {
		if ctx.Err() != nil {
			break
		}
		if provider == nil && change.plan.Action != protocol.ActionNoOp {
			provider = w.startProvider(change.resource, transport, "")
		}
		results = append(results, w.applyChange(ctx, provider, transport, change))
	}
	killed := transport.killed || conditions.kill.point == afterReturn
	succeeded = !killed && ctx.Err() == nil
	for _, result := range results {
		w.storeResult(result, conditions.kill, killed)
		succeeded = succeeded && !result.observed.failed
	}
	return succeeded
}

// applyResult is the result of one resource's operations, before Terraform stores it.
type applyResult struct {
	plannedChange
	state    *protocol.Instance
	observed observedApply
	// completedEntry is true if a killed operation has completed a journal entry.
	completedEntry bool
}

func (w *world) applyChange(ctx context.Context, provider *protocol.Driver, transport *killTransport, change plannedChange) applyResult {
	r, plan := change.resource, change.plan
	result := applyResult{plannedChange: change, state: plan.Prior}
	result.observed = observedApply{observedPlan: change.observed, jobsBefore: w.sim.Jobs()}
	if w.current = r; plan.Action != protocol.ActionNoOp {
		driver := provider.Fork()
		if change.observed.unknownPath != "" {
			plan = driver.ResolveUnknowns(plan, r.config.toValues())
		}
		result.state, result.observed.deleted = driver.Apply(ctx, plan)
		result.observed.failed, result.observed.interrupted = len(driver.Errors) > 0, ctx.Err() != nil
		result.observed.killed, result.completedEntry = transport.killed, transport.completedEntry
		w.logf("apply: errors %v, warnings %v", driver.Errors, driver.Warnings)
		checkNoSecret(driver, result.state)
	}
	result.observed.jobsAfter = w.sim.Jobs()
	return result
}

// storeResult stores what the backend has received of result, and passes it to the oracle.
func (w *world) storeResult(result applyResult, selected kill, applyWasKilled bool) {
	r, observed := result.resource, result.observed
	returned := !observed.killed
	switch {
	case applyWasKilled && selected.remoteBackend:
		observed.killed = true
	case returned:
		r.state = result.state
	case observed.deleted && observed.action == "replace":
		r.state = nil
	}
	observed.state = decodeState(r.state)
	w.logf("%s: killed %v (%+v), interrupted %v; jobs %v; state %v %v", r.config.name, observed.killed, selected, observed.interrupted,
		formatJobs(observed.jobsAfter), observed.state["job_id"], observed.state["retiring_job_ids"])
	w.current = r
	r.exposure.recordApply(observed, returned || result.completedEntry)
	r.oracle.checkApply(observed)
}
