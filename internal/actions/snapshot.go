package actions

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

const (
	ttlAttribute         = "ttl"
	sourcesAttribute     = "snapshot_sources"
	descriptionAttribute = "description"
)

type snapshotAction struct{ base }

func (*snapshotAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = buildJobSchema("Takes a snapshot of a running Dataflow streaming job, waits until it is ready, and prints its ID. "+
		"To refer to the ID in the configuration, use the resource `beam_dataflow_snapshot` instead.", "Default: no limit.",
		map[string]schema.Attribute{
			ttlAttribute: schema.StringAttribute{
				Optional: true, MarkdownDescription: "How long the snapshot lasts: " + job.SnapshotTTLHelp + ". Default: 7 days.",
				Validators: validators.Parses(job.SnapshotTTLHelp, job.ParseSnapshotTTL),
			},
			sourcesAttribute:     schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether the snapshot includes Pub/Sub sources, for at most 7 days. Default: `false`."},
			descriptionAttribute: schema.StringAttribute{Optional: true, MarkdownDescription: "A note to keep with the snapshot."},
		})
}

func (a *snapshotAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := tf.Decode(req.Config.Raw)
	ttl, _ := job.ParseSnapshotTTL(config.Text(ttlAttribute)) // validated
	request := job.SnapshotRequest{Description: config.Text(descriptionAttribute), TTL: ttl, IncludeSources: config[sourcesAttribute] == true}
	a.invokeByName(ctx, config, resp, func(ctx context.Context, ref job.Ref) (result lifecycle.Result) {
		snapshot, err := a.provider.Executor.CreateSnapshot(ctx, ref, request, getTimeout(config))
		if snapshot.ID != "" {
			resp.SendProgress(action.InvokeProgressEvent{Message: fmt.Sprintf("job %q: snapshot %s is %s", ref.Name, snapshot.ID, snapshot.State)})
		}
		if err != nil {
			result.Diagnostics = append(result.Diagnostics, diagnostic.FromError(fmt.Sprintf("Unable to snapshot job %q", ref.Name), err))
		}
		return result
	})
}
