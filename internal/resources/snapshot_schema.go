package resources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/validators"
)

const (
	snapshotIDAttribute = "snapshot_id"
	sourceJobAttribute  = "source_job_id"
	createTimeAttribute = "create_time"
)

func (*snapshotResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "beam_dataflow_snapshot"
}

func (*snapshotResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const appliesToNext = " A change applies to the next snapshot."
	buildOutput := func(help string) schema.Attribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: help}
	}
	buildDefaulted := func(rule options.Rule, help string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: help, Validators: validators.Rule(rule)}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "A snapshot of a running streaming job, which a Java or Python program can be restored from. " +
			"One is taken at creation and when `triggers` changes. An expired snapshot stays in state.",
		Attributes: map[string]schema.Attribute{
			jobNameAttribute: schema.StringAttribute{
				Required: true, MarkdownDescription: "The name of the job, which pauses while the snapshot is taken." + appliesToNext,
				Validators: validators.Rule(options.Lookup(options.Classic, options.Name).Rule),
			},
			options.Project: buildDefaulted(options.ProjectRule, "The job's project. Default: the provider's, at creation. A change takes a new snapshot."),
			options.Region:  buildDefaulted(options.RegionRule, "The job's region. Default: the provider's, at creation. A change takes a new snapshot."),
			dataflow.TTLAttribute: schema.StringAttribute{
				Optional: true, MarkdownDescription: "How long the snapshot lasts: " + dataflow.SnapshotTTLHelp + ". Default: 7 days." + appliesToNext,
				Validators: validators.Parses(dataflow.SnapshotTTLHelp, dataflow.ParseSnapshotTTL),
			},
			dataflow.SourcesAttribute: schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Whether to snapshot Pub/Sub sources too. Those snapshots last at most 7 days. Default: `false`." + appliesToNext,
			},
			dataflow.DescriptionAttribute: schema.StringAttribute{Optional: true, MarkdownDescription: "A note to keep with the snapshot." + appliesToNext},
			options.Triggers:              schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Values that take a new snapshot when they change."},
			options.DeletionPolicy: buildDefaulted(options.DeletionPolicyRule,
				"`ABANDON` leaves the snapshot to expire, `DELETE` deletes it, and `PREVENT` refuses to destroy or replace it. Default: `ABANDON`."),
			idAttribute:         buildOutput("The same as `snapshot_id`."),
			snapshotIDAttribute: buildOutput("The snapshot's ID, for a program's `create_from_snapshot`."),
			sourceJobAttribute:  buildOutput("The ID of the job that was snapshotted."),
			stateAttribute:      buildOutput("`READY`, or `DELETED` once the snapshot has expired."),
			createTimeAttribute: buildOutput("When the snapshot was taken, in RFC 3339 form."),
		},
		Blocks: map[string]schema.Block{job.TimeoutsBlock: buildTimeoutsBlock(map[string]string{
			"create": "How long to wait until the snapshot is ready. Default: no limit.",
		})},
	}
}
