package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

const (
	// DefaultOptions is the provider attribute. It is also the key under which a Config holds the defaults of its
	// launch, so that a stored Config resolves to the same launch after the provider's defaults have changed.
	DefaultOptions = "default_options"
	// UseDefaultOptions is the resource attribute that disables the defaults.
	UseDefaultOptions = "use_default_options"
)

// Defaults maps an option's path, such as "service_options.network_tags", to its value as configured.
type Defaults = map[string]any

// defaultableOptions are the options that DefaultOptions takes, in table order. They omit those that only one job type
// accepts and that the service does not ignore for the other, since a job's type can be unknown until it runs.
var defaultableOptions = Filter(All, func(option *Option) bool {
	isSection := slices.Contains(slices.Concat(locationOptions, workerOptions, accessOptions, serviceOptionsGroup.Members), option)
	isListed := slices.Contains([]string{numWorkers, maxWorkers, autoscalingAlgorithm, enablePrime, "launcher_machine_type"}, option.Name)
	return isListed || isSection && option.Name != Zone && option.Label == ""
})

// BuildDefaultOptionsAttribute returns the provider's attribute as a group with the defaultable options as its members.
func BuildDefaultOptionsAttribute() *Option {
	attribute, serviceGroup := &Option{Name: DefaultOptions, Type: Group}, *serviceOptionsGroup
	serviceGroup.Members = Filter(defaultableOptions, (*Option).IsNested)
	attribute.Members = append(Filter(defaultableOptions, func(option *Option) bool { return !option.IsNested() }), &serviceGroup)
	attribute.Help = "Options for every Dataflow job that does not set them. " +
		"A change takes effect at a job's next launch, and never causes one. " +
		"A job skips a default that its kind, SDK, type or own options exclude."
	return attribute
}

// ParseDefaults validates the value of the provider's attribute. The result is nil if attribute is nil.
func ParseDefaults(attribute any) (Defaults, []diagnostic.Diagnostic) {
	if attribute == nil {
		return nil, nil
	}
	config, _ := attribute.(map[string]any)
	defaults, resolved := Defaults{}, Resolve(Flex, nil)
	for _, option := range defaultableOptions {
		raw, origin := Config(config).Get(option.Name), getDefaultPath(option.Name)
		if attribute == (Unknown{}) {
			raw = attribute
		}
		if value := resolved.parseValue(option, raw, origin); value.IsSet() {
			defaults[option.Name], resolved.values[option.Name], resolved.origins[option.Name] = raw, value, []attributePath{origin}
		}
	}
	return defaults, slices.Concat(resolved.Diagnostics, resolved.findConflicts())
}

func getDefaultPath(name string) attributePath {
	return attributePath{attribute: DefaultOptions + "." + name}
}

// GetDefaults returns the defaults of the launch. It is nil if the launch had no provider defaults to select from.
func (r *Resolved) GetDefaults() Defaults {
	defaults, _ := r.config[DefaultOptions].(Defaults)
	return defaults
}

// WithDefaults returns r with defaults in place of its present ones. It keeps only those that r does not override.
func (r *Resolved) WithDefaults(defaults Defaults) *Resolved {
	if defaults == nil && r.GetDefaults() == nil {
		return r
	}
	config := r.config.clone()
	if config[DefaultOptions] = defaults; defaults == nil {
		delete(config, DefaultOptions)
	}
	resolved := r.resolve(config, r.template)
	if defaults != nil {
		config[DefaultOptions] = resolved.mergedDefaults
	}
	return resolved
}

// WithOnlyDefaults returns r without the defaults that are not named.
func (r *Resolved) WithOnlyDefaults(names ...string) *Resolved {
	return r.WithDefaults(omitKeys(r.GetDefaults(), func(name string) bool { return !slices.Contains(names, name) }))
}

// placementOptions exclude each other, so the resource's choice of one overrides a default for any.
var placementOptions = []string{Zone, WorkerZone, WorkerRegion}

