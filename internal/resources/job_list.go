package resources

import (
	"cmp"
	"context"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

func (r *jobResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = listschema.Schema{
		MarkdownDescription: "Finds the jobs in a region that were launched from a " + r.kind.String() + ", newest first.",
		Attributes: map[string]listschema.Attribute{
			options.Project: tf.BuildOptionalString("The project to look in. Default: the provider's.", validators.Rule(options.ProjectRule)),
			options.Region:  tf.BuildOptionalString("The region to look in. Default: the provider's.", validators.Rule(options.RegionRule)),
			options.Name:    tf.BuildOptionalString("Only jobs of exactly this name.", nil),
			stateAttribute: tf.BuildOptionalString("Only jobs in this state: "+dataflow.StateFilterHelp+". Default: `active`.",
				validators.Parses(dataflow.StateFilterHelp, dataflow.ParseStateFilter)),
		},
	}
}

func (r *jobResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	config := tf.Decode(req.Config.Raw)
	var results iter.Seq[dataflow.ImportResult]
	location, err := r.provider.Defaults.ResolveLocation(job.GetLocation(config), nil)
	if err == nil {
		query := dataflow.Query{Location: location, State: cmp.Or(config.Text(stateAttribute), "active"), Name: config.Text(options.Name)}
		results, err = r.provider.Dataflow.DiscoverJobs(ctx, r.kind, query, req.Limit, req.IncludeResource)
	}
	if err != nil {
		stream.Results = list.ListResultsStreamDiagnostics(tf.ConvertError("Unable to list jobs", err))
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		empty := req.NewListResult(ctx) // it computes the resource's type
		for found := range results {
			var result list.ListResult
			if found.Record != nil {
				result = list.ListResult{DisplayName: found.Record.Name(), Identity: new(*empty.Identity), Resource: new(*empty.Resource)}
				writeIdentity(result.Identity, found.Record)
				if req.IncludeResource {
					result.Resource.Raw = tf.Encode(getJobSchemas()[r.kind].objectType, buildAttributes(found.Record))
				}
			}
			if result.Diagnostics = tf.ConvertDiagnostics(found.Diagnostics); !yield(result) {
				return
			}
		}
	}
}
