package lifecycle

import (
	"context"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/job"
)

// runApprovedPlan runs the plan that Terraform showed. The job may have changed since, so a plan that
// launches or stops a job is first rebuilt from the job's present state.
func (op *operation) runApprovedPlan(ctx context.Context, approved job.Plan) error {
	if !approved.MayChangeJob() {
		return op.runPlan(ctx, approved)
	}
	if err := op.resumePendingLaunch(ctx); err != nil {
		return op.runFallback(ctx, approved, err)
	}
	if err := op.refreshBeforeChange(ctx); err != nil {
		return err
	}
	if approved.SubmitsJob() {
		if err := op.waitUntilStable(ctx); err != nil {
			return err
		}
	}
	op.applyScalingDrift()
	// A launch that is still pending left no job. It is kept only so that a new launch reuses its token.
	refreshed := *op.record
	refreshed.Private.PendingLaunch = nil
	plan, err := approved.Rebuild(&refreshed)
	if err != nil {
		return err
	}
	if !plan.SubmitsJob() {
		op.record.Private.PendingLaunch = nil
	}
	return op.runPlan(ctx, plan)
}

func (op *operation) runPlan(ctx context.Context, plan job.Plan) error {
	return op.runFallback(ctx, plan, op.runSteps(ctx, plan.Steps))
}

func (op *operation) runSteps(ctx context.Context, steps []job.Step) error {
	for i, step := range steps {
		if description := describeStep(step); description != "" {
			op.startStep(ctx, description)
		}
		if err := op.runStep(ctx, step, steps[i+1:]); err != nil {
			return err
		}
	}
	return nil
}

func (op *operation) runStep(ctx context.Context, step job.Step, remaining []job.Step) (err error) {
	switch step := step.(type) {
	case job.ResumeStep:
		return op.resumeBeforeStop(ctx)
	case job.PrepareStep:
		submit, _ := job.FindStep[job.SubmitStep](remaining)
		op.preparedRequest, err = op.prepareLaunch(ctx, submit)
	case job.SnapshotStep:
		return op.takeRolloutSnapshot(ctx)
	case job.SubmitStep:
		return op.submitJob(ctx, step)
	case job.PromoteStep:
		return op.waitAndPromote(ctx)
	case job.RecordStep:
		op.recordOptions(step)
	case job.ScaleStep:
		return op.scaleJob(ctx, step)
	case job.WaitStep:
		return op.waitForStep(ctx, step)
	case job.CheckHealthStep:
		return op.checkHealth(ctx, step.Check)
	case job.OverlapStep:
		return op.waitForOverlap(ctx, step.Duration)
	case job.StopStep:
		if step.Target == job.RetiringJobs || step.Target == job.AllRetiringJobs {
			return op.stopRetiringJobs(ctx, step)
		}
		return op.stopJob(ctx, step)
	case job.RestoreStep:
		return op.restorePreviousJob(ctx)
	case job.CommitStep:
		op.record.Private.Rollout = nil
	case job.RemoveStep: // Terraform removes the resource when Delete succeeds
	default:
		return fmt.Errorf("the executor does not implement step %T", step)
	}
	return err
}

func (op *operation) recordOptions(step job.RecordStep) {
	record, rollout := op.record, op.record.GetRollout()
	if !step.DefersRun {
		record.Private.LastRunConfig = nil
	} else if record.Private.LastRunConfig == nil {
		record.Private.LastRunConfig = record.Options.Config()
	}
	record.SetAppliedOptions(op.desired)
	switch {
	case step.StartsVerification:
		op.isFirstVerification = rollout.State != job.Verifying
		rollout.State, record.Private.Rollout = job.Verifying, &rollout
	case rollout.State == "" && record.Private.Successor == nil || record.IsFinished():
		record.Private.Rollout = nil
	}
}

// describeStep returns the progress message of a step that can take long, or "".
func describeStep(step job.Step) string {
	switch step.(type) {
	case job.SnapshotStep:
		return "taking a snapshot"
	case job.SubmitStep:
		return "launching"
	case job.ResumeStep, job.PromoteStep:
		return "waiting for the new job to start"
	case job.WaitStep:
		return "waiting for the job"
	case job.CheckHealthStep:
		return "checking health"
	case job.OverlapStep:
		return "running both jobs"
	case job.StopStep:
		return "stopping"
	}
	return ""
}