// setsOption reports whether the resource sets the option in any form, also to an empty value.
func (r *Resolved) setsOption(name string) bool {
	if slices.ContainsFunc(r.origins[name], func(origin attributePath) bool { return origin != getDefaultPath(name) }) {
		return true
	}
	if raw := r.config.Get(name); raw != nil {
		return r.config[getTopLevelName(name)] != (Unknown{}) || !strings.Contains(name, ".")
	}
	return !r.Has(name) && r.isSetAnywhere(name)
}

// mergeDefaults adds each default that the resource does not override to values and mergedDefaults.
func (r *Resolved) mergeDefaults() {
	defaults := r.GetDefaults()
	if defaults == nil {
		return
	}
	r.mergedDefaults = Defaults{}
	for name, raw := range defaults {
		option := Lookup(r.Kind, name)
		isPlaced := slices.Contains(placementOptions, name) && slices.ContainsFunc(placementOptions, r.setsOption)
		if option == nil || !option.On(r.Kind) || isPlaced || option.Type != Map && r.setsOption(name) {
			continue
		}
		if entries, isMap := raw.(map[string]any); isMap && option.Type == Map {
			raw = omitEntries(option, entries, r.Entries(name))
		}
		if value, _ := r.tryParseValue(option, raw, getDefaultPath(name)); value.IsSet() { // ParseDefaults has reported its errors
			r.mergedDefaults[name] = raw
			r.mergeValue(option, value, getDefaultPath(name))
		}
	}
}

// omitEntries returns the entries of a map option whose normalized keys are not in omitted.
func omitEntries(option *Option, entries map[string]any, omitted map[string]string) map[string]any {
	return omitKeys(entries, func(key string) bool {
		if option.Rule.Key != nil {
			key, _ = option.Rule.Key.Normalize(key)
		}
		_, isOmitted := omitted[key]
		return isOmitted
	})
}

// FormatEffectiveOptions returns the value of each defaultable option that is set: collections as JSON, and others as
// text. The result is nil if GetDefaults is, and Unknown if one of the values is.
func (r *Resolved) FormatEffectiveOptions() any {
	if r.GetDefaults() == nil {
		return nil
	}
	effective := map[string]any{}
	for _, option := range defaultableOptions {
		switch value := r.getDefaultableValue(option); {
		case value.Unknown:
			return Unknown{}
		case value.IsSet():
			effective[option.Name] = FormatValue(value.ToJSONValue(option.Type))
		}
	}
	return effective
}

func (r *Resolved) getDefaultableValue(option *Option) Value {
	if option.Name == WorkerZone {
		return r.Zone()
	}
	return r.values[option.Name]
}

// DisablesDefaults reports whether the job is known to take no defaults.
func (r *Resolved) DisablesDefaults() bool {
	return r.Text(UseDefaultOptions) == textFalse || !r.OnDataflow()
}

// SelectDefaults returns r with those of the provider's defaults that a launch can take. template is nil if it has not
// been read, and previous, the current job's options, is nil for a creation. Without a launch, RetainDefaults applies.
func (r *Resolved) SelectDefaults(provided Defaults, template *Template, previous *Resolved) *Resolved {
	if provided == nil || r.DisablesDefaults() {
		return r.WithDefaults(nil)
	}
	own := r.WithDefaults(nil)
	if template != nil {
		own = own.ForTemplate(template)
	}
	selected, ownConflicts := Defaults{}, own.findConflicts()
	for _, option := range defaultableOptions {
		name := option.Name
		if provided[name] == nil || own.excludesDefault(option, provided) || previous != nil && r.mayRetainOption(previous, name) {
			continue
		}
		selected[name] = provided[name]
		if len(omitDiagnostics(own.WithDefaults(selected).findConflicts(), ownConflicts)) > 0 {
			delete(selected, name)
		}
	}
	return r.WithDefaults(selected)
}

