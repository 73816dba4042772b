package actions

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/namedjob"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

type snapshotAction struct{ base }

func (*snapshotAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = buildJobSchema("Takes a snapshot of a running Dataflow streaming job, waits until it is ready, and prints its ID. "+
		"To refer to the ID in the configuration, use the resource `beam_dataflow_snapshot` instead.", "Default: no limit.",
		map[string]schema.Attribute{
			dataflow.TTLAttribute: schema.StringAttribute{
				Optional: true, MarkdownDescription: "How long the snapshot lasts: " + dataflow.SnapshotTTLHelp + ". Default: 7 days.",
				Validators: validators.Parses(dataflow.SnapshotTTLHelp, dataflow.ParseSnapshotTTL),
			},
			dataflow.SourcesAttribute:     schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether the snapshot includes Pub/Sub sources, for at most 7 days. Default: `false`."},
			dataflow.DescriptionAttribute: schema.StringAttribute{Optional: true, MarkdownDescription: "A note to keep with the snapshot."},
		})
}

func (a *snapshotAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := tf.Decode(req.Config.Raw)
	a.invokeByName(ctx, config, resp, func(ctx context.Context, target namedjob.Job) lifecycle.Result {
		snapshot, result := target.TakeSnapshot(ctx, dataflow.NewSnapshotRequest(config))
		if snapshot.ID != "" {
			resp.SendProgress(action.InvokeProgressEvent{Message: fmt.Sprintf("job %q: snapshot %s is %s", target.Ref.Name, snapshot.ID, snapshot.State)})
		}
		return result
	})
}
