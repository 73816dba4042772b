package resources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// jobResource implements every job resource. The kind selects its attributes.
type jobResource struct {
	baseResource
	kind options.Kind
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
	list.ListResourceWithConfigure
} = (*jobResource)(nil)

func (r *jobResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	resp.Diagnostics = r.validateConfig(req.Config.Raw)
}

func (r *jobResource) validateConfig(config tftypes.Value) diag.Diagnostics {
	return tf.ConvertDiagnostics(options.Resolve(r.kind, decodeInputs(config)).Validate())
}

var writeOnlyAttributes = []string{options.SecretParameters, options.SecretEnvironment}

// resolveDesiredOptions returns the planned inputs with the provider's default options, and with the write-only
// values, which only config holds. current is nil for a creation.
func (r *jobResource) resolveDesiredOptions(ctx context.Context, current *job.Record, plan, config tftypes.Value) *options.Resolved {
	desired, configured := decodeInputs(plan), decodeInputs(config)
	for _, name := range writeOnlyAttributes {
		if configured[name] != nil {
			desired[name] = configured[name]
		}
	}
	if desired[options.Name] == (options.Unknown{}) {
		delete(desired, options.Name)
	}
	return r.provider.Executor.ApplyDefaultOptions(ctx, current, options.Resolve(r.kind, desired))
}

func (r *jobResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	desired := r.resolveDesiredOptions(ctx, nil, req.Plan.Raw, req.Config.Raw)
	result := r.provider.Executor.CreateJob(ctx, desired, tf.Decode(req.Plan.Raw).Text(templateDigestAttribute))
	resp.Diagnostics = tf.ConvertDiagnostics(result.Diagnostics)
	if result.Record != nil {
		resp.Diagnostics.Append(writePlannedRecord(ctx, result.Record, req.Plan.Raw, storage{&resp.State, resp.Identity, resp.Private})...)
	}
}

func (r *jobResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics = r.refreshState(ctx, storage{&resp.State, resp.Identity, resp.Private})
}

func (r *jobResource) refreshState(ctx context.Context, stored storage) diag.Diagnostics {
	current, diags := r.readRecord(ctx, stored.state.Raw, stored.private)
	if diags.HasError() {
		return diags
	}
	diags.Append(tf.ConvertDiagnostics(r.provider.Executor.RefreshJob(ctx, current).Diagnostics)...)
	return append(diags, r.writeRecord(ctx, current, stored)...)
}

func (r *jobResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	current, diags := r.readRecord(ctx, req.State.Raw, req.Private)
	if resp.Diagnostics = diags; diags.HasError() {
		return
	}
	desired := r.resolveDesiredOptions(ctx, current, req.Plan.Raw, req.Config.Raw)
	result := r.provider.Executor.UpdateJob(ctx, current, desired, tf.Decode(req.Plan.Raw).Text(templateDigestAttribute))
	resp.Diagnostics.Append(tf.ConvertDiagnostics(result.Diagnostics)...)
	if target := (storage{&resp.State, resp.Identity, resp.Private}); resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(r.writeRecord(ctx, result.Record, target)...)
	} else {
		resp.Diagnostics.Append(writePlannedRecord(ctx, result.Record, req.Plan.Raw, target)...)
	}
}

func (r *jobResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	current, diags := r.readRecord(ctx, req.State.Raw, req.Private)
	if resp.Diagnostics = diags; diags.HasError() {
		return
	}
	stored, _ := readPrivateState(ctx, req.Private) // readRecord has decoded it
	result := r.provider.Executor.DeleteJob(ctx, current, stored.PlannedLaunch)
	if resp.Diagnostics.Append(tf.ConvertDiagnostics(result.Diagnostics)...); resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(r.writeRecord(ctx, result.Record, storage{&resp.State, resp.Identity, resp.Private})...)
	}
}
