package datasources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/tf"
)

type flexSpecSource struct{ base }

func (*flexSpecSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := map[string]schema.Attribute{"json": buildOutput("The spec, as the content of a Cloud Storage object.")}
	for _, option := range templates.ListFlexSpecAttributes() {
		help := ""
		if option.Name == options.Labels {
			help = "The default labels of the template's jobs."
		}
		attributes[option.Name] = tf.BuildInputAttribute(option, options.Flex, help)
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "The spec file of a Flex template, as `gcloud dataflow flex-template build --image` writes it. " +
			"The worker and network attributes are the defaults of its launches. It makes no call to Google.",
		Attributes: attributes,
	}
}

func (*flexSpecSource) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	_, diagnostics := templates.BuildFlexSpec(tf.Decode(req.Config.Raw))
	resp.Diagnostics = tf.ConvertDiagnostics(diagnostics)
}

func (*flexSpecSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	spec, _ := templates.BuildFlexSpec(tf.Decode(req.Config.Raw)) // Terraform validates the known values before each read
	resp.Diagnostics = resp.State.SetAttribute(ctx, path.Root("json"), spec)
}
