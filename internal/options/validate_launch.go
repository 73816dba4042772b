package options

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// ValidateLaunch returns the warnings that are shown only by a plan that launches a job. They describe configurations
// that may be correct, so a plan without changes does not repeat them.
func (r *Resolved) ValidateLaunch() []diagnostic.Diagnostic {
	v := newValidator(r, nil)
	v.checkUnknownNames(false)
	v.warnAboutAbbreviations()
	v.warnAboutClassicPipelineOptions()
	for _, option := range v.options {
		if option.IsNested() && !option.isDataflowOnly() && v.isKnown(option.Name) && v.config.findRunner() != nil && !v.isReadByRunner(option) {
			v.addWarning(option.Name, "Option has no effect", "%s is an option of the %s runner, which this job does not use.", v.getOrigin(option.Name), option.Runners[0])
		}
	}
	if _, isSet := v.Entries(Parameters)[dryRun]; isSet && v.Kind == Program && v.SDK() == Python && v.OnDataflow() && !v.isExported {
		v.diagnostics = append(v.diagnostics, attributePath{attribute: Parameters, key: dryRun}.newError("Option may start no job",
			"Beam does not submit the job if it receives --dry_run with any value. The program must consume that flag itself.").AsWarning())
	}
	if v.usesTestDataflowRunner() {
		v.addWarning(Runner, "Unusual value for runner", "%s waits for the job to finish, and can cancel a streaming job.", testDataflowRunner)
	}
	if v.Kind.IsTemplate() && !v.ChecksTemplate() {
		v.checkEncryptedTempLocation()
	}
	return v.diagnostics
}

// warnAboutClassicPipelineOptions names the options that a classic template receives in additionalPipelineOptions.
func (v *validator) warnAboutClassicPipelineOptions() {
	if v.Kind != Classic {
		return
	}
	var origins []attributePath
	for _, option := range v.options {
		if option.ViaPipelineOptions(Classic) && option.Bundles == nil {
			origins = append(origins, v.getOrigin(option.Name))
		}
	}
	for _, item := range v.Items(additionalPipelineOptions) {
		origins = append(origins, attributePath{attribute: additionalPipelineOptions, item: getItemName(item)})
	}
	if len(origins) == 0 {
		return
	}
	names := make([]string, len(origins))
	for i, origin := range origins {
		names[i] = origin.String()
	}
	v.diagnostics = append(v.diagnostics, origins[0].newError("Option may be ignored",
		"A classic template may ignore %s. Its launch request has no field for it, and Google documents additionalPipelineOptions only for Flex templates. "+
			"Set it when the template is built, or use a Flex template.", strings.Join(slices.Compact(names), ", ")).AsWarning())
}

// ValidateTemplateLaunch returns the diagnostics of a configuration from templates.ResolveLaunch.
func (r *Resolved) ValidateTemplateLaunch() []diagnostic.Diagnostic {
	v := newValidator(r, nil)
	if r.Kind == Flex && v.isMissing(ContainerSpecPath) && v.isMissing(Image) {
		v.addError(ContainerSpecPath, "Missing template", "Set template_gcs_path for a classic template, or container_spec_gcs_path or image for a Flex template.")
		return v.diagnostics
	}
	for _, option := range v.options {
		if option.SetAfterLaunch(r.Kind) {
			v.addError(option.Name, "Unsupported option", "%s is set once a job runs, so a launch request cannot carry it. Remove it.", v.getOrigin(option.Name))
		}
	}
	return slices.Concat(v.diagnostics, r.Validate(), r.ValidateName(), r.ValidateLaunch())
}
