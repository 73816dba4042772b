package actions

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"

	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/namedjob"
	"terraform.local/terraform-provider-beam/internal/tf"
)

type resumeAction struct{ base }

func (*resumeAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = buildJobSchema("Resumes a paused Dataflow batch job, and waits until it runs. A job pauses after repeated errors if it has the service option `pause_on_failure`.",
		"Default: no limit.", nil)
}

func (a *resumeAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	a.invokeByName(ctx, tf.Decode(req.Config.Raw), resp, func(ctx context.Context, target namedjob.Job) lifecycle.Result {
		return target.Resume(ctx)
	})
}
