package datasources

import (
	"context"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/validators"
)

type jobsSource struct{ base }

type jobsModel struct {
	location
	Name  types.String `tfsdk:"name"`
	State types.String `tfsdk:"state"`
	Jobs  []listedJob  `tfsdk:"jobs"`
}

func (*jobsSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The Dataflow jobs in a region. Dataflow lists a job for 30 days after it terminates.",
		Attributes: addLocationAttributes(map[string]schema.Attribute{
			"name": schema.StringAttribute{Optional: true, MarkdownDescription: "Only jobs of exactly this name."},
			"state": schema.StringAttribute{
				Optional: true, MarkdownDescription: "Only jobs in this state: " + dataflow.StateFilterHelp + ". Default: `all`.",
				Validators: validators.Parses(dataflow.StateFilterHelp, dataflow.ParseStateFilter),
			},
			"jobs": schema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "The jobs, newest first.",
				NestedObject: schema.NestedAttributeObject{Attributes: buildListedJobAttributes()},
			},
		}),
	}
}

func (s *jobsSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model jobsModel
	if resp.Diagnostics = req.Config.Get(ctx, &model); resp.Diagnostics.HasError() {
		return
	}
	var listed []dataflow.Summary
	location, err := model.resolveLocation(s.provider.Defaults)
	if err == nil {
		listed, err = s.provider.Dataflow.ListJobSummaries(ctx, dataflow.Query{Location: location, State: model.State.ValueString(), Name: model.Name.ValueString()})
	}
	if err != nil {
		resp.Diagnostics.AddError("Unable to list jobs", formatReadError(err))
		return
	}
	model.Jobs = make([]listedJob, len(listed))
	for i, summary := range listed {
		model.Jobs[i] = newListedJob(summary)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}
