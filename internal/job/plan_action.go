package job

import (
	"errors"
	"fmt"
	"slices"
)

// Action summarizes a plan, as the value of planned_action.
type Action string

// The actions.
const (
	ActionNone     Action = "none"
	ActionWait     Action = "wait"
	ActionScale    Action = "scale"
	ActionUpdate   Action = "update"
	ActionLaunch   Action = "launch"
	ActionRelaunch Action = "relaunch"
	ActionRerun    Action = "rerun"
	ActionStop     Action = "stop"
)

// GetAction returns the worst outcome of the plan, unless the new job fails. An update counts as such only if it
// stops no job without that job's state, also in its fallbacks.
func (p Plan) GetAction() Action {
	action := p.getStepsAction()
	losesState := func(step Step) bool {
		stop, isStop := step.(StopStep)
		return isStop && !stop.KeepsState
	}
	switch {
	case action != ActionUpdate:
	case p.Fallbacks[Incompatible] != nil, p.SubmitsJob() && slices.ContainsFunc(p.Steps, losesState):
		return ActionRelaunch
	case p.Fallbacks[JobIsBatch] != nil:
		return ActionRerun
	}
	return action
}

func (p Plan) getStepsAction() Action {
	submit, submits := FindStep[SubmitStep](p.Steps)
	switch {
	case submits && (p.current == nil || p.current.ID == "" || HasStep[RemoveStep](p.Steps)):
		return ActionLaunch
	case submits && p.current.IsBatch():
		return ActionRerun
	case submits && submit.Mode != SubmitUpdate && !submit.Mode.restoresState():
		return ActionRelaunch
	case submits || p.GetRollbackRelease() != nil:
		return ActionUpdate
	case HasStep[StopStep](p.Steps):
		return ActionStop
	case HasStep[ScaleStep](p.Steps):
		return ActionScale
	case p.IsStateOnly():
		return ActionNone
	}
	return ActionWait
}

// SubmitsJob reports whether the plan launches the desired configuration.
func (p Plan) SubmitsJob() bool { return HasStep[SubmitStep](p.Steps) }

// MayChangeJob reports whether the resource can have another job after the plan's steps.
func (p Plan) MayChangeJob() bool {
	return slices.ContainsFunc(p.Steps, func(step Step) bool {
		switch step.(type) {
		case SubmitStep, StopStep, ResumeStep, CommitStep:
			return true
		}
		return false
	})
}

// IsStateOnly reports whether the plan makes no call to the backend.
func (p Plan) IsStateOnly() bool { return len(p.Steps) == 1 && HasStep[RecordStep](p.Steps) }

// StopsCurrentJob reports whether the plan's steps stop an active job, or have the service stop it.
func (p Plan) StopsCurrentJob() bool {
	_, stops := findStop(p.Steps, CurrentJob)
	submit, _ := FindStep[SubmitStep](p.Steps)
	return stops || submit.Mode == SubmitParallel || submit.Mode == SubmitServiceParallel
}

// ErrPlanOutdated is returned if the job has changed so that the approved plan no longer applies.
var ErrPlanOutdated = errors.New("the job changed after the plan was made")

// Rebuild returns the plan for the refreshed job. It fails if that is more disruptive than p, the approved plan.
func (p Plan) Rebuild(refreshed Record) (Plan, error) {
	// A launch that is still pending left no job. The record keeps it only so that a new launch reuses its token.
	refreshed.DropPendingLaunch()
	rebuilt := BuildPlan(&refreshed, p.desired)
	if steps := p.Fallbacks[JobIsBatch]; steps != nil && refreshed.IsBatch() && rebuilt.SubmitsJob() {
		rebuilt.Steps, rebuilt.ReplaceAttributes = steps, nil
		return rebuilt, nil
	}
	losesState := func(plan Plan) bool {
		return slices.Contains([]Action{ActionLaunch, ActionRelaunch, ActionRerun}, plan.getStepsAction())
	}
	approvesStop := p.StopsCurrentJob() || HasStep[StopStep](p.Steps)
	var effect string
	switch {
	case len(rebuilt.ReplaceAttributes) > 0:
		effect = "have to be replaced"
	case rebuilt.StopsCurrentJob() && !approvesStop:
		effect = "have to be stopped"
	case losesState(rebuilt) && !losesState(p):
		effect = "be launched again without its pipeline state"
	case rebuilt.SubmitsJob() && !p.SubmitsJob():
		effect = "need a new launch"
	default:
		if _, approved := p.Fallbacks[Incompatible]; !approved {
			delete(rebuilt.Fallbacks, Incompatible)
		}
		return rebuilt, nil
	}
	return rebuilt, fmt.Errorf("%w, and would now %s. Nothing was stopped or launched. Make a new plan", ErrPlanOutdated, effect)
}
