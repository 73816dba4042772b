package options

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// Template is the parsed content of a classic template and its metadata file, or of a Flex spec.
type Template struct {
	Kind              Kind
	SDK               SDK
	Name, Description string
	Streaming         bool
	// Batch is not the opposite of Streaming: a Flex spec need not say which it is.
	Batch           bool
	StreamingEngine bool
	HasMetadata     bool
	Parameters      []TemplateParameter
	// BuiltOptionNames names the options that a classic template's pipeline has, declared or not.
	BuiltOptionNames []string
	// Defaults holds the names of the options for which the template supplies a value.
	Defaults map[string]bool
}

// TemplateParameter is one parameter that a template's metadata declares.
type TemplateParameter struct {
	Name, Label, Help string
	Optional          bool
	Regexes           []string
	// IsConditional is true for a parameter that has a default or depends on another parameter.
	IsConditional bool
	// OptionalKey is the metadata key that sets Optional, if the API does not define that key.
	OptionalKey string
}

// Declares reports whether the template's metadata has the parameter name. t can be nil.
func (t *Template) Declares(name string) bool {
	return t != nil && slices.ContainsFunc(t.Parameters, func(p TemplateParameter) bool { return p.Name == name })
}

var templateAttribute = map[Kind]string{Classic: TemplatePath, Flex: ContainerSpecPath}

// CheckTemplate returns the diagnostics that template reveals in addition to those of Validate.
func (r *Resolved) CheckTemplate(template *Template) []diagnostic.Diagnostic {
	if template.Kind != r.Kind {
		return []diagnostic.Diagnostic{r.NewError(templateAttribute[r.Kind], "Wrong kind of template",
			"%s is a %s. Launch it with the resource %s, as its %s.",
			r.TemplateLocation(), template.Kind, template.Kind.Resource(), templateAttribute[template.Kind])}
	}
	launch := r.ForTemplate(template)
	v := newValidator(launch, launch.ValidateSince(r))
	if template.SDK != "" && launch.SDK() != template.SDK {
		v.addError(Language, "Wrong sdk", "sdk is %q, but %s is written in %s.", launch.SDK(), r.TemplateLocation(), template.SDK.Title())
	}
	for _, name := range launch.ListOptionsNeedingSDK() {
		if !r.IsUnknown(Language) {
			v.addError(name, "Missing sdk", `%s must be spelled for the template's language, which %s does not give. Set sdk, such as sdk = "java".`,
				name, r.TemplateLocation())
		}
	}
	for _, name := range launch.listStreamingEngineOptions() {
		if template.Batch {
			v.addWarning(name, "Option has no effect", "%s is for streaming jobs, and %s makes a batch job.", v.getOrigin(name),
				r.TemplateLocation())
		} else if !v.lacksStreamingEngine() && !launch.UsesStreamingEngine() && !v.mayHave(EnableStreamingEngine) {
			v.addWarning(name, "Streaming Engine may be off",
				"%s needs Streaming Engine, which %s is not known to turn on. Set enable_streaming_engine = true.",
				v.getOrigin(name), r.TemplateLocation())
		}
	}
	v.checkParameters()
	return v.diagnostics
}

// launchParameter is one parameter of the launch. Its value is empty while unknown.
type launchParameter struct {
	origin attributePath
	value  string
}

func (v *validator) listLaunchParameters() (given map[string]launchParameter, complete bool) {
	given, complete = map[string]launchParameter{}, true
	for _, attribute := range []string{Parameters, SecretParameters} {
		value := v.values[attribute]
		complete = complete && v.config[attribute] != (Unknown{})
		for _, key := range slices.Concat(sortedKeys(value.Entries), value.UnknownKeys) {
			given[key] = launchParameter{attributePath{attribute: attribute, key: key}, value.Entries[key]}
		}
	}
	for _, form := range v.listDeclaredForms() {
		given[form.key] = launchParameter{v.getOrigin(form.alias.Option.Name), v.BuildTemplateParameters()[form.key]}
	}
	return given, complete
}

