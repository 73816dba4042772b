package datasources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/validators"
)

type templateSource struct{ base }

type templateModel struct {
	Path        string           `tfsdk:"gcs_path"`
	Kind        types.String     `tfsdk:"kind"`
	SDK         types.String     `tfsdk:"sdk"`
	Name        types.String     `tfsdk:"name"`
	Description types.String     `tfsdk:"description"`
	Streaming   types.Bool       `tfsdk:"streaming"`
	Digest      types.String     `tfsdk:"digest"`
	Parameters  []parameterModel `tfsdk:"parameters"`
}

type parameterModel struct {
	Name     string   `tfsdk:"name"`
	Label    string   `tfsdk:"label"`
	HelpText string   `tfsdk:"help_text"`
	Optional bool     `tfsdk:"optional"`
	Regexes  []string `tfsdk:"regexes"`
}

func (*templateSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A classic template or a Flex spec in Cloud Storage, of at most 64 MiB.",
		Attributes: map[string]schema.Attribute{
			"gcs_path":    schema.StringAttribute{Required: true, MarkdownDescription: "The template's `gs://` path.", Validators: validators.Rule(options.ObjectRule)},
			"kind":        buildOutput("`classic` or `flex`."),
			"sdk":         buildOutput("`java`, `python` or `go`. Null if the template does not say."),
			"name":        buildOutput("The name in the template's metadata."),
			"description": buildOutput("The description in the template's metadata."),
			"streaming":   schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether the template makes a streaming job. Null if it does not say."},
			"digest": buildOutput("The SHA-256 of the template or spec file, for a job's `triggers`. " +
				"A Flex spec names an image, so a new image under the same tag does not change it."),
			"parameters": schema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "The parameters that the metadata declares.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"name":      buildOutput("The key to use in a job's `parameters`."),
					"label":     buildOutput("A short title."),
					"help_text": buildOutput("What the parameter is for."),
					"optional":  schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether it can be left out."},
					"regexes":   schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Patterns that the whole value must match."},
				}},
			},
		},
	}
}

func (s *templateSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model templateModel
	if resp.Diagnostics = req.Config.Get(ctx, &model); resp.Diagnostics.HasError() {
		return
	}
	location, _ := options.ObjectRule.Normalize(model.Path) // validated
	template, err := s.provider.Dataflow.ReadTemplate(ctx, s.provider.Defaults.Location.Project, location)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("gcs_path"), "Unable to read template "+location, formatReadError(err))
		return
	}
	if template.MetadataErr != nil {
		resp.Diagnostics.AddAttributeWarning(path.Root("gcs_path"), "The template's parameters are not known", diagnostic.FormatSentence(template.MetadataErr.Error()))
	}
	model.Kind = types.StringValue(map[options.Kind]string{options.Classic: "classic", options.Flex: "flex"}[template.Kind])
	model.SDK, model.Digest = nullIfEmpty(string(template.SDK)), nullIfEmpty(template.Digest)
	model.Name, model.Description = nullIfEmpty(template.Name), nullIfEmpty(template.Description)
	if template.Streaming || template.Batch {
		model.Streaming = types.BoolValue(template.Streaming)
	}
	model.Parameters = make([]parameterModel, len(template.Parameters))
	for i, parameter := range template.Parameters {
		model.Parameters[i] = parameterModel{parameter.Name, parameter.Label, parameter.Help, parameter.Optional, append([]string{}, parameter.Regexes...)}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}
