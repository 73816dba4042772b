package actions

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// runWaitTargets omits "submitted", since a queued Flex job does not yet show whether it is a batch job.
var runWaitTargets = enum{options.WaitDone, options.WaitRunning}

type runAction struct{ base }

func (*runAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		options.WaitUntil: runWaitTargets.buildAttribute("`done` waits until the job has finished. `running` waits only until it has started."),
		timeoutAttribute:  buildTimeoutAttribute("The job keeps running after the timeout. Default: no limit."),
	}
	for _, option := range templates.ListLaunchAttributes() {
		attributes[option.Name] = tf.BuildInputAttribute(option, options.Templates, "")
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Runs a classic or Flex batch template once, for example for a backfill. State does not track the job. " +
			"If an invocation ends before its job does, the next invocation with the same attributes continues with that job.",
		Attributes: attributes,
	}
}

func resolveLaunch(value tftypes.Value) *options.Resolved {
	config := tf.Decode(value)
	delete(config, timeoutAttribute)
	delete(config, options.WaitUntil)
	return templates.ResolveLaunch(config)
}

func (*runAction) ValidateConfig(_ context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	resp.Diagnostics = tf.ConvertDiagnostics(resolveLaunch(req.Config.Raw).ValidateTemplateLaunch())
}

func (a *runAction) ModifyPlan(ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse) {
	if a.provider == nil || !req.Config.Raw.IsFullyKnown() {
		return // Invoke runs the same checks
	}
	if _, diagnostics, err := a.checkLaunch(ctx, req.Config.Raw); err == nil {
		resp.Diagnostics = tf.ConvertDiagnostics(diagnostics)
	} else if !errors.Is(err, job.ErrUnknownAttributes) {
		resp.Diagnostics = tf.ConvertError(locationErrorSummary, err)
	}
}

// checkLaunch returns the launch with its defaults, and the diagnostics that need the provider's configuration.
func (a *runAction) checkLaunch(ctx context.Context, config tftypes.Value) (*options.Resolved, []diagnostic.Diagnostic, error) {
	configured := resolveLaunch(config)
	location, err := a.provider.Defaults.ResolveLocation(job.GetLocation(configured), configured)
	if err != nil {
		return nil, nil, err
	}
	waitUntil, _ := runWaitTargets.parse(tf.Decode(config).Text(options.WaitUntil)) // validated
	desired := configured.With(location.ToConfig()).With(options.Config{options.WaitUntil: waitUntil})
	if diagnostics := configured.ValidateTemplateLaunch(); diagnostic.HasError(diagnostics) {
		return nil, diagnostics, nil
	}
	if desired, err = a.provider.Executor.ApplyKnownDefaultOptions(ctx, desired); err != nil {
		return nil, nil, err
	}
	return desired, a.provider.Executor.CheckBatchRun(ctx, configured, desired), nil
}

func (a *runAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	desired, diagnostics, err := a.checkLaunch(ctx, req.Config.Raw)
	if err != nil {
		resp.Diagnostics = tf.ConvertError(locationErrorSummary, err)
		return
	}
	if !diagnostic.HasError(diagnostics) {
		diagnostics = a.provider.Executor.RunBatchJob(withProgress(ctx, resp), desired, getTimeout(tf.Decode(req.Config.Raw))).Diagnostics
	}
	resp.Diagnostics = tf.ConvertDiagnostics(diagnostics)
}
