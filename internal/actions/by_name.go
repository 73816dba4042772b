package actions

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/namedjob"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

const modeAttribute = "mode"

var stopModes = enum{options.Drain, options.Cancel, namedjob.ForceCancel}

// jobAction is an action on an existing job, which its name identifies.
type jobAction struct {
	base
	description, defaultTimeout string
	// attributes are the action's own.
	attributes map[string]schema.Attribute
	operate    func(ctx context.Context, target namedjob.Job, config options.Config) lifecycle.Result
}

func newStopAction() action.Action {
	return &jobAction{
		base: base{name: "beam_stop_job"}, defaultTimeout: "`1h`",
		description: "Drains or cancels a Dataflow job, and waits until it has stopped. " +
			"If a resource manages the job, the next plan launches it again, unless its `restart_policy` prevents that.",
		attributes: map[string]schema.Attribute{modeAttribute: stopModes.buildAttribute(
			"`drain` lets a streaming job process the data that it holds. `cancel` drops that data, and also stops a batch job. " +
				"`force_cancel` ends a job that has been cancelling for 30 minutes, and can leave worker VMs that you must delete.")},
		operate: func(ctx context.Context, target namedjob.Job, config options.Config) lifecycle.Result {
			mode, err := stopModes.parse(config.Text(modeAttribute))
			if err != nil {
				return lifecycle.Result{Diagnostics: []diagnostic.Diagnostic{diagnostic.FromError("Invalid value for "+modeAttribute, err)}}
			}
			target.Timeout.Duration = cmp.Or(target.Timeout.Duration, job.GetStopTimeout(nil).Duration)
			return target.Stop(ctx, mode)
		},
	}
}

func newResumeAction() action.Action {
	return &jobAction{
		base: base{name: "beam_resume_job"}, defaultTimeout: "no limit",
		description: "Resumes a paused Dataflow batch job, and waits until it runs. " +
			"A job pauses after repeated errors if it has the service option `pause_on_failure`.",
		operate: func(ctx context.Context, target namedjob.Job, _ options.Config) lifecycle.Result {
			return target.Resume(ctx)
		},
	}
}

func newSnapshotAction() action.Action {
	return &jobAction{
		base: base{name: "beam_snapshot_job"}, defaultTimeout: "no limit",
		description: "Takes a snapshot of a running Dataflow streaming job, waits until it is ready, and prints its ID. " +
			"To refer to the ID in the configuration, use the resource `beam_dataflow_snapshot` instead.",
		attributes: map[string]schema.Attribute{
			dataflow.TTLAttribute: tf.BuildOptionalString("How long the snapshot lasts: "+dataflow.SnapshotTTLHelp+". Default: 7 days.",
				validators.Parses(dataflow.SnapshotTTLHelp, dataflow.ParseSnapshotTTL)),
			dataflow.SourcesAttribute: schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Whether the snapshot includes Pub/Sub sources, for at most 7 days. Default: `false`.",
			},
			dataflow.DescriptionAttribute: tf.BuildOptionalString("A note to keep with the snapshot.", nil),
		},
		operate: func(ctx context.Context, target namedjob.Job, config options.Config) lifecycle.Result {
			_, result := target.TakeSnapshot(ctx, dataflow.NewSnapshotRequest(config))
			return result
		},
	}
}

func (a *jobAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		options.Name: schema.StringAttribute{
			Required: true, Validators: validators.Rule(options.Lookup(options.Classic, options.Name).Rule),
			MarkdownDescription: "The job's name in Dataflow. " +
				"For a job resource, use its `job_name`, which differs from `name` after a `parallel` rollout.",
		},
		options.Project:  tf.BuildOptionalString("The job's project. Default: the provider's.", validators.Rule(options.ProjectRule)),
		options.Region:   tf.BuildOptionalString("The job's region. Default: the provider's.", validators.Rule(options.RegionRule)),
		timeoutAttribute: buildTimeoutAttribute("Default: " + a.defaultTimeout + "."),
	}
	maps.Copy(attributes, a.attributes)
	resp.Schema = schema.Schema{MarkdownDescription: a.description, Attributes: attributes}
}

func (*jobAction) ModifyPlan(_ context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if mode, _ := stopModes.parse(tf.Decode(req.Config.Raw).Text(modeAttribute)); mode == namedjob.ForceCancel {
		resp.Diagnostics.AddAttributeWarning(path.Root(modeAttribute), "A force cancel can leave worker VMs", namedjob.ForceCancelAdvice)
	}
}

func (a *jobAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := tf.Decode(req.Config.Raw)
	location, err := a.provider.Defaults.ResolveLocation(job.GetLocation(config), nil)
	if err != nil {
		resp.Diagnostics = tf.ConvertError(locationErrorSummary, err)
		return
	}
	ref := job.Ref{Name: strings.TrimSpace(config.Text(options.Name)), Location: location}
	target := namedjob.Job{Provider: a.provider, Ref: ref, Timeout: getTimeout(config)}
	resp.Diagnostics = tf.ConvertDiagnostics(a.operate(withProgress(ctx, resp), target, config).Diagnostics)
}
