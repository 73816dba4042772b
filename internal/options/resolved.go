package options

import (
	"cmp"
	"maps"
	"slices"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

// Resolved is a normalized configuration. Each option appears once, under its attribute name, wherever and however it
// was configured.
type Resolved struct {
	Kind Kind
	// Diagnostics holds the findings about single values. Validate adds those that involve several options.
	Diagnostics []diagnostic.Diagnostic

	config Config
	values map[string]Value
	// origins holds every path at which each option is configured.
	origins map[string][]attributePath
	// itemOrigins holds the source path of each list item that was extracted from another attribute.
	itemOrigins map[string]attributePath
	// rawForms holds, by option name, the parameters and list items that were recognized as that option.
	rawForms map[string][]rawForm
	// mergedDefaults holds the defaults in config that the resource does not override.
	mergedDefaults Defaults
	// isExported is true for beam_pipeline_options, whose flags are not launched by the provider.
	isExported bool
	// needsTemplate is true if the meaning of a parameter depends on whether the template declares it.
	needsTemplate bool
	// template is nil unless the launch's template has been read.
	template *Template
	// yamlDocument is zero unless the job is a beam_yaml_job.
	yamlDocument beamyaml.Document
	// inferredSDK is the SDK whose flag names appear in parameters.
	inferredSDK SDK
}

// getOrigin returns the first path that sets an option, or the option's own attribute.
func (r *Resolved) getOrigin(name string) attributePath {
	if origins := r.origins[name]; len(origins) > 0 {
		return origins[0]
	}
	return attributePath{attribute: name}
}

// getItemOrigin returns the path at which a list item is configured.
func (r *Resolved) getItemOrigin(list, item string) attributePath {
	return cmp.Or(r.itemOrigins[item], attributePath{attribute: list, item: item})
}

// listAttributes returns every top-level attribute that sets an option.
func (r *Resolved) listAttributes(name string) []string {
	origins := append([]attributePath{r.getOrigin(name)}, r.origins[name]...)
	return MapSlice(origins, func(origin attributePath) string { return getTopLevelName(origin.attribute) })
}

// Config returns the configuration before normalization. Callers must not modify it.
func (r *Resolved) Config() Config { return r.config }

// Value returns an option's normalized value.
func (r *Resolved) Value(name string) Value { return r.values[name] }

// ListSetOptions returns the options that have a value, in table order.
func (r *Resolved) ListSetOptions() []*Option {
	return sortOptions(r.Kind, slices.Collect(maps.Keys(r.values)))
}

// NewError returns an error at the path that sets an option.
func (r *Resolved) NewError(name, summary, format string, args ...any) diagnostic.Diagnostic {
	return r.getOrigin(name).newError(summary, format, args...)
}

// Has reports whether an option is set, to a known value or not.
func (r *Resolved) Has(name string) bool { return r.values[name].IsSet() }

// IsUnknown reports whether any part of an option is unknown.
func (r *Resolved) IsUnknown(name string) bool { return r.values[name].Unknown }

// Text is a single value, or "" when it is unset or unknown.
func (r *Resolved) Text(name string) string { return r.values[name].Text }

// Is reports whether a boolean is true.
func (r *Resolved) Is(name string) bool { return r.Text(name) == textTrue }

// Items are a list's or set's known items.
func (r *Resolved) Items(name string) []string { return r.values[name].Items }

// Entries are a map's known entries.
func (r *Resolved) Entries(name string) map[string]string { return r.values[name].Entries }

// isKnown reports whether an option is set and wholly known.
func (r *Resolved) isKnown(name string) bool { return r.Has(name) && !r.IsUnknown(name) }

// mayHave reports whether an option is set or could be set by an unknown collection.
func (r *Resolved) mayHave(name string) bool {
	return r.Has(name) || r.MayHideOptions() || r.IsUnknown(getTopLevelName(name))
}

// MayHideOptions reports whether an unknown value could set more options at apply.
func (r *Resolved) MayHideOptions() bool {
	return r.config[Parameters] == (Unknown{}) || r.config[beamyaml.Pipeline] == (Unknown{}) || r.IsUnknown(additionalPipelineOptions) ||
		r.Kind == Program && r.IsUnknown(Language)
}

// SDK is the pipeline's language, as far as it is known.
func (r *Resolved) SDK() SDK {
	if r.Kind == FlinkJar {
		return Java
	}
	if sdk := r.Text(Language); sdk != "" || r.template == nil {
		return SDK(sdk)
	}
	return r.template.SDK
}

// OnDataflow reports whether the launch is known to make a Dataflow job.
func (r *Resolved) OnDataflow() bool { return r.Kind.IsTemplate() || r.Text(Runner) == DataflowRunner }

// isReadByRunner reports whether the job's runner may read option. A runner without a short name may read any option
// that is not specific to Dataflow.
func (r *Resolved) isReadByRunner(option *Option) bool {
	switch runner := r.Text(Runner); {
	case option.Runners == nil:
		return true
	case r.OnDataflow() || option.isDataflowOnly():
		return r.OnDataflow() && option.IsReadByDataflow()
	default:
		return runnerClasses[runner] == "" || slices.Contains(option.Runners, runner)
	}
}

// UsesFlexRS reports whether the job may wait in a queue for hours.
func (r *Resolved) UsesFlexRS() bool {
	return r.Text(flexRSGoal) == costOptimized || slices.Contains(r.Items(Experiments), delayedLaunch)
}

// TemplateLocation is the path of the classic template or the Flex spec, if there is one.
func (r *Resolved) TemplateLocation() string {
	return cmp.Or(r.Text(TemplatePath), r.Text(ContainerSpecPath))
}

// Zone is the workers' zone, under either of its names.
func (r *Resolved) Zone() Value {
	if r.Has(Zone) {
		return r.values[Zone]
	}
	return r.values[WorkerZone]
}

func (r *Resolved) getWorkerRegion() string {
	if r.Zone().Unknown || r.IsUnknown(WorkerRegion) {
		return ""
	}
	return cmp.Or(RegionOfZone(r.Zone().Text), r.Text(WorkerRegion), r.Text(Region))
}

// Secrets are the write-only values.
func (r *Resolved) Secrets() []string {
	return slices.AppendSeq(slices.Collect(maps.Values(r.Entries(SecretParameters))), maps.Values(r.Entries(SecretEnvironment)))
}

// GetRestoreSource returns the snapshot or savepoint that the first launch starts from, or "". No kind has both options.
func (r *Resolved) GetRestoreSource() string { return r.Text(CreateFromSnapshot) + r.Text(RestoreFrom) }

// UsesStreamingEngine reports whether the options alone put a streaming job on Streaming Engine.
func (r *Resolved) UsesStreamingEngine() bool {
	return r.Is(EnableStreamingEngine) || r.Is(UseRunnerV2) || r.Text(streamingMode) == atLeastOnce ||
		r.SDK() == Python || r.SDK() == Go || r.template != nil && r.template.StreamingEngine
}

// EnablesStreamingEngine reports whether experiment is an alias of enable_streaming_engine.
func EnablesStreamingEngine(experiment string) bool { return streamingEngineAliases[experiment] != "" }

// PublicConfig returns the configuration without its write-only values, for storage in state.
func (r *Resolved) PublicConfig() Config {
	return omitKeys(r.config, func(name string) bool { return name == SecretParameters || name == SecretEnvironment })
}

// ChecksTemplate reports whether there is a template file, and a plan is to read it.
func (r *Resolved) ChecksTemplate() bool {
	return r.TemplateLocation() != "" && r.Text(CheckTemplate) != textFalse
}

// DependsOnTemplate reports whether the launch request depends on the template's content.
func (r *Resolved) DependsOnTemplate() bool {
	return r.needsTemplate || len(r.ListOptionsNeedingSDK()) > 0
}
