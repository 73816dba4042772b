package datasources

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/templates"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

func buildTemplateSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A classic template or a Flex spec in Cloud Storage, of at most 64 MiB.",
		Attributes: map[string]schema.Attribute{
			"gcs_path": schema.StringAttribute{
				Required: true, MarkdownDescription: "The template's `gs://` path.", Validators: validators.Rule(options.ObjectRule),
			},
			"kind":        tf.BuildOutput("`classic` or `flex`."),
			"sdk":         tf.BuildOutput("`java`, `python` or `go`. Null if the template does not say."),
			"name":        tf.BuildOutput("The name in the template's metadata."),
			"description": tf.BuildOutput("The description in the template's metadata."),
			"streaming": schema.BoolAttribute{
				Computed: true, MarkdownDescription: "Whether the template makes a streaming job. Null if it does not say.",
			},
			"digest": tf.BuildOutput("The SHA-256 of the template or spec file, for a job's `triggers`. " +
				"A Flex spec names an image, so a new image under the same tag does not change it."),
			"parameters": schema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "The parameters that the metadata declares.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"name":      tf.BuildOutput("The key to use in a job's `parameters`."),
					"label":     tf.BuildOutput("A short title."),
					"help_text": tf.BuildOutput("What the parameter is for."),
					"optional":  schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether it can be left out."},
					"regexes": schema.ListAttribute{
						Computed: true, ElementType: types.StringType, MarkdownDescription: "Patterns that the whole value must match.",
					},
				}},
			},
		},
	}
}

func readTemplate(ctx context.Context, provider *providerdata.Data, config options.Config) (_ options.Config, findings diagnostics) {
	location, _ := options.ObjectRule.Normalize(config.Text("gcs_path")) // validated
	template, err := provider.Dataflow.ReadTemplate(ctx, provider.Defaults.Location.Project, location)
	if err != nil {
		return nil, newReadError("gcs_path", "Unable to read template "+location, err)
	}
	if err := template.MetadataErr; err != nil {
		findings = diagnostics{diagnostic.FromError("The template's parameters are not known", err).AsWarning().WithAttribute("gcs_path")}
	}
	var parameters []any
	for _, parameter := range template.Parameters {
		parameters = append(parameters, map[string]any{
			"name": parameter.Name, "label": parameter.Label, "help_text": parameter.Help,
			"optional": parameter.Optional, "regexes": convertList(parameter.Regexes),
		})
	}
	computed := options.Config{
		"kind": map[options.Kind]string{options.Classic: "classic", options.Flex: "flex"}[template.Kind],
		"sdk":  tf.NullIfEmpty(string(template.SDK)), "digest": tf.NullIfEmpty(template.Digest), "parameters": parameters,
		"name": tf.NullIfEmpty(template.Name), "description": tf.NullIfEmpty(template.Description),
	}
	if template.Streaming || template.Batch {
		computed["streaming"] = template.Streaming
	}
	return computed, findings
}

func buildLaunchSchema() schema.Schema {
	attributes := map[string]schema.Attribute{
		"url": tf.BuildOutput("The URL to POST `body` to, with an OAuth token."),
		"body": schema.StringAttribute{
			Computed: true, Sensitive: true, MarkdownDescription: "The launch request, as JSON text. It holds every parameter, so it is sensitive.",
		},
	}
	for _, option := range templates.ListLaunchAttributes() {
		attributes[option.Name] = tf.BuildInputAttribute(option, options.Templates, launchHelpOverrides[option.Name])
	}
	return schema.Schema{
		MarkdownDescription: "The checked request that launches a classic or Flex template, for Cloud Scheduler or Workflows. " +
			"It launches nothing.",
		Attributes: attributes,
	}
}

var launchHelpOverrides = map[string]string{
	options.Project: "The project that runs the job. Default: the provider's.",
	options.Region:  "The Dataflow region that manages the job. Default: the region of the job's zone, else the provider's.",
}

func validateLaunch(config options.Config) diagnostics {
	return templates.ResolveLaunch(config).ValidateTemplateLaunch()
}

func readLaunch(ctx context.Context, provider *providerdata.Data, config options.Config) (options.Config, diagnostics) {
	desired, findings := applyProviderDefaults(ctx, provider, templates.ResolveLaunch(config))
	if desired == nil {
		return nil, findings
	}
	findings = append(findings, provider.Dataflow.CheckPlan(ctx, backend.PlanCheck{Desired: desired, SubmitsJob: true})...)
	if diagnostic.HasError(findings) {
		return nil, findings
	}
	url, body, err := provider.Dataflow.BuildLaunchRequest(ctx, desired)
	if err != nil {
		return nil, append(findings, newReadError("", "Unable to build the launch request", err)...)
	}
	return options.Config{"url": url, "body": body}, findings
}

func buildFlexSpecSchema() schema.Schema {
	attributes := map[string]schema.Attribute{"json": tf.BuildOutput("The spec, as the content of a Cloud Storage object.")}
	for _, option := range templates.ListFlexSpecAttributes() {
		help := ""
		if option.Name == options.Labels {
			help = "The default labels of the template's jobs."
		}
		attributes[option.Name] = tf.BuildInputAttribute(option, options.Flex, help)
	}
	return schema.Schema{
		MarkdownDescription: "The spec file of a Flex template, as `gcloud dataflow flex-template build --image` writes it. " +
			"The worker and network attributes are the defaults of its launches. It makes no call to Google.",
		Attributes: attributes,
	}
}

func validateFlexSpec(config options.Config) diagnostics {
	_, findings := templates.BuildFlexSpec(config)
	return findings
}

func readFlexSpec(_ context.Context, _ *providerdata.Data, config options.Config) (options.Config, diagnostics) {
	spec, _ := templates.BuildFlexSpec(config) // Terraform validates the known values before each read
	return options.Config{"json": spec}, nil
}
