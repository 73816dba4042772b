package resources

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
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

// googleKinds are hashicorp/google's resources. They are matched by type alone, since OpenTofu
// does not send the source provider's full address.
var googleKinds = map[string]options.Kind{
	"google_dataflow_job":               options.Classic,
	"google_dataflow_flex_template_job": options.Flex,
}

func (r *jobResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: r.moveFromGoogle}}
}

func (r *jobResource) moveFromGoogle(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	kind, known := googleKinds[req.SourceTypeName]
	if !known {
		return
	}
	const summary = "Unable to move the job"
	if kind != r.kind {
		resp.Diagnostics.AddError(summary, fmt.Sprintf("A %s is a %s. Move it to a %s.", req.SourceTypeName, kind, kind.Resource()))
		return
	}
	var source options.Config
	if req.SourceRawState != nil {
		_ = json.Unmarshal(req.SourceRawState.JSON, &source) // invalid JSON leaves the ID empty
	}
	id := cmp.Or(source.Text(jobIDAttribute), source.Text(idAttribute))
	if id == "" {
		resp.Diagnostics.AddError(summary,
			"The state of the "+req.SourceTypeName+" holds no job ID. Remove it with `terraform state rm`, and import the job.")
		return
	}
	status := job.Status{Ref: job.Ref{ID: id}, State: job.State(source.Text(stateAttribute)), Type: job.Type(source.Text(typeAttribute))}
	config, labels := options.Resolve(kind, convertMovedConfig(kind, source)), dataflow.FilterUserLabels(decodeLabels(source))
	moved := job.NewMovedRecord(&dataflow.Driver{}, config, status, labels) // Terraform moves state before it configures the provider
	resp.Diagnostics = r.writeRecord(ctx, moved, storage{&resp.TargetState, resp.TargetIdentity, resp.TargetPrivate})
}

func convertMovedConfig(kind options.Kind, source options.Config) options.Config {
	if kind == options.Classic {
		source[options.TempLocation] = source["temp_gcs_location"]
	}
	// Schema version 0 keeps the service's labels among the user's.
	if labels, ok := source[options.Labels].(map[string]any); ok {
		maps.DeleteFunc(labels, func(key string, _ any) bool { return !options.IsUserLabel(key) })
	}
	// An option in parameters is also in its attribute, but there as the service shows it.
	fromParameters := options.Resolve(kind, options.Config{options.Parameters: source[options.Parameters]})
	config := options.Config{}
	for name, value := range source {
		option := options.Lookup(kind, name)
		if option != nil && option.IsPipelineOption() && option.Type < options.List && fromParameters.Has(name) {
			continue
		}
		if (name == job.TimeoutsBlock || option != nil) && !options.IsZero(value) {
			config[name] = value
		}
	}
	return config
}
