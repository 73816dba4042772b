package resources

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/namedjob"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

type snapshotResource struct{ baseResource }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
} = (*snapshotResource)(nil)

func (r *snapshotResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := decodeSnapshot(req.Plan.Raw)
	snapshot, result := r.getSourceJob(plan).TakeSnapshot(ctx, dataflow.NewSnapshotRequest(plan.Config))
	if snapshot.ID != "" {
		resp.State.Raw = writeSnapshot(req.Plan.Raw, snapshot)
	}
	if snapshot.ID != "" && snapshot.IsInProgress() && ctx.Err() != nil {
		resp.Diagnostics.AddWarning(fmt.Sprintf("Snapshot %s is not yet ready", snapshot.ID),
			"The run was interrupted. The next apply continues waiting for it.")
		return
	}
	resp.Diagnostics = tf.ConvertDiagnostics(result.Diagnostics)
}

func (r *snapshotResource) getSourceJob(plan snapshotState) namedjob.Job {
	return namedjob.Job{Provider: r.provider, Ref: plan.getJobRef(), Timeout: job.GetTimeout(plan.Config, "create")}
}

func (r *snapshotResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := decodeSnapshot(req.State.Raw)
	if state.Text(stateAttribute) == dataflow.SnapshotDeleted || !r.provider.Defaults.CanCallService() {
		return
	}
	snapshot, err := r.provider.Dataflow.GetSnapshot(ctx, state.getLocation(), state.getSnapshot())
	switch {
	case err != nil:
		resp.Diagnostics = tf.ConvertError("Unable to read snapshot "+state.Text(idAttribute), err)
	case snapshot.State == dataflow.SnapshotFailed:
		resp.Diagnostics.AddWarning(fmt.Sprintf("Snapshot %s failed", snapshot.ID), "A new one will be taken.")
		resp.State.RemoveResource(ctx)
	default:
		resp.State.Raw = writeSnapshot(req.State.Raw, snapshot)
	}
}

func (r *snapshotResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, snapshot := decodeSnapshot(req.Plan.Raw), decodeSnapshot(req.State.Raw).getSnapshot()
	resp.State.Raw = req.Plan.Raw
	if !snapshot.IsInProgress() {
		return
	}
	latest, result := r.getSourceJob(plan).WaitForSnapshot(ctx, snapshot)
	resp.State.Raw = writeSnapshot(req.Plan.Raw, dataflow.Snapshot{State: latest.State})
	for _, failure := range result.Diagnostics {
		resp.Diagnostics.AddError(fmt.Sprintf("Snapshot %s is not ready", snapshot.ID), failure.Detail)
	}
}

func (r *snapshotResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := decodeSnapshot(req.State.Raw)
	if resp.Diagnostics = state.checkDeletionPolicy(); state.getDeletionPolicy() != options.PolicyDelete || state.Text(stateAttribute) == dataflow.SnapshotDeleted {
		return
	}
	if err := r.provider.Dataflow.DeleteSnapshot(ctx, state.getLocation(), state.Text(idAttribute)); err != nil {
		resp.Diagnostics = tf.ConvertError("Unable to delete snapshot "+state.Text(idAttribute), err)
	}
}

// ImportState leaves deletion_policy null, which tells the first plan not to count triggers as changed.
func (r *snapshotResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id, diags := r.parseImportID(req)
	if resp.Diagnostics = diags; diags.HasError() {
		return
	}
	var snapshot dataflow.Snapshot
	var jobName string
	location, err := r.provider.Defaults.ResolveLocation(id.Location, nil)
	if err == nil {
		snapshot, jobName, err = r.provider.Dataflow.ImportSnapshot(ctx, location, id.Key)
	}
	if err != nil {
		resp.Diagnostics = tf.ConvertError("Unable to import snapshot "+id.Key, err)
		return
	}
	attributes := buildSnapshotOutputs(snapshot)
	attributes[options.Project], attributes[options.Region], attributes[jobNameAttribute] = location.Project, location.Region, tf.NullIfEmpty(jobName)
	attributes[dataflow.TTLAttribute], attributes[dataflow.DescriptionAttribute] = tf.NullIfEmpty(snapshot.TTL), tf.NullIfEmpty(snapshot.Description)
	if snapshot.IncludesSources {
		attributes[dataflow.SourcesAttribute] = true
	}
	resp.State.Raw = tf.Encode(resp.State.Raw.Type(), attributes)
}
