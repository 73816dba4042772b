package datasources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/tf"
)

type launchSource struct{ base }

func (*launchSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"url":  buildOutput("The URL to POST `body` to, with an OAuth token."),
		"body": buildOutput("The launch request, as JSON text."),
	}
	for _, option := range templates.ListLaunchAttributes() {
		attributes[option.Name] = tf.BuildInputAttribute(option, options.Templates, launchHelpOverrides[option.Name])
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "The checked request that launches a classic or Flex template, for Cloud Scheduler or Workflows. It launches nothing.",
		Attributes:          attributes,
	}
}

var launchHelpOverrides = map[string]string{
	options.Project: "The project that runs the job. Default: the provider's.",
	options.Region:  "The Dataflow region that manages the job. Default: the region of the job's zone, else the provider's.",
}

func (*launchSource) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	resp.Diagnostics = tf.ConvertDiagnostics(templates.ResolveLaunch(tf.Decode(req.Config.Raw)).ValidateTemplateLaunch())
}

func (s *launchSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	configured := templates.ResolveLaunch(tf.Decode(req.Config.Raw))
	location, err := s.provider.Defaults.ResolveLocation(job.GetLocation(configured), configured)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root(options.Project), "Unable to determine the job's project and region", formatReadError(err))
		return
	}
	desired := s.applyDefaultOptions(ctx, configured.With(options.Config{options.Project: location.Project, options.Region: location.Region}), &resp.Diagnostics)
	if desired == nil {
		return
	}
	resp.Diagnostics = tf.ConvertDiagnostics(append(desired.ValidateSince(configured), s.provider.Dataflow.CheckLaunch(ctx, desired, backend.LaunchCheck{})...))
	if resp.Diagnostics.HasError() {
		return
	}
	url, body, err := s.provider.Dataflow.BuildLaunchRequest(ctx, desired)
	if err != nil {
		resp.Diagnostics.AddError("Unable to build the launch request", formatReadError(err))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("url"), url)...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("body"), body)...)
}
