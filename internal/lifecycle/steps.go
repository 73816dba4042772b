package lifecycle

import (
	"context"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/job"
)

// runApprovedPlan runs the plan that Terraform showed. The job may have changed since, so a plan that
// launches or stops a job is first rebuilt from the job's present state.
func (op *Operation) runApprovedPlan(ctx context.Context, approved job.Plan) error {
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
	if op.status != nil {
		op.Record.ApplyScalingDrift(op.status.Scaling)
	}
	plan, err := approved.Rebuild(*op.Record)
	if err != nil {
		return err
	}
	if !plan.SubmitsJob() {
		op.Record.DropPendingLaunch()
	}
	return op.runPlan(ctx, plan)
}

func (op *Operation) runPlan(ctx context.Context, plan job.Plan) error {
	return op.runFallback(ctx, plan, op.runSteps(ctx, plan.Steps))
}

func (op *Operation) runSteps(ctx context.Context, steps []job.Step) error {
	for i, step := range steps {
		if description := job.DescribeStep(step); description != "" {
			op.StartStep(ctx, description)
		}
		if err := op.runStep(ctx, step, steps[i+1:]); err != nil {
			return err
		}
	}
	return nil
}

func (op *Operation) runStep(ctx context.Context, step job.Step, remaining []job.Step) error {
	switch step := step.(type) {
	case job.ResumeStep:
		return op.resumeBeforeStop(ctx)
	case job.PrepareStep:
		submit, _ := job.FindStep[job.SubmitStep](remaining)
		request, err := op.prepareLaunch(ctx, submit)
		op.preparedRequest = &request
		return err
	case job.SnapshotStep:
		return op.saveState(ctx)
	case job.SubmitStep:
		return op.submitJob(ctx, step)
	case job.PromoteStep:
		return op.waitAndPromote(ctx)
	case job.RecordStep:
		op.isFirstVerification = step.StartsVerification && op.Record.Phase() != job.PhaseVerifying
		op.Record.SetAppliedOptions(op.desired, step)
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
		op.Record.EndRollout()
	case job.RemoveStep: // Terraform removes the resource when Delete succeeds
	default:
		return fmt.Errorf("the executor does not implement step %T", step)
	}
	return nil
}
