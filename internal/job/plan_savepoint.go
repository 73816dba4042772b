package job

import (
	"fmt"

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
	return p.usesSavepoints() && (p.desired.IsUnknown(options.RestoreFrom) || p.current.GetNewRestoreFrom(p.desired) != "")
}

// addSavepointSteps plans a job that continues from the current one, which is first stopped if it is active.
func (p *Plan) addSavepointSteps() {
	current := p.current
	rollout := Rollout{Strategy: options.StrategySnapshot, Previous: current.ToRelease()}
	if earlier := current.GetRollout(); earlier.Previous != nil && (earlier.State != "" || current.State != Running) {
		rollout.Previous = earlier.Previous // the current job has not passed its checks
	}
	p.Steps = append(p.Steps, PrepareStep{})
	switch {
	case !current.NeedsRelaunch() && current.IsActive():
		p.Steps = append(p.Steps, StopStep{Mode: options.Savepoint, KeepsState: true})
	case p.hasNewRestoreFrom():
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromRestorePath, Rollout{Strategy: rollout.Strategy})...)
		return
	case current.State == Drained && current.GetSavepointPath() != current.Options.Text(options.RestoreFrom), current.IsFinished():
		p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitNew, Rollout{})...)
		return
	case GetPolicy(current.Options).Stopped || current.State == Failed && current.GetRollout().Previous == nil:
		rollout.Previous = nil // no release was running
	}
	p.Steps = append(p.Steps, p.buildLaunchSteps(SubmitFromSnapshot, rollout)...)
	p.addRollback(rollout)
}

// checkRestorable fails if the plan continues from a terminated job whose state is not known.
func (p Plan) checkRestorable() []diagnostic.Diagnostic {
	submit, _ := FindStep[SubmitStep](p.Steps)
	if !p.usesSavepoints() || submit.Mode != SubmitFromSnapshot || p.current.IsActive() {
		return nil
	}
	if _, err := p.current.GetRestorePath(); err != nil {
		return []diagnostic.Diagnostic{p.current.NewError("has no state to continue from", diagnostic.FormatSentence(err.Error()),
			p.current.FormatMessages(p.current.Private.Errors), FormatRestoreAdvice(p.current.ID))}
	}
	return nil
}

// FormatRestoreAdvice returns the ways to continue after the state of job jobID was not found.
func FormatRestoreAdvice(jobID string) string {
	return diagnostic.JoinParagraphs(
		fmt.Sprintf("Set restore_from to a new savepoint or checkpoint path. A retained checkpoint is at CHECKPOINT_DIRECTORY/%s/chk-N. "+
			"If an apply stopped the job, its savepoint is in SAVEPOINT_DIRECTORY/stopped-%[1]s.", jobID),
		"To start with empty state, or to destroy the resource, run `terraform taint` on it first. -replace alone does not pass this check.")
}

func (p Plan) describeSavepointLaunch(warn warnFunc) {
	current := p.current
	submit, _ := FindStep[SubmitStep](p.Steps)
	terminalState, messages := describeTerminalState(current), current.FormatMessages(current.Private.Errors)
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
