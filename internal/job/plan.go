package job

import (
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
)

// Condition is an outcome, unknown at plan time, for which a plan has other steps.
type Condition uint8

// The conditions.
const (
	// Incompatible means that the service rejected an update as incompatible with the running job.
	Incompatible Condition = iota + 1
	// JobIsBatch means that a job of unknown type is a batch job, which cannot be updated.
	JobIsBatch
	// StartFailed means that the new job failed, or could not be submitted after the old one was stopped.
	StartFailed
	// Unhealthy means that the new job is active, and failed its health check.
	Unhealthy
)

// Plan is the least disruptive sequence of steps that makes a job match a configuration.
type Plan struct {
	Steps []Step
	// Fallbacks hold the steps that run in place of the remaining Steps under each condition.
	Fallbacks map[Condition][]Step
	// ReplaceAttributes is not empty if Terraform must replace the resource. It then runs Steps as a
	// destroy and a creation.
	ReplaceAttributes []string
	// NoRollbackReason explains a missing rollback that the policy asks for.
	NoRollbackReason string

	current *Record
	// restored is the previous job of a parallel rollout that the plan undoes first, or nil.
	restored *Record
	desired  *options.Resolved
	policy   Policy
	changes  changeSet
}

// BuildPlan depends only on its arguments, so an apply builds the plan that the user approved.
// current is nil for a creation, and desired is nil for a destroy.
func BuildPlan(current *Record, desired *options.Resolved) Plan {
	plan := Plan{current: current, desired: desired, Fallbacks: map[Condition][]Step{}}
	if desired == nil {
		plan.Steps = buildDestroySteps(current)
		return plan
	}
	plan.policy = GetPolicy(desired)
	if plan.usesSavepoints() {
		// The savepoint makes a rollback exact, so it needs no health_check or rollout attribute.
		plan.policy.Rollback = desired.Text(options.RolloutRollback) != "false"
	}
	switch {
	case current != nil:
		plan.changes = classifyChanges(current, desired, plan.policy)
		plan.addChangeSteps()
	case plan.policy.Stopped:
		plan.Steps = []Step{RecordStep{}}
	default:
		plan.Steps = plan.buildLaunchSteps(SubmitNew, Rollout{})
	}
	return plan
}

func (p *Plan) addChangeSteps() {
	current := p.current
	switch {
	case current.CanRestorePrevious() && !p.policy.Stopped && (p.changes.needsLaunch() || current.NeedsRelaunch()):
		p.addAbortSteps()
		return
	case p.needsReplacement():
		p.ReplaceAttributes = p.changes.replaceAttributes
		p.Steps = slices.Concat(buildDestroySteps(current), BuildPlan(nil, p.desired).Steps)
		return
	case current.PendingLaunch != nil:
		p.Steps = []Step{ResumeStep{}}
	}
	switch {
	case p.policy.Stopped:
		p.addStopSteps()
	case p.needsNewJob():
		p.addNewJobSteps()
	case current.NeedsRelaunch():
		p.Steps = []Step{RecordStep{}} // restart_policy leaves the job stopped
	default:
		p.addKeepSteps()
	}
}

// needsReplacement reports whether a change needs Terraform to destroy and create the resource.
func (p *Plan) needsReplacement() bool {
	hasStrategy := p.policy.Strategy != options.StrategyUpdate && !p.current.IsBatch()
	return p.changes.needsNewResource() || p.changes.has(options.Replace) && !hasStrategy && !p.policy.Stopped
}

// needsNewJob reports whether the current job's phase, or a change, calls for a launch.
func (p *Plan) needsNewJob() bool {
	current := p.current
	switch current.Phase() {
	case PhaseAbsent, PhaseSubmitting:
		return true
	case PhaseMissing:
		if !current.NeedsRelaunch() {
			break // it may be a finished batch job
		}
		fallthrough
	case PhaseStopping, PhaseSaved, PhaseStopped:
		stoppedByTerraform := GetPolicy(current.Options).Stopped || current.Rollout.State != ""
		if stoppedByTerraform || p.hasNewRestoreFrom() || p.policy.restarts(current.State) {
			return true
		}
	case PhaseStarting, PhaseVerifying, PhaseRunning, PhaseFinished:
	}
	return p.changes.needsLaunch()
}

func (p *Plan) addNewJobSteps() {
	switch current := p.current; {
	case p.usesSavepoints():
		p.addSavepointSteps()
	case current.NeedsRelaunch() || !current.IsActive() && p.changes.needsLaunch():
		p.addRelaunchSteps()
	default:
		p.addRolloutSteps()
	}
}

// addKeepSteps plans the changes that keep the job, and what remains of its rollout.
func (p *Plan) addKeepSteps() {
	current, rollout := p.current, p.current.Rollout
	if current.IsActive() && (p.changes.has(options.InFlight) || len(current.PendingScalingOptions) > 0) {
		p.Steps = []Step{ScaleStep{p.changes.byClass[options.InFlight]}}
	}
	hasChecks := p.policy.HealthCheck != nil || current.CanRestorePrevious() || rollout.RestorePointID != "" || p.usesSavepoints()
	isNewSuccessor := p.changes.successorMatches && current.Successor.Config != nil && hasChecks
	if current.Phase() == PhaseVerifying || current.IsActive() && isNewSuccessor {
		p.Steps = slices.Concat(p.Steps, []Step{RecordStep{StartsVerification: true}}, p.buildVerifySteps(rollout.Strategy))
		p.addRollback(rollout)
		return
	}
	p.Steps = append(p.Steps, RecordStep{})
	needsWait := p.desired.IsUnknown(options.WaitUntil) || !current.HasReachedState(p.desired.Text(options.WaitUntil))
	if !current.IsFinished() && (len(p.Steps) > 1 || needsWait) {
		p.Steps = append(p.Steps, WaitStep{})
	}
	p.Steps = append(p.Steps, p.buildRetireSteps()...)
}

// addStopSteps plans desired_state = "stopped".
func (p *Plan) addStopSteps() {
	current := p.current
	stop := buildStopStep(p.desired)
	isStopAccepted := current.State.IsStopping() && GetPolicy(current.Options).Stopped
	if len(current.RetiringJobs) > 0 && !isStopAccepted {
		p.Steps = append(p.Steps, StopStep{Target: AllRetiringJobs, Mode: stop.Mode, SkipWait: stop.SkipWait})
	}
	if current.IsActive() && !isStopAccepted || current.PendingLaunch != nil {
		p.Steps = append(p.Steps, stop, CommitStep{})
	}
	p.Steps = append(p.Steps, RecordStep{DefersRun: current.IsBatch() && p.changes.needsLaunch()})
}

func buildStopStep(config *options.Resolved) StopStep {
	return StopStep{Mode: config.Text(options.OnDelete), SkipWait: config.Is(options.SkipWaitOnTermination)}
}

func buildDestroySteps(current *Record) []Step {
	if current.Options.Text(options.DeletionPolicy) == options.PolicyAbandon {
		return []Step{RemoveStep{}}
	}
	var steps []Step
	stop := buildStopStep(current.Options)
	if current.PendingLaunch != nil {
		steps = append(steps, ResumeStep{})
	}
	if current.PendingLaunch != nil || current.ID != "" && current.State != Done && !current.State.IsStopped() {
		steps = append(steps, stop)
	}
	if current.PendingLaunch != nil || len(current.RetiringJobs) > 0 {
		stop.Target = AllRetiringJobs
		steps = append(steps, stop)
	}
	return append(steps, RemoveStep{})
}
