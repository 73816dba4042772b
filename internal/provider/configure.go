package provider

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// Configure makes no call and looks for no credentials, so that a local pipeline needs none.
func (p *beamProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var attributes map[string]tftypes.Value
	_ = req.Config.Raw.As(&attributes) // a provider without a block has none
	diags := &resp.Diagnostics
	values, unknown := readSettings(attributes, diags)

	var labels map[string]*string
	if !unknown[defaultLabels] {
		var configured types.Map
		diags.Append(req.Config.GetAttribute(ctx, path.Root(defaultLabels), &configured)...)
		diags.Append(configured.ElementsAs(ctx, &labels, false)...)
	}
	config := clientSettings{values, tf.Decode(req.Config.Raw), diags}.buildConfig()
	config.UserAgent, config.Transport = fmt.Sprintf("Terraform/%s terraform-provider-beam/%s", req.TerraformVersion, p.version), p.transport
	client := gcp.New(config)
	defaults := buildDefaults(values, labels, unknown, diags)
	defaults.Options = parseDefaultOptions(req.Config.Raw, diags)
	data := newData(client, newFlinkDriver(tf.Decode(req.Config.Raw), defaults, diags), defaults)
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData, resp.ActionData = data, data, data, data
	p.fastPath.Configure(data)
}

// readSettings takes each setting from the configuration, or else from the environment.
func readSettings(attributes map[string]tftypes.Value, diags *diag.Diagnostics) (values map[string]string, unknown map[string]bool) {
	values, unknown = map[string]string{}, map[string]bool{}
	for name, value := range attributes {
		var text string
		var flag bool
		switch {
		case !value.IsFullyKnown():
			unknown[name] = true
		case value.IsNull():
		case value.As(&text) == nil:
			values[name] = strings.TrimSpace(text)
		case value.As(&flag) == nil:
			values[name] = strconv.FormatBool(flag)
		}
	}
	var externalBlocks []tftypes.Value
	_ = attributes[externalCredentials].As(&externalBlocks) // an unknown value has no blocks
	var identities []string
	for _, name := range []string{credentials, accessToken, externalCredentials} {
		if values[name] != "" || name == externalCredentials && len(externalBlocks) > 0 {
			identities = append(identities, name)
		}
	}
	if len(identities) > 1 {
		diags.AddAttributeError(path.Root(identities[1]), "Conflicting credentials", fmt.Sprintf("%s cannot be set together with %s. Remove one of them.", identities[1], identities[0]))
	}
	// An identity in the configuration takes precedence over one of either form in the environment.
	hasIdentity := len(identities) > 0
	for name, setting := range settings {
		if unknown[name] || hasIdentity && (name == credentials || name == accessToken) {
			continue
		}
		for _, variable := range setting.variables {
			if values[name] == "" {
				values[name] = strings.TrimSpace(os.Getenv(variable))
			}
		}
	}
	return values, unknown
}
