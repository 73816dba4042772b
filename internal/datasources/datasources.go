// Package datasources holds the data sources.
package datasources

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/validators"
)

// GetDataSources returns the constructors of the data sources.
func GetDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return &jobSource{base{name: "beam_dataflow_job"}} },
		func() datasource.DataSource { return &jobsSource{base{name: "beam_dataflow_jobs"}} },
		func() datasource.DataSource { return &templateSource{base{name: "beam_template"}} },
		func() datasource.DataSource { return &optionsSource{base{name: "beam_pipeline_options"}} },
		func() datasource.DataSource { return &flexSpecSource{base{name: "beam_flex_template_spec"}} },
		func() datasource.DataSource { return &launchSource{base{name: "beam_template_launch"}} },
	}
}

// base is embedded in every data source. provider is nil until the provider is configured.
type base struct {
	name     string
	provider *providerdata.Data
}

func (b *base) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = b.name
}

func (b *base) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	b.provider, _ = req.ProviderData.(*providerdata.Data)
}

// formatReadError returns the detail of a failed read.
func formatReadError(err error) string {
	if errors.Is(err, job.ErrUnknownAttributes) {
		return diagnostic.FormatSentence(err.Error()) + " Add depends_on for what they come from, so that this is read at apply too."
	}
	return diagnostic.FormatSentence(err.Error())
}

// location is the project and region to look in.
type location struct {
	Project types.String `tfsdk:"project"`
	Region  types.String `tfsdk:"region"`
}

// resolveLocation sets an omitted project or region to the provider's.
func (l *location) resolveLocation(defaults job.Defaults) (job.Location, error) {
	resolved, err := defaults.ResolveLocation(job.Location{Project: l.Project.ValueString(), Region: l.Region.ValueString()}, nil)
	l.Project, l.Region = defaultIfNull(l.Project, resolved.Project), defaultIfNull(l.Region, resolved.Region)
	return resolved, err
}

func defaultIfNull(configured types.String, fallback string) types.String {
	if configured.IsNull() {
		return types.StringValue(fallback)
	}
	return configured
}

func addLocationAttributes(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	for name, rule := range map[string]options.Rule{options.Project: options.ProjectRule, options.Region: options.RegionRule} {
		attributes[name] = schema.StringAttribute{
			Optional: true, Computed: true, MarkdownDescription: "The " + name + " to look in. Default: the provider's.", Validators: validators.Rule(rule),
		}
	}
	return attributes
}

func buildOutput(help string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: help}
}

func nullIfEmpty(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}
