package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

// Change is one option whose value differs between two configurations.
type Change struct {
	*Option
	// Attributes lists the top-level attributes that set the option in either configuration.
	Attributes []string
	// mayBeOwnParameter is true if the option is set by a parameter that the pipeline itself may read.
	mayBeOwnParameter bool
}

// AffectsResult reports whether the change may alter what a batch job computes.
func (c Change) AffectsResult() bool { return c.mayBeOwnParameter || c.Option.AffectsResult() }

// canonicalize maps equivalent spellings of a value to one comparable form.
func (r *Resolved) canonicalize(option *Option, value Value) Value {
	if option.Rule.canonicalize != nil {
		value.Text = option.Rule.canonicalize(value.Text, r.Text(Project))
	}
	return value
}

// AreEquivalent reports whether two known values of an option have the same canonical form.
func (r *Resolved) AreEquivalent(option *Option, first, second Value) bool {
	return r.canonicalize(option, first).Equal(r.canonicalize(option, second))
}

// GetCanonicalValues returns the canonical value of each option that is set and differs from an implied default.
func (r *Resolved) GetCanonicalValues() map[string]Value {
	values := make(map[string]Value, len(r.values))
	for name, value := range r.values {
		option := Lookup(r.Kind, name)
		alwaysOn := option.AlwaysOn && r.Kind == Program && r.SDK() != Java
		isServiceDefault := value.Text == speedOptimized || name == WorkerRegion && value.Text != "" && value.Text == r.Text(Region)
		switches := option.Flag(r.SDK()).Switches
		hasNoSwitch := option.IsNested() && switches != nil && !value.Unknown && switches[value.Text] == ""
		if value.IsSet() && option.Presence != WriteOnly && !alwaysOn && !isServiceDefault && !hasNoSwitch {
			values[name] = r.canonicalize(option, value)
		}
	}
	if value, ok := values[Zone]; ok {
		delete(values, Zone)
		values[WorkerZone] = value
	}
	return values
}

// mayRetainOption reports whether before set the option in a collection that is unknown in r. Treating the option as
// removed could replace a job that only needs an update.
func (r *Resolved) mayRetainOption(before *Resolved, name string) bool {
	return slices.ContainsFunc(slices.Concat(before.origins[name], before.origins[synonymOf[name]]), func(origin attributePath) bool {
		collection := r.config[getTopLevelName(origin.attribute)]
		items, _ := collection.([]any)
		return collection == (Unknown{}) || slices.Contains(items, any(Unknown{}))
	})
}

// synonymOf maps an option to another option with the same meaning.
var synonymOf = map[string]string{WorkerZone: Zone}

// Diff lists the options that differ, in the table's order.
func Diff(before, after *Resolved) []Change {
	old, desired := before.GetCanonicalValues(), after.GetCanonicalValues()
	var changes []Change
	for _, option := range sortOptions(after.Kind, slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(desired))) {
		was := old[option.Name]
		now, hasValue := desired[option.Name]
		if was.Equal(now) || !hasValue && after.mayRetainOption(before, option.Name) {
			continue
		}
		attributes := slices.Concat(before.listAttributes(option.Name), after.listAttributes(option.Name))
		if other := synonymOf[option.Name]; other != "" {
			attributes = slices.Concat(attributes, before.listAttributes(other), after.listAttributes(other))
		}
		mayBeOwnParameter := before.mayBeOwnParameter(option.Name) || after.mayBeOwnParameter(option.Name)
		changes = append(changes, Change{option, SortedSet(attributes), mayBeOwnParameter})
	}
	return changes
}

// FormatOptionNames joins changed options for a message, each as the configuration spells it. A collection can have
// several origins, so it keeps its name. In a beam_yaml_job, parameters includes pipeline.
func (r *Resolved) FormatOptionNames(names []string) string {
	names = slices.Clone(names)
	for i, name := range names {
		switch {
		case name == Parameters && r.isYAML():
			names[i] = beamyaml.Pipeline + " or its parameters"
		case r.Has(synonymOf[name]):
			names[i] = r.getOrigin(synonymOf[name]).String()
		case !Lookup(r.Kind, name).Type.isCollection():
			names[i] = r.getOrigin(name).String()
		}
	}
	return strings.Join(names, ", ")
}
