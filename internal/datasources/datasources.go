// Package datasources holds the data sources.
package datasources

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// GetDataSources returns the constructors of the data sources.
func GetDataSources() []func() datasource.DataSource {
	var constructors []func() datasource.DataSource
	for _, source := range []dataSource{
		{name: "beam_dataflow_job", buildSchema: buildJobSchema, validate: validateJob, read: readJob},
		{name: "beam_dataflow_jobs", buildSchema: buildJobsSchema, read: readJobs},
		{name: "beam_template", buildSchema: buildTemplateSchema, read: readTemplate},
		{name: "beam_pipeline_options", buildSchema: buildOptionsSchema, validate: validateOptions, read: readOptions},
		{name: "beam_flex_template_spec", buildSchema: buildFlexSpecSchema, validate: validateFlexSpec, read: readFlexSpec},
		{name: "beam_template_launch", buildSchema: buildLaunchSchema, validate: validateLaunch, read: readLaunch},
	} {
		constructors = append(constructors, func() datasource.DataSource { return new(source) })
	}
	return constructors
}

type diagnostics = []diagnostic.Diagnostic

// dataSource adapts the functions of one data source to the framework.
type dataSource struct {
	name        string
	buildSchema func() schema.Schema
	// validate is nil if the schema's validators are enough.
	validate func(config options.Config) diagnostics
	// read returns the computed attributes.
	read func(ctx context.Context, provider *providerdata.Data, config options.Config) (options.Config, diagnostics)
	// provider is nil until the provider is configured.
	provider *providerdata.Data
}

func (s *dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = s.name
}

func (s *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = s.buildSchema()
}

func (s *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	s.provider, _ = req.ProviderData.(*providerdata.Data)
}

func (s *dataSource) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if s.validate != nil {
		resp.Diagnostics = tf.ConvertDiagnostics(s.validate(tf.Decode(req.Config.Raw)))
	}
}

func (s *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	computed, findings := s.read(ctx, s.provider, tf.Decode(req.Config.Raw))
	resp.State.Raw, resp.Diagnostics = tf.Overlay(req.Config.Raw, computed), tf.ConvertDiagnostics(findings)
}

// newReadError returns the error of a failed read. attribute may be empty.
func newReadError(attribute, summary string, err error) diagnostics {
	finding := diagnostic.FromError(summary, err).WithAttribute(attribute)
	if errors.Is(err, job.ErrUnknownAttributes) {
		finding.Detail += " Add depends_on for what they come from, so that this is read at apply too."
	}
	return diagnostics{finding}
}

// applyProviderDefaults returns config with the provider's location and default_options, or nil after an error.
func applyProviderDefaults(ctx context.Context, provider *providerdata.Data, config *options.Resolved) (*options.Resolved, diagnostics) {
	location, err := provider.Defaults.ResolveLocation(job.GetLocation(config), config)
	if err != nil {
		return nil, newReadError(options.Project, "Unable to determine the job's project and region", err)
	}
	desired, err := provider.Executor.ApplyKnownDefaultOptions(ctx, config.With(location.ToConfig()))
	if err != nil {
		return nil, newReadError("", "Unable to apply "+options.DefaultOptions, err)
	}
	return desired, desired.ValidateSince(config)
}

// convertList returns texts as an options.Config holds a list.
func convertList(texts []string) (items []any) {
	for _, text := range texts {
		items = append(items, text)
	}
	return items
}
