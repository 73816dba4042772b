package datasources

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

const updateAttribute = "update"

type optionsSource struct{ base }

func (*optionsSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		updateAttribute: schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether the flags update the running job of the same name. Default: `false`."},
		"args": schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The flags, one argument each and not quoted for any shell.",
		},
	}
	for _, option := range options.ListOptions(options.Program) {
		if option.IsPipelineOption() || option.Name == options.Language {
			attributes[option.Name] = tf.BuildInputAttribute(option, cmp.Or(helpOverrides[option.Name], option.Description()))
		}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Pipeline options, checked and spelled as one SDK's flags, for a program that Airflow, CI or a shell launches.",
		Attributes:          attributes,
	}
}

// helpOverrides replaces the table's help where that describes a resource's lifecycle.
var helpOverrides = map[string]string{
	options.Name:                 "The job's name. Default: made up by the SDK.",
	options.Project:              "The project that runs the job. Default: the provider's, on Dataflow.",
	options.Region:               "The Dataflow region that manages the job. Default: the region of the job's zone, else the provider's, on Dataflow.",
	options.Labels:               "The job's labels. On Dataflow they are laid over the provider's `default_labels`.",
	options.CreateFromSnapshot:   "The ID of a snapshot to restore. Java and Python only.",
	options.TransformNameMapping: "Old transform names and their new ones. An empty new name marks a deleted transform. Needs `update`.",
	"dataflow_service_options":   "Dataflow service options, each `NAME` or `NAME=VALUE` without commas.",
}

func (*optionsSource) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	config := tf.Decode(req.Config.Raw)
	resolved := options.Resolve(options.Program, config)
	resp.Diagnostics = tf.ConvertDiagnostics(append(resolved.Validate(), resolved.ValidateName()...))
	reportMissingOption := func(name, detail string) {
		resp.Diagnostics.AddAttributeError(path.Root(name), "Option needs another", detail)
	}
	if options.IsZero(config[updateAttribute]) && config[updateAttribute] != (options.Unknown{}) && len(resolved.Entries(options.TransformNameMapping)) > 0 {
		reportMissingOption(options.TransformNameMapping, "transform_name_mapping needs update = true.")
	}
	if config[updateAttribute] == true && !resolved.Has(options.Name) {
		reportMissingOption(updateAttribute, `update needs the name of the running job, such as name = "orders".`)
	}
	if config[updateAttribute] == true && resolved.Text(options.CreateFromSnapshot) != "" {
		resp.Diagnostics.AddAttributeError(path.Root(options.CreateFromSnapshot), "Conflicting options",
			"create_from_snapshot cannot be set together with update: an update takes its state from the running job. Remove one of them.")
	}
}

func (s *optionsSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	config := tf.Decode(req.Config.Raw)
	resolved := options.Resolve(options.Program, config)
	platform := s.provider.Executor.SelectDriver(resolved)
	if platform.GetCapabilities().UsesLocation {
		location, err := s.provider.Defaults.ResolveLocation(job.GetLocation(resolved), resolved)
		if err != nil {
			resp.Diagnostics.AddAttributeError(path.Root(options.Project), "Unable to tell the job's project and region", formatReadError(err))
			return
		}
		located := resolved.With(options.Config{options.Project: location.Project, options.Region: location.Region})
		resp.Diagnostics.Append(tf.ConvertDiagnostics(located.ValidateSince(resolved))...)
		resolved = located
	}
	launch := options.Launch{Labels: s.provider.Defaults.GetEffectiveLabels(resolved, platform), Restore: true, Update: config[updateAttribute] == true}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("args"), resolved.BuildArguments(launch))...)
}
