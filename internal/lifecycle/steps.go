package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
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

// runFallback runs the plan's fallback for err. It returns err if there is none.
func (op *Operation) runFallback(ctx context.Context, plan job.Plan, err error) error {
	condition := op.getCondition(err)
	steps := plan.Fallbacks[condition]
	switch {
	case condition == job.Incompatible && plan.ForbidsConfiguredDrain():
		return backend.WithAdvice(err, `on_incompatible_update does not drain a job unless its deletion_policy is "DELETE".`)
	case steps == nil || ctx.Err() != nil:
		return err
	case condition == job.Incompatible:
		op.warnAboutError("could not be updated", err, "The update is incompatible, so the job is drained and launched again, without its state.")
		return op.runSteps(ctx, steps)
	}
	return op.rollBack(ctx, steps, err)
}

// getCondition returns the condition that err shows, or zero.
func (op *Operation) getCondition(err error) job.Condition {
	record := op.Record
	awaitsRestore := record.Rollout.RestorePointID != "" && !record.IsActive() && record.PendingLaunch == nil
	switch {
	case errors.Is(err, errIncompatible):
		return job.Incompatible
	case errors.Is(err, errUnhealthy):
		return job.Unhealthy
	case errors.Is(err, errJobTerminated) && record.State == job.Failed, // a job that someone stopped is not launched again
		errors.Is(err, errSubmitFailed) && awaitsRestore:
		return job.StartFailed
	}
	return 0
}

// rollBack runs the steps that undo a failed release. It returns cause, with the outcome of those steps.
func (op *Operation) rollBack(ctx context.Context, steps []job.Step, cause error) error {
	// The cause is formatted now, while the record still describes the failed job.
	detail := op.formatErrorDetail(cause)
	op.StartStep(ctx, "rolling back")
	if err := op.runSteps(ctx, steps); err != nil {
		return formattedError(diagnostic.JoinParagraphs(detail, "The rollback failed too.", op.formatErrorDetail(err)))
	}
	outcome := "Job %s runs the previous launch, with the pipeline's state."
	switch submit, submits := job.FindStep[job.SubmitStep](steps); {
	case !submits:
		outcome = "The previous job, %s, was never stopped."
	case submit.Mode == job.SubmitNew:
		outcome = "Job %s runs the previous launch. It started without pipeline state, which was lost with the failed job."
	case op.Record.RestoredFrom != "":
		outcome = "Job %s runs the previous launch, restored from " + strings.ReplaceAll(op.Record.RestoredFrom, "%", "%%") + "."
	case submit.Mode == job.SubmitFromRestorePoint:
		outcome = "Job %s runs the previous launch, restored from the snapshot."
	}
	return formattedError(diagnostic.JoinParagraphs(detail, "The release was rolled back. "+fmt.Sprintf(outcome, op.Record.ID)))
}

// selectRelease makes release the configuration that the remaining steps launch, with the configured write-only values.
func (op *Operation) selectRelease(release *job.Release) {
	op.desired = options.Resolve(op.desired.Kind, release.Config).WithSecretsOf(op.desired)
	op.redactor.AddSecrets(release.Config.FindLikelySecrets()...)
	op.expectedDigest, op.preparedRequest = "", nil
}
