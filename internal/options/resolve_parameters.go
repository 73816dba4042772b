package options

import (
	"slices"
	"strings"
)

// This file separates the pipeline's own parameters from the Beam options that are set in parameters. An own parameter
// is sent unchanged, and no option's rule applies to it.

var (
	// singularAliases are Python's second names for lists. Pipelines commonly use them for their own options.
	singularAliases = []string{"experiment", "label"}
	// genericNames are Beam's flag names that pipelines commonly use for their own options.
	genericNames = []string{"disk_type", "network", "zone"}
)

func (r *Resolved) extractOptionsFromParameters() {
	parameters, ok := r.values[Parameters]
	if !ok {
		return
	}
	for _, key := range slices.Concat(sortedKeys(parameters.Entries), parameters.UnknownKeys) {
		alias, ok := FindAlias(r.Kind, r.SDK(), key)
		if !ok {
			continue
		}
		r.needsTemplate = r.Kind.IsTemplate()
		argument, isKnown := parameters.Entries[key]
		if !r.extractParameter(alias, key, argument, isKnown) {
			continue
		}
		delete(parameters.Entries, key)
		if !isKnown {
			parameters.UnknownKeys = slices.DeleteFunc(slices.Clone(parameters.UnknownKeys), func(other string) bool { return other == key })
			parameters.Unknown = len(parameters.UnknownKeys) > 0
		}
	}
	r.values[Parameters] = parameters
}

// extractParameter moves the parameter key to its option. It returns false for a pipeline's own parameter.
func (r *Resolved) extractParameter(alias Alias, key, argument string, isKnown bool) bool {
	option, origin, isDeclared := alias.Option, attributePath{attribute: Parameters, key: key}, r.template.Declares(key)
	if r.isReserved(option) && !r.mayBeOwnReservedName(alias, key, argument) {
		r.addDiagnostic(newReservedError(option, origin))
		return true
	}
	if !r.mayBeOption(alias, key) {
		return false
	}
	if !isKnown {
		r.extractOption(alias, Unknown{}, origin)
		r.addRawForm(rawForm{attribute: Parameters, key: key, alias: alias, value: Value{Unknown: true}, isDeclared: isDeclared})
		return true
	}
	if r.isOwnValue(alias, key, argument) {
		if _, err := r.tryParseValue(option, alias.Decode(key, argument), origin); err != nil && option.IsNested() && !isDeclared {
			err.Summary, err.Detail = "Unusual parameter", err.Detail+" It is sent unchanged, in case the pipeline defines this option itself."
			r.addDiagnostic(err.AsWarning())
		}
		return false
	}
	if argument == "" && alias.Flag().Switches != nil {
		r.addDiagnostic(origin.newError("Empty switch",
			`%s is empty, so it is not sent. Set it to "true" to turn it on, or to null to leave it out.`, origin).AsWarning())
	}
	if value := r.extractOption(alias, alias.Decode(key, argument), origin); value.IsSet() {
		// A program's bare switch takes no argument, and a template takes most options in its environment.
		isVerbatim := isDeclared || r.Kind.IsTemplate() && option.IsNested() ||
			!r.Kind.IsTemplate() && alias.Flag().Switches == nil && (!r.isBeamParameter(option) || alias.formatArgument(value) == argument)
		r.addRawForm(rawForm{attribute: Parameters, key: key, text: argument, alias: alias, value: value, isVerbatim: isVerbatim,
			isDeclared: isDeclared})
	}
	return true
}

// mayBeOwnReservedName reports whether a parameter with the name of a Reserved option may be the pipeline's own. Go
// programs cannot redefine a flag.
func (r *Resolved) mayBeOwnReservedName(alias Alias, key, argument string) bool {
	_, err := boolRule.Normalize(argument)
	return key == dryRun && r.SDK() != Go || r.template.Declares(key) || r.Kind.IsTemplate() && alias.Option.Type == Bool && err != nil
}

// mayBeOption reports whether the name key can refer to Beam's option in this launch.
func (r *Resolved) mayBeOption(alias Alias, key string) bool {
	option, isOwnSDK := alias.Option, alias.SDK != "" && alias.SDK == r.SDK()
	switch {
	case !r.canExtract(option), option.IsNested() && !r.isReadByRunner(option):
		return false
	case slices.Contains(singularAliases, key):
		return isOwnSDK && r.template != nil && !r.template.Declares(key)
	case r.template.Declares(key):
		return r.Kind == Flex && (isOwnSDK || option.IsNested())
	case r.Kind == Classic && option.ViaPipelineOptions(Classic):
		// A classic template may ignore an option without an API field. Unless the option is also set elsewhere, the
		// parameter is left for the template check to report.
		return r.Has(option.Name)
	}
	return true
}

