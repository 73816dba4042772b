package resources

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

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
