package resources

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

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
