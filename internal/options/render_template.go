package options

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// ListOptionsNeedingSDK lists the options that cannot be sent until the template's language is known.
func (r *Resolved) ListOptionsNeedingSDK() []string {
	if r.SDK() != "" {
		return nil
	}
	return slices.DeleteFunc(sortedKeys(r.values), func(name string) bool {
		return !r.isKnown(name) || !Lookup(r.Kind, name).ViaPipelineOptions(r.Kind) || r.getFlagSDK(name) != "" ||
			r.isOnlyRaw(name, func(form rawForm) bool { return form.isVerbatim })
	})
}

// BuildTemplateEnvironment returns the environment of a template launch, keyed by API field name.
func (r *Resolved) BuildTemplateEnvironment(launch Launch) (map[string]any, error) {
	// The template can reveal an error that the plan did not. The invalid value would be omitted from the request.
	if i := slices.IndexFunc(r.Diagnostics, func(finding diagnostic.Diagnostic) bool { return !finding.Warning }); i >= 0 {
		return nil, errors.New(strings.TrimSuffix(r.Diagnostics[i].Detail, "."))
	}
	if names := r.ListOptionsNeedingSDK(); len(names) > 0 {
		return nil, fmt.Errorf(`%s must be spelled for the template's language, which could not be read from it. Set sdk, such as sdk = "java"`, strings.Join(names, ", "))
	}
	values := r.getLaunchValues(launch).options
	extra := slices.Clone(r.Items(additionalPipelineOptions))
	for _, name := range sortedKeys(values) {
		if option := Lookup(r.Kind, name); option.ViaPipelineOptions(r.Kind) {
			sdk := r.getFlagSDK(name)
			flags := option.formatFlags(sdk, values[name])
			if flags == nil {
				return nil, fmt.Errorf("the template is written in %s, whose SDK has no %s option", sdk.Title(), name)
			}
			extra = append(extra, flags...)
		}
	}
	values[additionalPipelineOptions] = Value{Items: extra}
	environment := map[string]any{}
	for name, value := range values {
		if option := Lookup(r.Kind, name); option.HasField(r.Kind) && value.IsSet() {
			environment[option.Field] = value.ToJSONValue(option.Type)
		}
	}
	return environment, nil
}

// BuildTemplateParameters returns the parameters of a template launch, including secret_parameters_wo.
func (r *Resolved) BuildTemplateParameters() map[string]string {
	parameters := r.getLaunchValues(Launch{}).parameters
	maps.Copy(parameters, r.Entries(SecretParameters))
	return parameters
}
