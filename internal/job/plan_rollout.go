package job

import (
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
)

// addRolloutSteps plans a new job for one that is active.
func (p *Plan) addRolloutSteps() {
	current, needsLaunch := p.current, p.changes.needsLaunch()
	rollout := Rollout{Strategy: options.StrategyUpdate, Previous: p.getLastVerifiedRelease()}
	switch {
	case current.IsBatch() && needsLaunch:
		p.Steps = append(p.Steps, p.buildRestartSteps(options.Cancel)...)
		return
	case p.policy.Strategy == options.StrategyParallel && needsLaunch:
		rollout = Rollout{Strategy: options.StrategyParallel, Previous: current.toRelease()}
		p.Steps = append(p.Steps, p.buildRetireSteps()...) // so that at most two jobs run
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitParallel, rollout)...)
	case p.changes.has(options.Replace):
		rollout.Strategy = options.StrategySnapshot
		// A drain would emit results that the restored job emits again.
		p.Steps = append(p.Steps, PrepareStep{}, SnapshotStep{}, StopStep{Mode: options.Cancel, KeepsState: true})
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePoint, rollout)...)
	case p.desired.UsesServiceParallelUpdate():
		rollout = Rollout{}
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitServiceParallel, rollout)...)
	default:
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitUpdate, rollout)...)
		if p.mayDrainIfIncompatible() && p.permitsImplicitStop() {
			p.Fallbacks[Incompatible] = p.buildRestartSteps(p.getDrainMode())
		}
	}
	if current.Type == "" && current.PendingLaunch == nil && p.permitsImplicitStop() {
		p.Fallbacks[JobIsBatch] = p.buildRestartSteps(options.Cancel)
	}
	p.addRollback(rollout)
}

// addRelaunchSteps plans a new job for one that has terminated or is stopping.
func (p *Plan) addRelaunchSteps() {
	rollout := p.current.Rollout
	blocksName := func(retiring RetiringJob) bool {
		return retiring.NeedsStop() && retiring.Name == p.desired.Text(options.Name)
	}
	if slices.ContainsFunc(p.current.RetiringJobs, blocksName) {
		p.Steps = append(p.Steps, PrepareStep{}, p.buildRetireStep())
	}
	if rollout.RestorePointID == "" {
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitNew, Rollout{})...)
		return
	}
	rollout.Strategy = options.StrategySnapshot
	p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePoint, rollout)...)
	p.addRollback(rollout)
}

// addAbortSteps undoes an incomplete parallel rollout whose job is not the desired one, and plans from the previous job.
func (p *Plan) addAbortSteps() {
	restored := *p.current
	restored.RestorePrevious()
	restored.RetiringJobs = nil // the abort steps stop them
	next := BuildPlan(&restored, p.desired)
	next.Steps, next.current, next.restored = slices.Concat(p.buildAbortSteps(), next.Steps), p.current, &restored
	if len(next.ReplaceAttributes) > 0 {
		// Terraform compares the attributes with state, which holds the current job.
		next.ReplaceAttributes = p.changes.replaceAttributes
	}
	*p = next
}

// buildAbortSteps does not wait for the drain, which never ends for a job that fails on its input. State tracks the job until it ends.
func (p *Plan) buildAbortSteps() []Step {
	return []Step{RestoreStep{}, StopStep{Target: RetiringJobs, Mode: p.desired.Text(options.OnDelete), SkipWait: true}}
}

// ForbidsConfiguredDrain reports whether deletion_policy overrides on_incompatible_update.
func (p Plan) ForbidsConfiguredDrain() bool {
	return p.mayDrainIfIncompatible() && !p.permitsImplicitStop()
}

func (p Plan) mayDrainIfIncompatible() bool {
	return p.desired.Text(options.OnIncompatibleUpdate) == options.DrainAndRelaunch || p.desired.IsUnknown(options.OnIncompatibleUpdate)
}

// permitsImplicitStop reports whether deletion_policy lets a fallback stop the current job.
func (p Plan) permitsImplicitStop() bool {
	return !slices.ContainsFunc([]*options.Resolved{p.current.Options, p.desired}, func(config *options.Resolved) bool {
		return config.Text(options.DeletionPolicy) == options.PolicyPrevent || config.Text(options.DeletionPolicy) == options.PolicyAbandon
	})
}

func (p *Plan) getDrainMode() string {
	if p.desired.Text(options.OnDelete) == options.DrainThenCancel {
		return options.DrainThenCancel
	}
	return options.Drain
}

// getLastVerifiedRelease returns the release to which a rollback returns.
func (p *Plan) getLastVerifiedRelease() *Release {
	rollout := p.current.Rollout
	revertsUpdate := p.current.Successor != nil && !p.changes.successorMatches && !p.policy.KeepsExternalUpdates
	if (rollout.State == Verifying || revertsUpdate) && rollout.Previous != nil && rollout.Strategy == options.StrategyUpdate {
		return rollout.Previous
	}
	return p.current.toRelease()
}

