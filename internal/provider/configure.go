package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/backend/flink"
	"terraform.local/terraform-provider-beam/internal/backend/process"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// Configure makes no call and looks for no credentials, so that a local pipeline needs none.
func (p *beamProvider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	p.skipsSourceCheck.Store(true)
	s := readSettings(req.Config.Raw, &resp.Diagnostics)
	config := s.buildClientConfig()
	config.UserAgent, config.Transport = fmt.Sprintf("Terraform/%s terraform-provider-beam/%s", req.TerraformVersion, p.version), p.transport
	defaults := s.buildDefaults()
	data := newData(gcp.New(config), s.newFlinkDriver(defaults), defaults)
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData, resp.ActionData = data, data, data, data
	p.fastPath.Configure(data)
}

// settingParser converts the provider's attributes, and reports the invalid ones.
type settingParser struct {
	// config holds all attributes as configured, and values the scalar settings.
	config options.Config
	values map[string]string
	// unknown holds the attributes of which any part is unknown.
	unknown map[string]bool
	diags   *diag.Diagnostics
}

// readSettings takes each setting from the configuration, or else from the environment.
func readSettings(config tftypes.Value, diags *diag.Diagnostics) settingParser {
	s := settingParser{config: tf.Decode(config), values: map[string]string{}, unknown: map[string]bool{}, diags: diags}
	var attributes map[string]tftypes.Value
	_ = config.As(&attributes) // a provider without a block has none
	for name, value := range attributes {
		if !value.IsFullyKnown() {
			s.unknown[name] = true
		} else if flag, ok := s.config[name].(bool); ok {
			s.values[name] = strconv.FormatBool(flag)
		} else {
			s.values[name] = strings.TrimSpace(s.config.Text(name))
		}
	}
	identities := slices.DeleteFunc([]string{credentials, accessToken, externalCredentials}, func(name string) bool {
		blocks, _ := s.config[name].([]any)
		return s.values[name] == "" && len(blocks) == 0
	})
	if len(identities) > 1 {
		s.addError(identities[1], "Conflicting credentials",
			"%s cannot be set together with %s. Remove one of them.", identities[1], identities[0])
	}
	for name, setting := range settings {
		// An identity in the configuration takes precedence over one of either form in the environment.
		if s.unknown[name] || len(identities) > 0 && (name == credentials || name == accessToken) {
			continue
		}
		for _, variable := range setting.variables {
			s.values[name] = cmp.Or(s.values[name], strings.TrimSpace(os.Getenv(variable)))
		}
	}
	return s
}

func (s settingParser) addError(attribute, summary, format string, arguments ...any) {
	s.diags.AddAttributeError(tf.ParsePath(attribute), summary, fmt.Sprintf(format, arguments...))
}

func (s settingParser) reportInvalid(attribute, format string, arguments ...any) {
	s.addError(attribute, "Invalid value for "+attribute, format, arguments...)
}

// buildDefaults validates and normalizes the provider attributes that complete a job's configuration.
func (s settingParser) buildDefaults() job.Defaults {
	values, unknown := s.values, s.unknown
	normalize := func(name string, rule options.Rule, configured string) string {
		value, err := rule.Normalize(configured)
		if err != nil && configured != "" {
			s.reportInvalid(name, "The provider's %s, or its environment variable, %v.", name, err)
		}
		return value
	}
	if values[region] == "" && !unknown[region] {
		values[region] = options.RegionOfZone(normalize(zone, options.Lookup(options.Classic, zone).Rule, values[zone]))
		if unknown[zone] {
			unknown[region] = true
		}
	}
	labels, labelDiagnostics := options.DefaultLabels(s.readLabels())
	defaultOptions, optionDiagnostics := options.ParseDefaults(s.config[options.DefaultOptions])
	s.diags.Append(tf.ConvertDiagnostics(slices.Concat(labelDiagnostics, optionDiagnostics))...)
	if unknown[attributionLabel] {
		unknown[defaultLabels] = true
	}
	delete(unknown, attributionLabel)
	delete(unknown, zone)
	delete(unknown, options.DefaultOptions) // Defaults.Options holds its unknown values
	return job.Defaults{
		DeletionPolicy: normalize(options.DeletionPolicy, options.DeletionPolicyRule, values[options.DeletionPolicy]),
		Labels:         labels, Options: defaultOptions, UnknownAttributes: unknown,
		Location: job.Location{
			Project: normalize(project, options.ProjectRule, values[project]),
			Region:  normalize(region, options.RegionRule, cmp.Or(values[region], defaultRegion)),
		},
	}
}

// readLabels returns default_labels, with nil for a null value, over the attribution label.
func (s settingParser) readLabels() map[string]*string {
	labels := map[string]*string{}
	if s.values[attributionLabel] == "true" {
		labels[attributionLabelKey] = new("true")
	}
	if configured, _ := s.config[defaultLabels].(map[string]any); !s.unknown[defaultLabels] {
		for key, value := range configured {
			labels[key] = nil
			if text, ok := value.(string); ok {
				labels[key] = &text
			}
		}
	}
	return labels
}

// newData connects the executor to the backends.
func newData(client *gcp.Client, flinkDriver *flink.Driver, defaults job.Defaults) *providerdata.Data {
	dataflowDriver := dataflow.NewDriver(client, defaults)
	selectDriver := func(config *options.Resolved) backend.Driver {
		switch {
		case config.OnDataflow():
			return dataflowDriver
		case config.Kind == options.FlinkJar:
			return flinkDriver
		}
		return process.Driver{}
	}
	return &providerdata.Data{
		Defaults: defaults, Dataflow: dataflowDriver, Flink: flinkDriver,
		Executor: &lifecycle.Executor{
			Defaults: defaults, SelectDriver: selectDriver,
			Log: func(ctx context.Context, message string) { tflog.Info(ctx, message) },
		},
	}
}

// newFlinkDriver validates the flink attribute of the provider's configuration. It makes no request.
func (s settingParser) newFlinkDriver(defaults job.Defaults) *flink.Driver {
	var config options.Config
	if !s.unknown[flinkSettings] {
		config, _ = s.config[flinkSettings].(map[string]any)
	}
	endpoint, err := options.EndpointRule.Normalize(config.Text(options.Endpoint))
	if err != nil {
		// The error would quote a password in the URL.
		s.reportInvalid("flink.endpoint", "flink.endpoint must be %s.", options.EndpointRule.Describe())
		return nil
	}
	connector, err := rest.NewConnector(rest.Credentials{
		Endpoint: endpoint, Token: config.Text(flinkToken), CACertificate: config.Text(caCertificate),
		ClientCertificate: config.Text(clientCertificate), ClientKey: config.Text(clientKey),
	})
	if err != nil {
		s.reportInvalid(flinkSettings, "In flink, %v.", err)
	}
	return flink.NewDriver(connector, endpoint, defaults)
}
