package options

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// Resolve normalizes a configuration. An invalid value is omitted and reported in Diagnostics.
func Resolve(kind Kind, config Config) *Resolved {
	return (&Resolved{Kind: kind.GetLaunchKind()}).resolve(config, nil)
}

// ResolveExported is Resolve for a program that another tool launches. It accepts the Reserved options.
func ResolveExported(config Config) *Resolved {
	return (&Resolved{Kind: Program, isExported: true}).resolve(config, nil)
}

// ForTemplate resolves the configuration again with its template. The template supplies the SDK, and may declare a
// parameter that has the name of a Beam option.
func (r *Resolved) ForTemplate(template *Template) *Resolved { return r.resolve(r.config, template) }

// With resolves the configuration again with some attributes replaced. A key of changes can be GROUP.NAME.
func (r *Resolved) With(changes Config) *Resolved {
	config := Config{}
	maps.Copy(config, r.config)
	for _, path := range sortedKeys(changes) {
		config.Set(path, changes[path])
	}
	return r.resolve(config, r.template)
}

// resolve returns a new Resolved of the same kind as r.
func (r *Resolved) resolve(config Config, template *Template) *Resolved {
	resolved := &Resolved{
		Kind: r.Kind, isExported: r.isExported, config: config, template: template,
		values: map[string]Value{}, origins: map[string][]attributePath{}, itemOrigins: map[string]attributePath{}, rawForms: map[string][]rawForm{},
	}
	if r.Kind == Program {
		// The runner decides which rules apply to the other options.
		resolved.values[Runner] = (&Resolved{}).parseValue(Lookup(Program, Runner), config.findRunner(), attributePath{})
	}
	resolved.parseAttributes("", config)
	if resolved.isYAML() {
		resolved.resolveYAMLAttributes()
	}
	resolved.extractOptionsFromPipelineOptions()
	resolved.extractOptionsFromParameters()
	resolved.extractOptionsFromItems()
	resolved.mergeDefaults()
	// A false value was kept up to here to detect a conflict with a true value in another attribute.
	maps.DeleteFunc(resolved.values, func(name string, value Value) bool { return Lookup(r.Kind, name).isUnsetValue(value) })
	resolved.completeSubnetwork()
	resolved.addRequiredParameters()
	resolved.removeImpliedOptions()
	for _, option := range ListDefaulted(r.Kind) {
		if option.Fallback != nil && !resolved.Has(option.Name) {
			resolved.values[option.Name] = option.Fallback(resolved)
		}
	}
	return resolved
}

// parseAttributes parses the top-level attributes, or the members of the group that prefix names.
func (r *Resolved) parseAttributes(prefix string, attributes map[string]any) {
	var names []string
	for name, raw := range attributes {
		if raw != nil {
			names = append(names, prefix+name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		option, raw, origin := Lookup(r.Kind, name), attributes[name[len(prefix):]], attributePath{attribute: name}
		if option == nil || option.Presence == Reserved && !r.isExported {
			continue
		}
		if members, isObject := raw.(map[string]any); isObject && option.Type == Group {
			r.parseAttributes(name+".", members)
			continue
		}
		switch value := r.parseValueKeepingFalse(option, raw, origin); {
		case !value.IsSet():
		case option.Label != "":
			r.mergeValue(Lookup(r.Kind, Labels), toLabel(option.Label, value), origin)
		default:
			r.values[name], r.origins[name] = value, []attributePath{origin}
		}
	}
}

// removeImpliedOptions removes the values that another option implies, so that setting them is not a change.
func (r *Resolved) removeImpliedOptions() {
	if r.isKnown(maxPauseDuration) {
		delete(r.values, pauseOnFailure)
	}
	if r.values[launcherNetworkTags].Equal(r.values[networkTags]) {
		delete(r.values, launcherNetworkTags)
	}
}

func toLabel(key string, value Value) Value {
	if value.Unknown {
		return Value{Unknown: true, UnknownKeys: []string{key}}
	}
	return Value{Entries: map[string]string{key: value.Text}}
}

// findRunner returns the configured runner from runner, parameters or additional_pipeline_options.
func (c Config) findRunner() any {
	parameters, _ := c[Parameters].(map[string]any)
	for _, runner := range []any{c[Runner], parameters[Runner]} {
		if runner != nil && runner != "" {
			return runner
		}
	}
	items, _ := c[additionalPipelineOptions].([]any)
	for _, item := range items {
		if runner, ok := strings.CutPrefix(strings.TrimLeft(FormatValue(item), " \t-"), Runner+"="); ok && runner != "" {
			return runner
		}
	}
	return nil
}

// completeSubnetwork expands a short name with the workers' region, since the service accepts only paths.
func (r *Resolved) completeSubnetwork() {
	if name, region := r.Text(Subnetwork), r.getWorkerRegion(); name != "" && region != "" && !strings.Contains(name, "/") {
		r.values[Subnetwork] = Value{Text: "regions/" + region + "/subnetworks/" + name}
	}
}

func (r *Resolved) addDiagnostic(finding diagnostic.Diagnostic) {
	r.Diagnostics = append(r.Diagnostics, finding)
}

// SortedSet returns the distinct items in order.
func SortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