func (p *Plan) buildLaunchSteps(mode SubmitMode, rollout Rollout) []Step {
	submit := SubmitStep{Mode: mode}
	steps := []Step{PromoteStep{}, RecordStep{}, ScaleStep{}}
	if !p.policy.TracksRollout && !mode.restoresState() {
		return slices.Concat([]Step{submit}, steps, []Step{WaitStep{}}, p.buildRetireSteps())
	}
	submit.Rollout = rollout
	submit.Rollout.State = Verifying
	return slices.Concat([]Step{submit}, steps, p.buildVerifySteps(rollout.Strategy))
}

func (p *Plan) buildRestartSteps(stopMode string) []Step {
	return append([]Step{PrepareStep{}, StopStep{Mode: stopMode}}, p.buildLaunchSteps(SubmitNew, Rollout{})...)
}

// buildVerifySteps completes a rollout whose new job has been promoted.
func (p *Plan) buildVerifySteps(strategy string) []Step {
	var steps []Step
	switch {
	case p.policy.HealthCheck != nil:
		steps = append(steps, CheckHealthStep{*p.policy.HealthCheck})
	case strategy == options.StrategyParallel:
		// RUNNING precedes worker startup, so the previous job must run until the workers are ready.
		steps = append(steps, CheckHealthStep{HealthCheck{Timeout: getHealthTimeout(p.desired)}})
	case strategy != "":
		steps = append(steps, WaitStep{Until: options.WaitRunning})
	}
	retireSteps := p.buildRetireSteps()
	if strategy == options.StrategyParallel {
		retireSteps = []Step{OverlapStep{p.policy.Overlap}, p.buildRetireStep()}
	}
	if len(steps) == 0 {
		return slices.Concat([]Step{WaitStep{}}, retireSteps, []Step{CommitStep{}})
	}
	return slices.Concat(steps, retireSteps, []Step{CommitStep{}, WaitStep{}})
}

// buildRetireSteps stops the jobs that an earlier run left running.
func (p *Plan) buildRetireSteps() []Step {
	if p.current == nil || !slices.ContainsFunc(p.current.RetiringJobs, RetiringJob.NeedsStop) {
		return nil
	}
	return []Step{p.buildRetireStep()}
}

func (p *Plan) buildRetireStep() Step {
	stop := buildStopStep(p.desired)
	stop.Target = RetiringJobs
	return stop
}

// addRollback adds the fallbacks that return to rollout.Previous.
func (p *Plan) addRollback(rollout Rollout) {
	if !p.policy.Rollback || rollout.Previous == nil {
		return
	}
	startSteps := []Step{PromoteStep{}, ScaleStep{}, WaitStep{Until: options.WaitRunning}}
	buildSteps := func(mode SubmitMode) []Step {
		return append([]Step{SubmitStep{Mode: mode, Release: rollout.Previous}}, startSteps...)
	}
	previous := options.Resolve(p.desired.Kind, rollout.Previous.Config)
	switch {
	case rollout.Strategy == options.StrategyParallel:
		p.Fallbacks[StartFailed], p.Fallbacks[Unhealthy] = p.buildAbortSteps(), p.buildAbortSteps()
	case previous.ComputeLaunchHash().Matches(p.desired.ComputeLaunchHash(), false):
	case !p.canRepeatLaunch(previous, rollout.Previous.Source):
	case rollout.Strategy == options.StrategySnapshot:
		// The Rollout keeps the snapshot until the previous launch runs.
		verifying := Rollout{State: Verifying, Strategy: rollout.Strategy}
		submit := SubmitStep{Mode: SubmitFromRestorePoint, Release: rollout.Previous, Rollout: verifying}
		steps := slices.Concat([]Step{StopStep{Target: CandidateJob, Mode: options.Cancel}, submit}, startSteps, []Step{CommitStep{}})
		p.Fallbacks[StartFailed], p.Fallbacks[Unhealthy] = steps, steps
	default:
		p.Fallbacks[StartFailed], p.Fallbacks[Unhealthy] = buildSteps(SubmitNew), buildSteps(SubmitUpdate)
	}
}

// canRepeatLaunch reports whether the configuration leaves the previous launch reproducible. It sets
// NoRollbackReason if not.
func (p *Plan) canRepeatLaunch(previous *options.Resolved, source *Source) bool {
	changes := options.Diff(previous, p.desired)
	isChanged := func(isSelected func(*options.Option) bool) bool {
		return slices.ContainsFunc(changes, func(change options.Change) bool { return isSelected(change.Option) })
	}
	changesOnlyTriggers := isChanged(func(option *options.Option) bool { return option.Name == options.Triggers }) &&
		!isChanged((*options.Option).IsSource)
	switch {
	case source == nil:
		p.NoRollbackReason = "State does not identify the code that the previous job was launched from."
	case isChanged((*options.Option).IsSecretVersion):
		p.NoRollbackReason = "A write-only attribute has a new version, and the provider does not store the previous values."
	case !source.SelfContained && !p.usesSavepoints() && changesOnlyTriggers:
		p.NoRollbackReason = "triggers changes and the path of the code does not, so the previous code has been overwritten."
	}
	return p.NoRollbackReason == ""
}

// GetRollbackRelease returns the release that a rollback launches again, or nil.
func (p Plan) GetRollbackRelease() *Release {
	submit, _ := FindStep[SubmitStep](p.Fallbacks[Unhealthy])
	return submit.Release
}
