package options

import (
	"maps"
	"slices"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// This file chooses the defaults of a job: the provider's for a launch, and otherwise those that the job already has.

// DisablesDefaults reports whether the job is known to take no defaults.
func (r *Resolved) DisablesDefaults() bool {
	return r.Text(UseDefaultOptions) == textFalse || !r.OnDataflow()
}

// SelectDefaults returns r with those of the provider's defaults that a launch can take. template is nil if it has not
// been read, and previous, the current job's options, is nil for a creation.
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
		if slices.ContainsFunc(own.WithDefaults(selected).findConflicts(), func(conflict diagnostic.Diagnostic) bool { return !slices.Contains(ownConflicts, conflict) }) {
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
		IsConditional := option.constraints.needs != 0 || len(option.listSDKs()) < len(SDKs) || option.Name == UseRunnerV2
		return IsConditional && provided[option.Name] != nil && option.On(r.Kind)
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
			moved := maps.Clone(entries)
			maps.DeleteFunc(moved, func(key string, _ any) bool { return added[key] != nil })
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
		value := r.values[option.Name]
		if option.Name == WorkerZone {
			value = r.Zone()
		}
		if !value.IsSet() || !isIncluded(option.Name) {
			continue
		}
		if raw, ok := option.toConfigValue(value); ok {
			defaults[option.Name] = raw
		}
	}
	return defaults
}
