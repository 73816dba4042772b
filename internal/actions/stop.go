package actions

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/namedjob"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

const modeAttribute = "mode"

var stopModes = enum{options.Drain, options.Cancel, namedjob.ForceCancel}

type stopAction struct{ base }

func (*stopAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = buildJobSchema("Drains or cancels a Dataflow job, and waits until it has stopped. "+
		"If a resource manages the job, the next plan launches it again, unless its `restart_policy` prevents that.", "Default: `1h`.",
		map[string]schema.Attribute{modeAttribute: stopModes.buildAttribute(
			"`drain` lets a streaming job process the data that it holds. `cancel` drops that data, and also stops a batch job. " +
				"`force_cancel` ends a job that has been cancelling for 30 minutes, and can leave worker VMs that you must delete.")})
}

func (*stopAction) ModifyPlan(_ context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if mode, _ := stopModes.parse(tf.Decode(req.Config.Raw).Text(modeAttribute)); mode == namedjob.ForceCancel {
		resp.Diagnostics.AddAttributeWarning(path.Root(modeAttribute), "A force cancel can leave worker VMs", namedjob.ForceCancelAdvice)
	}
}

func (a *stopAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := tf.Decode(req.Config.Raw)
	mode, err := stopModes.parse(config.Text(modeAttribute))
	if err != nil {
		resp.Diagnostics = tf.ConvertError("Invalid value for "+modeAttribute, err)
		return
	}
	a.invokeByName(ctx, config, resp, func(ctx context.Context, target namedjob.Job) lifecycle.Result {
		target.Timeout.Duration = cmp.Or(target.Timeout.Duration, job.GetStopTimeout(nil).Duration)
		return target.Stop(ctx, mode)
	})
}
