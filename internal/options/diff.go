package options

import (
	"encoding/json"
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

// WithActualValues returns the configuration with the options in actual set to the job's values.
func (r *Resolved) WithActualValues(actual map[string]string) *Resolved {
	if len(actual) == 0 {
		return r
	}
	config := r.config.clone()
	for name, value := range actual {
		// Report drift in the attribute that sets the option, so that ignore_changes applies to it.
		if origins := r.origins[name]; len(origins) == 1 && origins[0].attribute == Parameters && Lookup(r.Kind, name).Type == Int {
			written, _ := config[Parameters].(map[string]any)
			written = maps.Clone(written)
			written[origins[0].key], config[Parameters] = value, written
			continue
		}
		// A copy of the option in a collection would conflict with the new attribute value.
		for _, collection := range []string{Parameters, additionalPipelineOptions, Experiments, ServiceOptions} {
			config[collection] = r.removeOption(config[collection], name)
		}
		configValue, _ := Lookup(r.Kind, name).toConfigValue(Value{Text: value})
		config.Set(name, configValue)
	}
	maps.DeleteFunc(config, func(_ string, value any) bool { return value == nil })
	return r.resolve(config, r.template)
}

// removeOption returns a copy of collection without the elements that set the named option.
func (r *Resolved) removeOption(collection any, name string) any {
	setsOption := func(key string) bool {
		alias, ok := FindAlias(r.Kind, r.SDK(), key)
		return ok && alias.Option.Name == name
	}
	switch collection := collection.(type) {
	case map[string]any:
		return omitKeys(collection, setsOption)
	case []any:
		return slices.DeleteFunc(slices.Clone(collection), func(item any) bool {
			_, isItem := Lookup(r.Kind, name).decodeItem(FormatValue(item))
			return isItem || setsOption(getItemName(strings.TrimLeft(FormatValue(item), "-")))
		})
	}
	return collection
}

// protectedOptions decide a job's identity, network, encryption and update compatibility.
var protectedOptions = []string{
	"service_account_email", network, Subnetwork, ipConfiguration, networkTags, KMSKeyName, EnableStreamingEngine,
}

// UnmanagedOption is an option that an imported job has and its configuration omits.
type UnmanagedOption struct {
	// Path is the attribute, or one key of a map attribute.
	Path string
	// Value is in HCL syntax.
	Value string
	// Protected is true if a launch without the option would change the job's identity, network, encryption or engine.
	Protected bool
}

// FilterUnmanaged returns the pipeline options in actual that r omits, or nil. An attribute that r sets to its
// unset value, such as "", is not omitted.
func (r *Resolved) FilterUnmanaged(actual Config) Config {
	if len(actual) == 0 {
		return nil
	}
	unmanaged := Config{}
	for name, value := range Resolve(r.Kind, actual).values {
		option := Lookup(r.Kind, name)
		if option.isSetting && name != FlinkConfiguration || option.Presence == Defaulted || option.Live != nil || !value.IsSet() {
			continue
		}
		switch {
		case option.Type == Map && !r.IsUnknown(name):
			value.Entries = omitKeys(value.Entries, func(key string) bool {
				_, isSet := r.Entries(name)[key]
				_, isSecret := r.Entries(SecretParameters)[key]
				return isSet || isSecret
			})
		case r.Has(name) || r.config.Get(name) != nil || r.isSetByOtherOption(name):
			continue
		}
		if configValue, ok := option.toConfigValue(value); ok && value.IsSet() {
			unmanaged.Set(name, configValue)
		}
	}
	if r.config[AutoscalingSchedules] == nil {
		unmanaged = unmanaged.WithSchedulesOf(actual)
	}
	if len(unmanaged) == 0 {
		return nil
	}
	return unmanaged
}

// isSetByOtherOption reports whether r has another option with the effect of name.
func (r *Resolved) isSetByOtherOption(name string) bool {
	switch name {
	case EnableStreamingEngine:
		return r.UsesStreamingEngine()
	case network:
		return r.Has(Subnetwork)
	case Zone, WorkerZone:
		return r.Zone().IsSet()
	}
	return flinkKeys[name] != "" && r.Entries(FlinkConfiguration)[flinkKeys[name]] != ""
}

// ListUnmanaged returns the options of FilterUnmanaged in table order.
func (r *Resolved) ListUnmanaged(actual Config) []UnmanagedOption {
	var list []UnmanagedOption
	unmanaged := Resolve(r.Kind, r.FilterUnmanaged(actual))
	for _, option := range sortOptions(r.Kind, sortedKeys(unmanaged.origins)) {
		value := unmanaged.values[option.Name]
		for _, key := range sortedKeys(value.Entries) {
			list = append(list, UnmanagedOption{Path: attributePath{attribute: option.Name, key: key}.String()})
		}
		if option.Type != Map {
			encoded, _ := json.Marshal(value.ToJSONValue(option.Type)) // a JSON value always encodes
			list = append(list, UnmanagedOption{option.Name, string(encoded), slices.Contains(protectedOptions, option.Name)})
		}
	}
	return list
}

// WithUnmanaged returns r with each option of actual that desired now sets, even to its unset value, so that Diff compares it with the job.
func (r *Resolved) WithUnmanaged(actual Config, desired *Resolved) *Resolved {
	if len(actual) == 0 {
		return r
	}
	added := Config{}
	for name := range Resolve(r.Kind, actual).origins {
		if Lookup(r.Kind, name).Type != Map && (desired.Has(name) || desired.config.Get(name) != nil) && !r.Has(name) {
			added[name] = actual.Get(name)
		}
	}
	return r.With(added)
}

// flinkKeys maps an option to the key of flink_configuration that has the same effect.
var flinkKeys = map[string]string{
	Parallelism: "parallelism.default", MaxParallelism: "pipeline.max-parallelism", CheckpointingInterval: "execution.checkpointing.interval",
	"flink.checkpointing_mode": "execution.checkpointing.mode", "flink.checkpoint_timeout_millis": "execution.checkpointing.timeout",
	"flink.min_pause_between_checkpoints": "execution.checkpointing.min-pause",
	"flink.num_concurrent_checkpoints":    "execution.checkpointing.max-concurrent-checkpoints",
	"flink.unaligned_checkpoint_enabled":  "execution.checkpointing.unaligned.enabled",
}
