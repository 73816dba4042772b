package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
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
	v.diagnostics = append(v.diagnostics, ValidateLabels(Labels, v.Entries(Labels))...)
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
	return omitDiagnostics(r.Validate(), earlier.Validate())
}

func omitDiagnostics(findings, known []diagnostic.Diagnostic) []diagnostic.Diagnostic {
	return slices.DeleteFunc(findings, func(finding diagnostic.Diagnostic) bool { return slices.Contains(known, finding) })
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

func (v *validator) addErrorAt(origin attributePath, summary, format string, args ...any) {
	v.diagnostics = append(v.diagnostics, origin.newError(summary, format, args...))
}

func (v *validator) addWarningAt(origin attributePath, summary, format string, args ...any) {
	v.diagnostics = append(v.diagnostics, origin.newError(summary, format, args...).AsWarning())
}

func (v *validator) addError(name, summary, format string, args ...any) {
	v.addErrorAt(v.getOrigin(name), summary, format, args...)
}

func (v *validator) addWarning(name, summary, format string, args ...any) {
	v.addWarningAt(v.getOrigin(name), summary, format, args...)
}

func (v *validator) checkExclusive(name, reason string, others ...string) {
	for _, other := range others {
		if v.isKnown(name) && v.isKnown(other) {
			v.addConflict(v.getOrigin(other), v.getOrigin(name), reason)
		}
	}
}

func (v *validator) addConflict(origin, with attributePath, reason string) {
	v.addErrorAt(origin, "Conflicting options", "%s cannot be set together with %s: %s. Remove one of them.", origin, with, reason)
}

// isMissing reports whether an option is absent, as opposed to invalid or unknown.
func (r *Resolved) isMissing(name string) bool {
	return !r.Has(name) && !slices.ContainsFunc(r.Diagnostics, func(p diagnostic.Diagnostic) bool { return p.Attribute == name })
}

func (v *validator) checkSource() {
	if v.Kind == Flex {
		v.checkExclusive(ContainerSpecPath, "a Flex template comes from one of them", Image)
		if v.isMissing(ContainerSpecPath) && v.isMissing(Image) {
			v.addError(ContainerSpecPath, "Missing Flex template",
				"Set the path of the job's spec file, in place of the null if the configuration was generated:\n\n"+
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
		v.checkOptionSupport(option, sdk)
	}
	if sdk != Java && v.Text(UseRunnerV2) == textFalse {
		v.addError(UseRunnerV2, "Unsupported option", "The %s SDK always uses Runner v2. Remove %s.", sdk.Title(), v.getOrigin(UseRunnerV2))
	}
	for _, hint := range v.Items("resource_hints") {
		if sdk == Python && strings.HasPrefix(hint, "maxActive") {
			v.addWarning("resource_hints", "Unusual value for resource_hints",
				"%s has Java's name for the hint. Python names it max_active_bundles_per_worker.", v.getItemOrigin("resource_hints", hint))
		}
	}
	if v.Kind != Program || !v.OnDataflow() {
		return
	}
	if sdk == Go && v.isMissing(StagingLocation) && !v.maySupply(StagingLocation) {
		v.addError(StagingLocation, "Missing staging_location",
			`A Go program needs staging_location on Dataflow, such as "gs://example-bucket/staging".`)
	}
	if sdk != Go && projectNumber.MatchString(v.Text(Project)) {
		v.addError(Project, "Invalid value for project", `The %s SDK refuses a project number. Use the project's ID, such as "example-project".`,
			sdk.Title())
	}
}

func (v *validator) checkOptionSupport(option *Option, sdk SDK) {
	name := option.Name
	if !v.isKnown(name) {
		return
	}
	if option.Item != nil && option.Item.SDKs != nil && !slices.Contains(option.Item.SDKs, sdk) {
		v.addError(name, "Unsupported option", "%s has no effect with the %s SDK. Remove it.", v.getOrigin(name), sdk.Title())
		v.diagnostics[len(v.diagnostics)-1].Warning = len(v.rawForms[name]) > 0 // the service accepts the item
	}
	// The service applies a field to any SDK, but heap dumps exist only in Java.
	viaFlag := !v.Kind.IsTemplate() || option.ViaPipelineOptions(v.Kind) || option.Java.exists() && !option.Python.exists()
	if !viaFlag || !option.hasFlags() || v.isOnlyRaw(name, func(form rawForm) bool { return form.isVerbatim }) {
		return
	}
	flag := option.Flag(sdk)
	if !flag.exists() {
		reason := ""
		if option.AlwaysOn {
			reason = ", since it is always on"
		}
		v.addError(name, "Unsupported option", "The %s SDK has no %s option%s. Remove it.", sdk.Title(), name, reason)
	}
	for _, value := range append(slices.Sorted(maps.Values(v.Entries(name))), v.Text(name)) {
		if _, err := flag.Accepts.Normalize(value); err != nil {
			v.addError(name, "Invalid value for "+name, "For the %s SDK, %s %v.", sdk.Title(), v.getOrigin(name), err)
		}
	}
}

// checkPythonValues rejects the value "--", which argparse discards.
func (v *validator) checkPythonValues() {
	if v.Kind != Program || v.SDK() != Python {
		return
	}
	reject := func(value string, origin attributePath) {
		if value == "--" {
			v.addErrorAt(origin, "Unsupported value", `Python's parser drops a value that is only "--", so %s needs another value.`, origin)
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
				v.addErrorAt(origin, "Duplicate option", "%s is also in %s. Remove one of them.", origin, secret)
			}
		}
	}
}

const (
	// maxElementCount limits each list, set and map attribute.
	maxElementCount = 10000
	// maxTemplateRequestSize is Dataflow's limit on a template launch request, in bytes.
	maxTemplateRequestSize = 1 << 20
	// requestOverhead is an allowance for the job's name, labels and environment.
	requestOverhead = 4 << 10
)

// checkElementCounts rejects each attribute that exceeds maxElementCount, and returns false if there is one.
func (v *validator) checkElementCounts() bool {
	diagnosticCount := len(v.diagnostics)
	for _, name := range sortedKeys(v.values) {
		items, _ := v.config.Get(name).([]any)
		entries, _ := v.config.Get(name).(map[string]any)
		if len(items)+len(entries) > maxElementCount {
			v.addError(name, "Too many elements", "%s has more than the limit of %d elements. Store the values in a file, and pass its path.", name,
				maxElementCount)
		}
	}
	return len(v.diagnostics) == diagnosticCount
}

// checkRequestSize rejects a template launch that exceeds maxTemplateRequestSize.
func (v *validator) checkRequestSize() {
	if !v.Kind.IsTemplate() {
		return
	}
	size := len(FormatValue([]any{v.Entries(Parameters), v.Entries(SecretParameters), v.Items(additionalPipelineOptions)})) + requestOverhead
	if size <= maxTemplateRequestSize {
		return
	}
	origin, advice := v.getOrigin(Parameters), "Store large values in Cloud Storage, and pass their paths."
	if v.isYAML() {
		origin = attributePath{attribute: beamyaml.Pipeline}
		advice = "Store the pipeline in Cloud Storage, and pass its path as the parameter " + beamyaml.FileParameter + " of a " +
			Flex.Resource() + "."
	}
	v.addErrorAt(origin, "Launch request too large",
		"With %s, the launch request has about %d bytes as JSON. Dataflow's limit is %d. %s", origin, size, maxTemplateRequestSize, advice)
}

// maxLabels is the service's limit of 64 minus the three labels that the provider can add.
const maxLabels = 61

// ValidateLabels checks the label count, the reserved keys and the byte length of each label.
func ValidateLabels(attribute string, labels map[string]string) []diagnostic.Diagnostic {
	v, origin := &validator{}, attributePath{attribute: attribute}
	if len(labels) > maxLabels {
		v.addErrorAt(origin, "Too many labels", "A job can have %d labels, default_labels included, but has %d. "+
			"Dataflow allows 64, and the provider adds up to three.", maxLabels, len(labels))
	}
	for _, key := range sortedKeys(labels) {
		origin.key = key
		if isProviderLabel(key) {
			v.addErrorAt(origin, "Label set by the provider", "Remove %s: it marks each launch, so that its job can be found.", origin)
		}
		if max(len(key), len(labels[key])) > 128 {
			v.addErrorAt(origin, "Invalid value for "+attribute, "The key and the value of %s must each be at most 128 bytes.", origin)
		}
	}
	return v.diagnostics
}

// DefaultLabels validates and normalizes the provider's default_labels.
func DefaultLabels(configured map[string]*string) (map[string]string, []diagnostic.Diagnostic) {
	const attribute = "default_labels"
	written := map[string]any{}
	for key, value := range configured {
		if value != nil {
			written[key] = *value
		}
	}
	r, option := &Resolved{}, *Lookup(Classic, Labels)
	option.Name = attribute
	labels := r.parseValue(&option, written, attributePath{attribute: attribute}).Entries
	return labels, append(r.Diagnostics, ValidateLabels(attribute, labels)...)
}

// IsUserLabel is false for the labels that Google's tools and the provider add.
func IsUserLabel(key string) bool { return !isProviderLabel(key) && !strings.HasPrefix(key, "goog-") }

func isProviderLabel(key string) bool {
	return key == LaunchLabel || key == HashLabel || key == SecretsLabel
}
