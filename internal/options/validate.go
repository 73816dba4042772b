package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// Validate returns the diagnostics of the configuration. It skips unknown values.
func (r *Resolved) Validate() []diagnostic.Diagnostic {
	v := newValidator(r, slices.Clone(r.Diagnostics))
	if !v.checkElementCounts() {
		return v.diagnostics
	}
	v.checkSource()
	v.checkRunEndsWithProgram()
	v.checkFlagCollisions()
	v.checkSDKSupport()
	v.checkPythonValues()
	v.checkConstraints()
	v.checkPortableEnvironment()
	v.checkItems()
	v.checkUnknownNames(true)
	// The caller of beam_pipeline_options can append its own --runner.
	if r.OnDataflow() || r.isExported && r.config.findRunner() == nil {
		v.checkWorkerCounts()
		v.checkPlacement()
		v.checkFlexRSAndPrime()
		v.checkAccelerator()
		v.checkEncryption()
	}
	v.checkStreaming()
	v.checkSchedules()
	v.checkLabels()
	v.checkRequestSize()
	v.checkSecrets()
	v.checkRelease()
	if !diagnostic.HasError(v.diagnostics) {
		v.checkExplicitRunner()
	}
	return v.diagnostics
}

// ValidateSince returns the diagnostics that earlier, the same configuration with fewer known values, does not have.
func (r *Resolved) ValidateSince(earlier *Resolved) []diagnostic.Diagnostic {
	known := earlier.Validate()
	return slices.DeleteFunc(r.Validate(), func(finding diagnostic.Diagnostic) bool { return slices.Contains(known, finding) })
}

type validator struct {
	*Resolved
	// options are the options that have a value, in table order.
	options     []*Option
	diagnostics []diagnostic.Diagnostic
}

func newValidator(r *Resolved, diagnostics []diagnostic.Diagnostic) *validator {
	return &validator{Resolved: r, options: r.ListSetOptions(), diagnostics: diagnostics}
}

// maySupply reports whether the option is set, or may be set by command, the template or an unknown value.
func (r *Resolved) maySupply(name string) bool {
	return r.mayHave(name) || r.IsUnknown(Command) || r.isSetAnywhere(name) || r.template != nil && r.template.Defaults[name]
}

func (v *validator) addError(name, summary, format string, args ...any) {
	v.diagnostics = append(v.diagnostics, v.NewError(name, summary, format, args...))
}

func (v *validator) addWarning(name, summary, format string, args ...any) {
	v.diagnostics = append(v.diagnostics, v.NewError(name, summary, format, args...).AsWarning())
}

func (v *validator) checkExclusive(name, reason string, others ...string) {
	for _, other := range others {
		if v.isKnown(name) && v.isKnown(other) {
			v.addConflict(v.getOrigin(other), v.getOrigin(name), reason)
		}
	}
}

func (v *validator) addConflict(origin, with attributePath, reason string) {
	v.diagnostics = append(v.diagnostics, origin.newError("Conflicting options", "%s cannot be set together with %s: %s. Remove one of them.", origin, with, reason))
}

// isMissing reports whether an option is absent, as opposed to invalid or unknown.
func (r *Resolved) isMissing(name string) bool {
	return !r.Has(name) && !slices.ContainsFunc(r.Diagnostics, func(p diagnostic.Diagnostic) bool { return p.Attribute == name })
}

func (v *validator) checkSource() {
	if v.Kind == Flex {
		v.checkExclusive(ContainerSpecPath, "a Flex template comes from one of them", Image)
		if v.isMissing(ContainerSpecPath) && v.isMissing(Image) {
			v.addError(ContainerSpecPath, "Missing Flex template", "Set the path of the job's spec file, in place of the null if the configuration was generated:\n\n"+
				"  container_spec_gcs_path = \"gs://BUCKET/PATH.json\"\n\n"+
				"Dataflow does not show that path, so an import cannot fill it in, and setting it on an imported job launches nothing. "+
				"For a template without a spec file, set image and sdk instead.")
		}
		if v.isKnown(Image) && v.isMissing(Language) {
			v.addError(Language, "Missing sdk", `image needs sdk, since there is no spec file to give the language. For example: sdk = "java".`)
		}
	}
	if _, written := v.config[Command].([]any); written && !v.IsUnknown(Command) && (len(v.Items(Command)) == 0 || v.Items(Command)[0] == "") {
		v.addError(Command, "Invalid value for command", `command must start with a program, such as ["python3", "wordcount.py"].`)
	}
	if v.config[Language] == "" && v.Kind == Program {
		v.addError(Language, "Invalid value for sdk", "sdk must be %s.", sdkRule.Describe())
	}
	if v.Text(OnDelete) == DrainThenCancel && v.Is(SkipWaitOnTermination) {
		v.addWarning(OnDelete, "The drain will never be cancelled", "With %s, a destroy ends as soon as the drain starts.", SkipWaitOnTermination)
	}
}

