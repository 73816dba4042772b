// Package actions holds the actions, which operate on a Dataflow job without state.
package actions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

// GetActions returns the constructors of the actions.
func GetActions() []func() action.Action {
	return []func() action.Action{
		newStopAction, newSnapshotAction, newResumeAction, func() action.Action { return &runAction{base{name: "beam_run_template"}} },
	}
}

const (
	timeoutAttribute     = "timeout"
	locationErrorSummary = "Unable to determine the job's project and region"
)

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

func withProgress(ctx context.Context, resp *action.InvokeResponse) context.Context {
	return lifecycle.WithProgressHandler(ctx, func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) })
}

func buildTimeoutAttribute(help string) schema.Attribute {
	return tf.BuildOptionalString("How long to wait, as "+job.DurationHelp+". "+help, validators.Parses(job.DurationHelp, job.ParseDuration))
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
	return tf.BuildOptionalString(help+" Default: `"+e[0]+"`.", validators.Parses(e.describe(), e.parse))
}
