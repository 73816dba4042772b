// Package actions holds the actions, which operate on a Dataflow job without state.
package actions

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/namedjob"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

// GetActions returns the constructors of the actions.
func GetActions() []func() action.Action {
	return []func() action.Action{
		func() action.Action { return &stopAction{base{name: "beam_stop_job"}} },
		func() action.Action { return &snapshotAction{base{name: "beam_snapshot_job"}} },
		func() action.Action { return &resumeAction{base{name: "beam_resume_job"}} },
		func() action.Action { return &runAction{base{name: "beam_run_template"}} },
	}
}

const timeoutAttribute = "timeout"

// base is embedded in every action. provider is nil until the provider is configured.
type base struct {
	name     string
	provider *providerdata.Data
}

func (b *base) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = b.name
}

func (b *base) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	b.provider, _ = req.ProviderData.(*providerdata.Data)
}

type operation func(context.Context, namedjob.Job) lifecycle.Result

// invokeByName calls operate for the job that the attributes of buildJobSchema identify.
func (b *base) invokeByName(ctx context.Context, config options.Config, resp *action.InvokeResponse, operate operation) {
	location, err := b.provider.Defaults.ResolveLocation(job.GetLocation(config), nil)
	if err != nil {
		resp.Diagnostics = tf.ConvertError(locationErrorSummary, err)
		return
	}
	ref := job.Ref{Name: strings.TrimSpace(config.Text(options.Name)), Location: location}
	target := namedjob.Job{Provider: b.provider, Ref: ref, Timeout: getTimeout(config)}
	resp.Diagnostics = tf.ConvertDiagnostics(operate(withProgress(ctx, resp), target).Diagnostics)
}

const locationErrorSummary = "Unable to determine the job's project and region"

func withProgress(ctx context.Context, resp *action.InvokeResponse) context.Context {
	return lifecycle.WithProgressHandler(ctx, func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) })
}

// buildJobSchema returns the schema of an action on an existing job, with its own attributes.
func buildJobSchema(description, timeoutHelp string, ownAttributes map[string]schema.Attribute) schema.Schema {
	attributes := map[string]schema.Attribute{
		options.Name: schema.StringAttribute{
			Required: true, Validators: validators.Rule(options.Lookup(options.Classic, options.Name).Rule),
			MarkdownDescription: "The job's name in Dataflow. For a job resource, use its `job_name`, which differs from `name` after a `parallel` rollout.",
		},
		timeoutAttribute: buildTimeoutAttribute(timeoutHelp),
	}
	for name, rule := range map[string]options.Rule{options.Project: options.ProjectRule, options.Region: options.RegionRule} {
		attributes[name] = schema.StringAttribute{Optional: true, MarkdownDescription: "The job's " + name + ". Default: the provider's.", Validators: validators.Rule(rule)}
	}
	maps.Copy(attributes, ownAttributes)
	return schema.Schema{MarkdownDescription: description, Attributes: attributes}
}

func buildTimeoutAttribute(help string) schema.Attribute {
	return schema.StringAttribute{
		Optional: true, MarkdownDescription: "How long to wait, as " + job.DurationHelp + ". " + help, Validators: validators.Parses(job.DurationHelp, job.ParseDuration),
	}
}

func getTimeout(config options.Config) job.Timeout {
	duration, _ := job.ParseDuration(config.Text(timeoutAttribute)) // validated
	return job.Timeout{Attribute: timeoutAttribute, Duration: duration}
}

// enum holds the values of a string attribute. The first is the default.
type enum []string

func (e enum) describe() string { return "one of " + strings.Join(e, ", ") }

func (e enum) parse(text string) (string, error) {
	value := strings.ToLower(strings.TrimSpace(text))
	switch {
	case value == "":
		return e[0], nil
	case slices.Contains(e, value):
		return value, nil
	}
	return "", fmt.Errorf("must be %s, but is %q", e.describe(), text)
}

func (e enum) buildAttribute(help string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: help + " Default: `" + e[0] + "`.", Validators: validators.Parses(e.describe(), e.parse)}
}
