package resources

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// ImportState leaves the defaulted attributes, such as wait_until, null. The first plan therefore has a
// state-only update, after which an added or removed option is an ordinary change.
func (r *jobResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id, diags := r.parseImportID(req)
	if resp.Diagnostics = diags; diags.HasError() {
		return
	}
	result, err := r.provider.Dataflow.ImportJob(ctx, r.kind, id)
	if err != nil {
		resp.Diagnostics = tf.ConvertError(fmt.Sprintf("Unable to import job %q", id.Key), err)
		return
	}
	resp.Diagnostics = tf.ConvertDiagnostics(result.Diagnostics)
	resp.Diagnostics.Append(r.writeRecord(ctx, result.Record, storage{&resp.State, resp.Identity, resp.Private})...)
}

// checkImportedRunner fails if the default runner, which is local, would replace an imported job.
func checkImportedRunner(configured *options.Resolved, current *job.Record, platform job.Platform) diag.Diagnostics {
	setsRunner := configured.Config()[options.Runner] != nil || configured.IsUnknown(options.Runner)
	if setsRunner || current == nil || current.Imported == nil || platform == current.Platform {
		return nil
	}
	return diag.Diagnostics{diag.NewAttributeErrorDiagnostic(path.Root(options.Runner), "Missing runner",
		`The imported job runs on Dataflow, and the default runner would stop it and run the program on this machine. Set runner = "dataflow".`)}
}

func (r *baseResource) parseImportID(req resource.ImportStateRequest) (dataflow.ImportID, diag.Diagnostics) {
	if defaults := r.provider.Defaults; !defaults.CanCallService() {
		return dataflow.ImportID{}, tf.ConvertError("Unable to import", defaults.NewUnknownAttributesError())
	}
	if req.ID == "" && req.Identity != nil {
		identity := tf.Decode(req.Identity.Raw)
		if key := identity.Text(jobIDAttribute); key != "" {
			return dataflow.ImportID{Location: job.GetLocation(identity), Key: key}, nil
		}
	}
	id, err := dataflow.ParseImportID(req.ID)
	if err != nil {
		return id, tf.ConvertError("Invalid import ID", err)
	}
	return id, nil
}

// flinkJobResource is a jobResource whose jobs are imported from their cluster.
type flinkJobResource struct{ jobResource }

// MoveState accepts no other resource's state.
func (*flinkJobResource) MoveState(context.Context) []resource.StateMover { return nil }

func (r *flinkJobResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	importID := req.ID
	if importID == "" && req.Identity != nil {
		identity := tf.Decode(req.Identity.Raw)
		importID = strings.TrimPrefix(identity.Text(options.Endpoint)+"/"+identity.Text(jobIDAttribute), "/")
	}
	record, err := r.provider.Flink.ImportJob(ctx, importID)
	if err != nil {
		resp.Diagnostics = tf.ConvertError(fmt.Sprintf("Unable to import job %q", importID[strings.LastIndex(importID, "/")+1:]), err)
		return
	}
	resp.Diagnostics = r.writeRecord(ctx, record, storage{&resp.State, resp.Identity, resp.Private})
}
