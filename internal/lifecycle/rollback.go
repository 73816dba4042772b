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