func (v *validator) checkParameters() {
	given, complete := v.listLaunchParameters()
	var absent []TemplateParameter
	var absentNames []foldedName
	for _, declared := range v.template.Parameters {
		if parameter, ok := given[declared.Name]; ok {
			v.checkParameterPattern(declared, parameter)
			delete(given, declared.Name)
		} else {
			absent, absentNames = append(absent, declared), append(absentNames, foldName(declared.Name))
		}
	}
	for _, name := range sortedKeys(given) {
		origin := given[name].origin
		if v.checkBeamOptionParameter(name, origin) || !v.template.HasMetadata {
			continue
		}
		if i := findClosestName(name, absentNames); i >= 0 && !slices.Contains(v.template.BuiltOptionNames, name) {
			v.addErrorAt(origin, "Misspelt parameter", "%s has no parameter %q. Did you mean %q?", v.TemplateLocation(), name, absent[i].Name)
			absent, absentNames = slices.Delete(absent, i, i+1), slices.Delete(absentNames, i, i+1)
		} else {
			v.addWarningAt(origin, "Undeclared parameter",
				"%s does not declare the parameter %q. The launch fails unless the pipeline has such an option.", v.TemplateLocation(), name)
		}
	}
	for _, declared := range absent {
		if !complete || v.IsUnknown(additionalPipelineOptions) || declared.IsConditional {
			continue
		}
		if declared.OptionalKey != "" {
			v.addWarning(Parameters, "Parameter may be required", "%s marks the parameter %q with %q, but the API's key is \"isOptional\". "+
				"The launch fails if Dataflow ignores that key.", v.TemplateLocation(), declared.Name, declared.OptionalKey)
		}
		if !declared.Optional {
			v.addError(Parameters, "Missing parameter", "%s needs the parameter %q.%s", v.TemplateLocation(), declared.Name, declared.formatHelp())
		}
	}
}

// checkBeamOptionParameter checks an undeclared parameter that is a Beam option. It returns false for other
// parameters.
func (v *validator) checkBeamOptionParameter(name string, origin attributePath) bool {
	alias, ok := FindAlias(v.Kind, v.SDK(), name)
	isAttribute := ok && !alias.Option.IsNested() && (alias.Option.Presence == Optional || alias.Option.Presence == Defaulted)
	if !isAttribute || origin.attribute == SecretParameters || slices.Contains(singularAliases, name) {
		return false
	}
	option := alias.Option
	if v.Kind == Flex && option.Name != Streaming || isRequestPart(option.Name) {
		return v.Kind == Flex
	}
	advice := "The template fixed it when it was built: rebuild the template, or use " + Program.Resource() + "."
	if option.On(v.Kind) {
		advice = "Set the attribute " + option.Name + " instead, which is sent as an additional pipeline option, or use a Flex template."
	}
	finding := origin.newError("Option cannot be a parameter", "The launch of a %s cannot carry %s as a parameter. %s", v.Kind, name, advice)
	finding.Warning = !v.template.HasMetadata
	v.diagnostics = append(v.diagnostics, finding)
	return true
}

// checkParameterPattern follows Google's check: the whole value must match every pattern, and an empty value is
// skipped. So is a pattern that Go cannot compile.
func (v *validator) checkParameterPattern(declared TemplateParameter, given launchParameter) {
	for _, pattern := range declared.Regexes {
		matcher, err := regexp.Compile(pattern)
		if pattern == "" || given.value == "" || err != nil {
			continue
		}
		if matcher.Longest(); matcher.FindString(given.value) == given.value {
			continue
		}
		// The message omits the value, which may be sensitive.
		v.addErrorAt(given.origin, "Invalid parameter", "%s must match `%s`, but does not.%s",
			given.origin, strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(pattern), declared.formatHelp())
		return
	}
}

// formatHelp returns the parameter's help text as a final paragraph for a message.
func (p TemplateParameter) formatHelp() string {
	if help := strings.TrimSpace(p.Help); help != "" {
		return "\n\nThe template says: " + help
	}
	return ""
}
