package resources

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/wait"
)

type snapshotResource struct{ baseResource }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
} = (*snapshotResource)(nil)

func (r *snapshotResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := decodeSnapshot(req.Plan.Raw)
	ttl, _ := job.ParseSnapshotTTL(plan.Text(ttlAttribute)) // validated
	request := job.SnapshotRequest{Description: plan.Text(descriptionAttribute), TTL: ttl, IncludeSources: plan.Config[sourcesAttribute] == true}
	snapshot, err := r.provider.Executor.CreateSnapshot(ctx, plan.getJobRef(), request, job.GetTimeout(plan.Config, "create"))
	if snapshot.ID != "" {
		resp.State.Raw = writeSnapshot(req.Plan.Raw, snapshot)
	}
	switch {
	case snapshot.ID != "" && errors.Is(err, wait.ErrInterrupted):
		resp.Diagnostics.AddWarning(fmt.Sprintf("Snapshot %s is not yet ready", snapshot.ID), "The run was interrupted. The next apply continues waiting for it.")
	case err != nil:
		resp.Diagnostics = tf.ConvertError(fmt.Sprintf("Unable to snapshot job %q", plan.Text(jobNameAttribute)), err)
	}
}

func (r *snapshotResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := decodeSnapshot(req.State.Raw)
	if state.Text(stateAttribute) == job.SnapshotDeleted || !r.provider.Defaults.CanCallService() {
		return
	}
	snapshot, err := r.provider.Dataflow.GetSnapshot(ctx, state.getLocation(), state.getSnapshot())
	switch {
	case err != nil:
		resp.Diagnostics = tf.ConvertError("Unable to read snapshot "+state.Text(idAttribute), err)
	case snapshot.State == job.SnapshotFailed:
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
	latest, err := r.provider.Executor.WaitForSnapshot(ctx, plan.getJobRef(), snapshot, job.GetTimeout(plan.Config, "create"))
	resp.State.Raw = writeSnapshot(req.Plan.Raw, job.Snapshot{State: latest.State})
	if err != nil {
		resp.Diagnostics = tf.ConvertError(fmt.Sprintf("Snapshot %s is not ready", snapshot.ID), err)
	}
}

func (r *snapshotResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := decodeSnapshot(req.State.Raw)
	if resp.Diagnostics = state.checkDeletionPolicy(); state.getDeletionPolicy() != options.PolicyDelete || state.Text(stateAttribute) == job.SnapshotDeleted {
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
	var snapshot job.Snapshot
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
	attributes[ttlAttribute], attributes[descriptionAttribute] = tf.NullIfEmpty(snapshot.TTL), tf.NullIfEmpty(snapshot.Description)
	if snapshot.IncludesSources {
		attributes[sourcesAttribute] = true
	}
	resp.State.Raw = tf.Encode(resp.State.Raw.Type(), attributes)
}