// isBeamParameter reports whether a parameter with the flag name of option is validated as Beam's option.
func (r *Resolved) isBeamParameter(option *Option) bool {
	return option.Name == Runner || r.OnDataflow() && !option.IsNested()
}

// mayBeOwnParameter reports whether the option is set by a parameter that is valid for Beam's option, but that the
// pipeline may define itself.
func (r *Resolved) mayBeOwnParameter(name string) bool {
	return slices.ContainsFunc(slices.Concat(r.rawForms[name], r.rawForms[synonymOf[name]]), func(form rawForm) bool {
		return form.attribute == Parameters && (slices.Contains(genericNames, form.key) || !r.isBeamParameter(form.alias.Option))
	})
}

// isOwnValue reports whether argument shows the parameter to be the pipeline's own.
func (r *Resolved) isOwnValue(alias Alias, key, argument string) bool {
	option := alias.Option
	value, err := r.tryParseValue(option, alias.Decode(key, argument), attributePath{})
	switch {
	case !r.isBeamParameter(option):
		return !r.isCanonicalArgument(alias, key, argument)
	case r.template.Declares(key):
		// The service rejects labels in both parameters and the environment, where the launch token is.
		return !value.IsSet() && option.Name != Labels
	case r.template != nil, option.Type != String, alias.Flag().isBoolean():
		return false
	case r.Kind.IsTemplate() && err != nil:
		return r.ChecksTemplate() // the template check reports it unless the template declares it
	}
	return slices.Contains(genericNames, key) && argument != "" && !strings.Contains(argument, "/") &&
		!r.isCanonicalArgument(alias, key, argument)
}

// isCanonicalArgument reports whether argument is valid for the option, and normalization loses nothing of it.
func (r *Resolved) isCanonicalArgument(alias Alias, key, argument string) bool {
	value, _ := r.tryParseValue(alias.Option, alias.Decode(key, argument), attributePath{})
	isText := alias.Option.Type == String && !alias.Flag().isBoolean() || alias.Option.Type == Set
	return value.IsSet() && (!isText || alias.formatArgument(value) == argument)
}

// addRequiredParameters supplies each required parameter of the template that is configured as an option or in
// additional_pipeline_options. The service does not fill a required parameter from the launch's environment.
func (r *Resolved) addRequiredParameters() {
	if r.template == nil {
		return
	}
	for _, declared := range r.template.Parameters {
		key := declared.Name
		if declared.Optional || r.hasParameter(key) {
			continue
		}
		if alias, ok := r.findParameterSource(key); ok {
			r.addRawForm(rawForm{attribute: Parameters, key: key, alias: alias, isDeclared: true})
			continue
		}
		r.removeItems(additionalPipelineOptions, func(item string) bool {
			argument, hasKey := strings.CutPrefix(item, key+"=")
			if hasKey {
				r.mergeValue(Lookup(r.Kind, Parameters), Value{Entries: map[string]string{key: argument}},
					r.getItemOrigin(additionalPipelineOptions, item))
			}
			return hasKey
		})
	}
}

// findParameterSource returns the configured option whose flag or attribute is named key.
func (r *Resolved) findParameterSource(key string) (Alias, bool) {
	alias, ok := FindAlias(r.Kind, r.SDK(), key)
	if option := Lookup(r.Kind, key); !ok && option != nil && option.hasFlags() && !option.Type.isCollection() && key != Name {
		alias, ok = Alias{Option: option}, true
	}
	return alias, ok && r.Has(alias.Option.Name) && alias.Option.Name != Labels && !slices.Contains(singularAliases, key)
}

// hasParameter reports whether the launch has a parameter named key.
func (r *Resolved) hasParameter(key string) bool {
	for _, attribute := range []string{Parameters, SecretParameters} {
		if _, ok := r.Entries(attribute)[key]; ok || slices.Contains(r.values[attribute].UnknownKeys, key) {
			return true
		}
	}
	return slices.ContainsFunc(r.listDeclaredForms(), func(form rawForm) bool { return form.key == key })
}

// listDeclaredForms returns the declared parameters that carry an option.
func (r *Resolved) listDeclaredForms() []rawForm {
	forms := slices.Concat(MapSlice(sortedKeys(r.rawForms), func(name string) []rawForm { return r.rawForms[name] })...)
	return Filter(forms, func(form rawForm) bool { return form.isDeclared && form.alias.Option.Name != Labels })
}