// checkSDKSupport rejects options and values that the pipeline's SDK does not support.
func (v *validator) checkSDKSupport() {
	sdk := v.SDK()
	if sdk == "" {
		return
	}
	for _, option := range v.options {
		name := option.Name
		if option.Item != nil && option.Item.SDKs != nil && !slices.Contains(option.Item.SDKs, sdk) && v.isKnown(name) {
			v.addError(name, "Unsupported option", "%s has no effect with the %s SDK. Remove it.", v.getOrigin(name), sdk.Title())
			v.diagnostics[len(v.diagnostics)-1].Warning = len(v.rawForms[name]) > 0 // the service accepts the item
		}
		// The service applies a field to any SDK, but heap dumps exist only in Java.
		viaFlag := !v.Kind.IsTemplate() || option.ViaPipelineOptions(v.Kind) || option.Java.exists() && !option.Python.exists()
		if !viaFlag || !option.hasFlags() || !v.isKnown(name) || v.isOnlyRaw(name, func(form rawForm) bool { return form.isVerbatim }) {
			continue
		}
		flag := option.Flag(sdk)
		if !flag.exists() {
			v.addError(name, "Unsupported option", "The %s SDK has no %s option%s. Remove it.", sdk.Title(), name, describeAlwaysOn(option))
		}
		for _, value := range append(slices.Sorted(maps.Values(v.Entries(name))), v.Text(name)) {
			if _, err := flag.Accepts.Normalize(value); err != nil {
				v.addError(name, "Invalid value for "+name, "For the %s SDK, %s %v.", sdk.Title(), v.getOrigin(name), err)
			}
		}
	}
	if sdk != Java && v.Text(UseRunnerV2) == textFalse {
		v.addError(UseRunnerV2, "Unsupported option", "The %s SDK always uses Runner v2. Remove %s.", sdk.Title(), v.getOrigin(UseRunnerV2))
	}
	for _, hint := range v.Items("resource_hints") {
		if sdk == Python && strings.HasPrefix(hint, "maxActive") {
			v.addWarning("resource_hints", "Unusual value for resource_hints", "%s has Java's name for the hint. Python names it max_active_bundles_per_worker.", v.getItemOrigin("resource_hints", hint))
		}
	}
	if v.Kind != Program || !v.OnDataflow() {
		return
	}
	if sdk == Go && v.isMissing(StagingLocation) && !v.maySupply(StagingLocation) {
		v.addError(StagingLocation, "Missing staging_location", `A Go program needs staging_location on Dataflow, such as "gs://example-bucket/staging".`)
	}
	if sdk != Go && projectNumber.MatchString(v.Text(Project)) {
		v.addError(Project, "Invalid value for project", `The %s SDK refuses a project number. Use the project's ID, such as "example-project".`, sdk.Title())
	}
}

// checkPythonValues rejects the value "--", which argparse discards.
func (v *validator) checkPythonValues() {
	if v.Kind != Program || v.SDK() != Python {
		return
	}
	reject := func(value string, origin attributePath) {
		if value == "--" {
			v.diagnostics = append(v.diagnostics, origin.newError("Unsupported value", `Python's parser drops a value that is only "--", so %s needs another value.`, origin))
		}
	}
	for _, key := range sortedKeys(v.Entries(Parameters)) {
		reject(v.Entries(Parameters)[key], attributePath{attribute: Parameters, key: key})
	}
	for _, item := range v.Items(additionalPipelineOptions) {
		_, value, _ := strings.Cut(item, "=")
		reject(value, v.getItemOrigin(additionalPipelineOptions, item))
	}
}

func describeAlwaysOn(option *Option) string {
	if option.AlwaysOn {
		return ", since it is always on"
	}
	return ""
}

func (v *validator) checkSecrets() {
	for secret, plain := range map[string]string{SecretParameters: Parameters, SecretEnvironment: Environment} {
		if version := secret + "_version"; len(v.Entries(secret))+len(v.values[secret].UnknownKeys) > 0 && v.isMissing(version) {
			v.addError(secret, "Missing "+version, "%s needs %s, such as %[2]s = 1. Terraform does not store write-only values, "+
				"so only a change of the version deploys a changed secret.", secret, version)
		}
		written, _ := v.config[plain].(map[string]any)
		for _, key := range sortedKeys(v.Entries(secret)) {
			if written[key] != nil {
				origin := attributePath{attribute: plain, key: key}
				v.diagnostics = append(v.diagnostics, origin.newError("Duplicate option", "%s is also in %s. Remove one of them.", origin, secret))
			}
		}
	}
}
