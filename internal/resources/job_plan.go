package resources

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

func (r *jobResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	r.planChange(ctx, req, resp.Private, resp)
}

// planChange runs again at apply and must then plan the same values, so only template_digest
// depends on a response, and none on the clock. It sets every computed and write-only attribute, since FastPathServer sets none.
func (r *jobResource) planChange(
	ctx context.Context, req resource.ModifyPlanRequest, private privateKeys, resp *resource.ModifyPlanResponse,
) {
	executor := r.provider.Executor
	var change lifecycle.Change
	if req.State.Raw.IsNull() {
		change.Replaced, resp.Diagnostics = r.readReplacedRecord(ctx, private)
	} else {
		change.Current, resp.Diagnostics = r.readRecord(ctx, req.State.Raw, private)
	}
	if resp.Diagnostics.HasError() {
		return
	}
	if req.Plan.Raw.IsNull() {
		if change.Current != nil {
			resp.Diagnostics.Append(tf.ConvertDiagnostics(executor.CheckDestroy(ctx, change.Current))...)
		}
		return
	}

	change.Configured = options.Resolve(r.kind, decodeInputs(req.Config.Raw))
	platform := executor.SelectDriver(change.Configured)
	if resp.Diagnostics.Append(checkImportedRunner(change.Configured, change.Current, platform)...); resp.Diagnostics.HasError() {
		return
	}
	planned := r.provider.Defaults.GetDefaultedAttributes(change.Configured, change.Current, platform)
	if r.kind == options.FlinkJar {
		computed, diagnostics := r.provider.Flink.ComputeInputs(change.Configured)
		if resp.Diagnostics.Append(tf.ConvertDiagnostics(diagnostics)...); resp.Diagnostics.HasError() {
			return
		}
		maps.Copy(planned, computed)
	}
	change.Desired = executor.ApplyDefaultOptions(ctx, change.Current, change.Configured.With(planned))
	plan := job.BuildPlan(change.Current, change.Desired)
	resp.Diagnostics.Append(tf.ConvertDiagnostics(executor.CheckChange(ctx, change, plan))...)
	for _, attribute := range plan.ReplaceAttributes {
		if attribute == options.DefaultOptions {
			attribute = optionsAttribute
		}
		resp.RequiresReplace.Append(tf.ParsePath(attribute))
	}
	prior := tf.Decode(req.State.Raw)
	maps.Copy(planned, r.planOutputs(ctx, change, plan, prior))
	for _, name := range writeOnlyAttributes {
		planned[name] = nil
	}
	attributes := maps.Clone(change.Configured.Config())
	maps.Copy(attributes, planned)
	planned[plannedActionAttribute] = r.planAction(change, plan, prior, attributes)
	resp.Plan.Raw = tf.Overlay(req.Plan.Raw, planned)
	if change.Current == nil {
		stored, _ := readPrivateState(ctx, private) // readReplacedRecord has decoded it
		stored.PlannedLaunch = executor.DescribeLaunch(ctx, change, plan, planned.Text(templateDigestAttribute))
		resp.Diagnostics.Append(writePrivateState(ctx, private, stored)...)
	}
}
