package options

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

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
		kept := maps.Clone(collection)
		maps.DeleteFunc(kept, func(key string, _ any) bool { return setsOption(key) })
		return kept
	case []any:
		return slices.DeleteFunc(slices.Clone(collection), func(item any) bool {
			key, _, _ := strings.Cut(strings.TrimLeft(FormatValue(item), "-"), "=")
			_, isItem := Lookup(r.Kind, name).decodeItem(FormatValue(item))
			return isItem || setsOption(key)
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
			value.Entries = maps.Clone(value.Entries)
			maps.DeleteFunc(value.Entries, func(key, _ string) bool {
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
