package job

import (
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// This file plans the launches of a streaming job on a platform with SavesStateOnStop. Each continues from the
// state of the job before it.

// usesSavepoints reports whether the current job's pipeline state passes to its successor through a savepoint.
func (p Plan) usesSavepoints() bool {
	return p.current != nil && p.current.SavesStateOnStop() && p.current.ID != "" && !p.current.IsBatch()
}

// hasNewRestoreFrom reports whether restore_from names, or may name, state that has not been restored.
func (p Plan) hasNewRestoreFrom() bool {
	return p.usesSavepoints() && (p.desired.IsUnknown(options.RestoreFrom) || p.current.getNewRestoreFrom(p.desired) != "")
}

// addSavepointSteps plans a job that continues from the current one, which is first stopped if it is active.
func (p *Plan) addSavepointSteps() {
	current := p.current
	rollout := Rollout{Strategy: options.StrategySnapshot, Previous: current.toRelease()}
	if earlier := current.Rollout; earlier.Previous != nil && (earlier.State != "" || current.State != Running) {
		rollout.Previous = earlier.Previous // the current job has not passed its checks
	}
	p.Steps = append(p.Steps, PrepareStep{})
	switch {
	case current.KeepsRunning():
		p.Steps = append(p.Steps, StopStep{Mode: options.Savepoint, KeepsState: true})
	case p.hasNewRestoreFrom():
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePath, Rollout{Strategy: rollout.Strategy})...)
		return
	case current.State == Drained && current.GetSavepointPath() != current.Options.Text(options.RestoreFrom), current.IsFinished():
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitNew, Rollout{})...)
		return
	case GetPolicy(current.Options).Stopped || current.State == Failed && current.Rollout.Previous == nil:
		rollout.Previous = nil // no release was running
	}
	p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePoint, rollout)...)
	p.addRollback(rollout)
}

// checkRestorable fails if the plan continues from a terminated job whose state is not known.
func (p Plan) checkRestorable() []diagnostic.Diagnostic {
	submit, _ := FindStep[SubmitStep](p.Steps)
	if !p.usesSavepoints() || submit.Mode != SubmitFromRestorePoint || p.current.IsActive() {
		return nil
	}
	if reason := p.current.getRestorePoint().LossReason; reason != "" {
		return p.current.NewErrors("has no state to continue from", reason,
			p.current.FormatMessages(p.current.Errors), p.current.FormatAdvice(AdviceRestore))
	}
	return nil
}

func (p Plan) describeSavepointLaunch(warn warnFunc) {
	current := p.current
	submit, _ := FindStep[SubmitStep](p.Steps)
	terminalState, messages := current.describeTerminalState(), current.FormatMessages(current.Errors)
	switch path := current.GetSavepointPath(); {
	case HasStep[StopStep](p.Steps):
		warn("will be stopped and restored from a savepoint", p.formatCause()+" needs a new job. "+
			"The apply checks the new pipeline, stops the job with a savepoint, and starts the new job from it.")
	case submit.Mode == SubmitFromRestorePath:
		warn("will be restored from restore_from", "Input since that savepoint or checkpoint is processed again.")
	case submit.Mode == SubmitNew || path == "":
		warn("will be launched again", terminalState, messages, "The new job starts without pipeline state.")
	default:
		warn("will be restored", "The job is not running. The new job starts from "+path+".", messages)
	}
}
