package resources

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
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
	resp.Diagnostics = state.checkDeletionPolicy()
	if state.getDeletionPolicy() != options.PolicyDelete || state.Text(stateAttribute) == dataflow.SnapshotDeleted {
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
	maps.Copy(attributes, location.ToConfig())
	attributes[jobNameAttribute], attributes[dataflow.TTLAttribute] = tf.NullIfEmpty(jobName), tf.NullIfEmpty(snapshot.TTL)
	attributes[dataflow.DescriptionAttribute] = tf.NullIfEmpty(snapshot.Description)
	if snapshot.IncludesSources {
		attributes[dataflow.SourcesAttribute] = true
	}
	resp.State.Raw = tf.Encode(resp.State.Raw.Type(), attributes)
}

func (r *snapshotResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	prior, config := decodeSnapshot(req.State.Raw), decodeSnapshot(req.Config.Raw)
	if req.Plan.Raw.IsNull() {
		resp.Diagnostics = prior.checkDeletionPolicy()
		return
	}
	planned := options.Config{options.DeletionPolicy: options.PolicyAbandon}
	for _, name := range job.LocationAttributes {
		if planned[name] = prior.Config[name]; planned[name] == nil {
			planned[name] = r.provider.Defaults.GetDefaultLocation(name, nil)
		}
		if planned[name] == nil && config.Config[name] == nil {
			resp.Diagnostics.AddAttributeError(path.Root(name), "Missing project", diagnostic.FormatSentence(job.ErrMissingProject.Error()))
		}
	}
	maps.Copy(planned, config.Config)
	if next := (snapshotState{planned}); req.State.Raw.IsNull() {
		r.provider.Dataflow.RegisterPlannedSnapshot(next.getJobRef())
	} else {
		for name := range buildSnapshotOutputs(prior.getSnapshot()) {
			planned[name] = prior.Config[name]
		}
		if prior.getSnapshot().IsInProgress() {
			planned[stateAttribute] = options.Unknown{}
		}
		planSnapshotChange(prior, next, resp)
	}
	resp.Plan.Raw = tf.Overlay(req.Plan.Raw, planned)
}

// planSnapshotChange takes a new snapshot only when asked to, since a new ID replaces every job restored from it.
func planSnapshotChange(prior, planned snapshotState, resp *resource.ModifyPlanResponse) {
	imported := prior.Config[options.DeletionPolicy] == nil
	for name, changed := range map[string]bool{
		options.Project:  prior.getLocation().Project != planned.getLocation().Project,
		options.Region:   prior.getLocation().Region != planned.getLocation().Region,
		options.Triggers: !imported && !reflect.DeepEqual(prior.getTriggers(), planned.getTriggers()),
	} {
		if changed {
			resp.RequiresReplace.Append(path.Root(name))
		}
	}
	oldName, newName := prior.Text(jobNameAttribute), planned.Text(jobNameAttribute)
	if len(resp.RequiresReplace) > 0 {
		resp.Diagnostics.Append(prior.checkDeletionPolicy()...)
	} else if oldName != "" && newName != "" && oldName != newName {
		resp.Diagnostics.AddAttributeWarning(path.Root(jobNameAttribute), "No new snapshot will be taken",
			fmt.Sprintf("Snapshot %s is of the job %q, and is kept. Change triggers to take one of %q.", prior.Text(idAttribute), oldName, newName))
	}
}