// excludesDefault reports the exclusions that validation does not reject.
func (r *Resolved) excludesDefault(option *Option, provided Defaults) bool {
	switch option.Name {
	case network:
		return r.Has(Subnetwork) && !r.hasSameValue(Subnetwork, provided[Subnetwork])
	case Subnetwork:
		return r.Has(network) && provided[network] != nil && !r.hasSameValue(network, provided[network])
	}
	return r.Kind == Classic && option.ViaPipelineOptions(Classic) && option.Bundles == nil
}

// hasSameValue reports whether r would be unchanged with raw as the option's value, or may be.
func (r *Resolved) hasSameValue(name string, raw any) bool {
	other := r.resolve(Config{Project: r.config[Project], Region: r.config[Region], Runner: r.config[Runner], name: raw}, nil)
	option := Lookup(r.Kind, name)
	return r.IsUnknown(name) || other.IsUnknown(name) || r.AreEquivalent(option, r.values[name], other.values[name])
}

// findConflicts returns the findings about options that the SDK, the job's type or another option excludes. It omits the
// checks of a key's or subnetwork's region: a job must fail instead of running without them.
func (r *Resolved) findConflicts() []diagnostic.Diagnostic {
	v := newValidator(r, nil)
	v.checkSDKSupport()
	v.checkExclusive(WorkerZone, "each sets the workers' location", WorkerRegion)
	v.checkWorkerCounts()
	v.checkFlexRSAndPrime()
	v.checkAccelerator()
	v.checkConstraints()
	return v.diagnostics
}

// DefaultsDependOnTemplate reports whether the template's SDK or job type can exclude one of provided.
func (r *Resolved) DefaultsDependOnTemplate(provided Defaults) bool {
	return r.ChecksTemplate() && !r.DisablesDefaults() && slices.ContainsFunc(defaultableOptions, func(option *Option) bool {
		isConditional := option.constraints.needs != 0 || len(option.listSDKs()) < len(SDKs) || option.Name == UseRunnerV2
		return isConditional && provided[option.Name] != nil && option.On(r.Kind)
	})
}

// RetainDefaults returns r with the defaults of previous, so that only a change to the resource differs from previous.
// An option or map entry that the resource no longer sets takes its value from provided.
func (r *Resolved) RetainDefaults(provided Defaults, previous *Resolved) *Resolved {
	retained := maps.Clone(previous.GetDefaults())
	switch {
	case r.DisablesDefaults():
		return r.WithDefaults(nil)
	case previous.DisablesDefaults():
		return r.SelectDefaults(provided, nil, previous)
	}
	for name, raw := range provided {
		option := Lookup(r.Kind, name)
		wasSet := previous.setsOption(name) || name == WorkerZone && previous.setsOption(Zone)
		isStillSet := option != nil && option.Type != Map && r.setsOption(name)
		if option == nil || !wasSet || isStillSet || r.mayRetainOption(previous, name) {
			continue
		}
		if retained == nil {
			retained = Defaults{}
		}
		if entries, isMap := raw.(map[string]any); isMap && option.Type == Map {
			added := omitEntries(option, entries, previous.Entries(name))
			moved := omitKeys(entries, func(key string) bool { return added[key] != nil })
			stored, _ := retained[name].(map[string]any)
			maps.Copy(moved, stored)
			retained[name] = moved
		} else if retained[name] == nil {
			retained[name] = raw
		}
	}
	resolved := r.WithDefaults(retained)
	if previous.GetDefaults() == nil && len(resolved.GetDefaults()) == 0 {
		return r.WithDefaults(nil) // a job without defaults gets no diff in effective_options
	}
	return resolved
}

// ExtractDefaults returns r's value of each defaultable option for which isIncluded is true.
func (r *Resolved) ExtractDefaults(isIncluded func(name string) bool) Defaults {
	defaults := Defaults{}
	for _, option := range defaultableOptions {
		value := r.getDefaultableValue(option)
		if raw, ok := option.toConfigValue(value); ok && value.IsSet() && isIncluded(option.Name) {
			defaults[option.Name] = raw
		}
	}
	return defaults
}
