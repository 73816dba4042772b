package options

import (
	"fmt"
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
	config := r.config.clone()
	for _, path := range sortedKeys(changes) {
		config.Set(path, changes[path])
	}
	return r.resolve(config, r.template)
}

// resolve returns a new Resolved of the same kind as r.
func (r *Resolved) resolve(config Config, template *Template) *Resolved {
	resolved := &Resolved{
		Kind: r.Kind, isExported: r.isExported, config: config, template: template,
		values: map[string]Value{}, origins: map[string][]attributePath{}, itemOrigins: map[string]attributePath{},
		rawForms: map[string][]rawForm{},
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
	for _, option := range ListOptions(r.Kind) {
		if option.Fallback != nil && !resolved.Has(option.Name) {
			resolved.values[option.Name] = option.Fallback(resolved)
		}
	}
	return resolved
}

// parseAttributes parses the top-level attributes, or the members of the group that prefix names.
func (r *Resolved) parseAttributes(prefix string, attributes map[string]any) {
	for _, key := range sortedKeys(attributes) {
		name := prefix + key
		option, raw, origin := Lookup(r.Kind, name), attributes[key], attributePath{attribute: name}
		if raw == nil || option == nil || option.Presence == Reserved && !r.isExported {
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

func (r *Resolved) reportError(origin attributePath, summary, format string, args ...any) {
	r.addDiagnostic(origin.newError(summary, format, args...))
}

func (r *Resolved) addDiagnostic(finding diagnostic.Diagnostic) {
	r.Diagnostics = append(r.Diagnostics, finding)
}

func (o *Option) isUnsetValue(value Value) bool {
	if o.Type != Bool || value.Unknown || !value.IsSet() {
		return !value.IsSet()
	}
	isOnByDefault := o.Item.hasEntry(textFalse) && !o.Item.hasEntry(textTrue)
	return value.Text == textFalse && !o.Tristate || value.Text == textTrue && isOnByDefault
}

// Parse normalizes raw as the option's value in a template launch. It omits the invalid parts, and reports them.
func (o *Option) Parse(raw any) (Value, []diagnostic.Diagnostic) {
	scratch := &Resolved{Kind: Flex}
	value := scratch.parseValue(o, raw, attributePath{attribute: o.Name})
	return value, scratch.Diagnostics
}

// tryParseValue is parseValueKeepingFalse without side effects. err is the first error that it would report.
func (r *Resolved) tryParseValue(option *Option, raw any, origin attributePath) (value Value, err *diagnostic.Diagnostic) {
	scratch := &Resolved{Kind: r.Kind, values: r.values}
	value = scratch.parseValueKeepingFalse(option, raw, origin)
	if i := slices.IndexFunc(scratch.Diagnostics, func(finding diagnostic.Diagnostic) bool { return !finding.Warning }); i >= 0 {
		return Value{}, &scratch.Diagnostics[i]
	}
	return value, nil
}

// parseValue normalizes raw and reports its errors. A false that means unset yields the zero Value.
func (r *Resolved) parseValue(option *Option, raw any, origin attributePath) Value {
	if value := r.parseValueKeepingFalse(option, raw, origin); !option.isUnsetValue(value) {
		return value
	}
	return Value{}
}

func (r *Resolved) parseValueKeepingFalse(option *Option, raw any, origin attributePath) Value {
	var value Value
	switch raw := raw.(type) {
	case nil:
	case Unknown:
		value.Unknown = true
	case error:
		r.reportError(origin, "Invalid value for "+origin.attribute, "%s %v.", origin, raw)
	case []any:
		if option.Type == ObjectList {
			return r.parseSchedules(raw)
		}
		for _, item := range raw {
			if item == (Unknown{}) {
				value.Unknown = true
			} else if normalized, ok := r.parseScalar(option, item, origin); ok && (normalized != "" || option.Rule.KeepEmpty) {
				value.Items = append(value.Items, normalized)
			}
		}
		if option.Type == Set {
			value.Items = SortedSet(value.Items)
		}
	case map[string]any:
		if option.Type == Object {
			return r.parseObject(option, raw, origin)
		}
		value = r.parseMap(option, raw, origin)
	default:
		value.Text, _ = r.parseScalar(option, raw, origin)
	}
	return value
}

func (r *Resolved) parseObject(option *Option, raw map[string]any, origin attributePath) Value {
	diagnosticCount := len(r.Diagnostics)
	fields, isUnknown := r.parseFields(option, raw, origin)
	if isUnknown || len(r.Diagnostics) > diagnosticCount {
		return Value{Unknown: isUnknown}
	}
	return Value{Text: encodeAccelerator(fields)}
}

// parseFields returns the normalized value of each member of an object, and whether one of them is unknown.
func (r *Resolved) parseFields(option *Option, raw map[string]any, origin attributePath) (fields map[string]string, isUnknown bool) {
	fields = map[string]string{}
	for _, member := range option.Members {
		memberOrigin, diagnosticCount := attributePath{attribute: origin.attribute + "." + member.Name}, len(r.Diagnostics)
		value := r.parseValueKeepingFalse(member, raw[member.Name], memberOrigin)
		if member.Presence == Required && !value.IsSet() && len(r.Diagnostics) == diagnosticCount {
			r.reportError(origin, "Missing "+member.Name, "%s must be %s.", memberOrigin, member.Rule.Describe())
		}
		fields[member.Name], isUnknown = value.Text, isUnknown || value.Unknown
	}
	return fields, isUnknown
}

func (r *Resolved) parseMap(option *Option, raw map[string]any, origin attributePath) Value {
	value := Value{Entries: make(map[string]string, len(raw))}
	for _, key := range sortedKeys(raw) {
		if raw[key] == nil {
			continue
		}
		entry, cleanKey := origin, key
		if origin.attribute == option.Name {
			entry.key = key
		}
		if option.Rule.Key != nil {
			var err error
			if cleanKey, err = option.Rule.Key.Normalize(key); err != nil {
				r.reportError(entry, "Invalid key in "+origin.attribute, "A key of %s %v.", origin, err)
				continue
			}
		}
		if raw[key] == (Unknown{}) {
			value.Unknown, value.UnknownKeys = true, append(value.UnknownKeys, cleanKey)
		} else if normalized, ok := r.parseScalar(option, raw[key], entry); ok {
			if duplicate, repeated := value.Entries[cleanKey]; repeated && duplicate != normalized {
				r.reportError(entry, "Duplicate key", "%s has the key %q twice, with different values. Remove one of them.", origin, cleanKey)
			}
			value.Entries[cleanKey] = normalized
		}
	}
	return value
}

func (r *Resolved) parseScalar(option *Option, raw any, origin attributePath) (string, bool) {
	if raw == nil {
		return "", false
	}
	rule, written := option.Rule, FormatValue(raw)
	if option.Type == Bool {
		rule = boolRule
	}
	normalized, err := rule.Normalize(written)
	if err != nil && rule.DataflowOnly && !r.OnDataflow() {
		normalized, err = written, nil
	}
	if err == nil && r.Kind&(Program|FlinkJar) != 0 && strings.ContainsRune(normalized, 0) {
		err = fmt.Errorf("contains a NUL character, which a program's arguments and environment cannot contain")
	}
	if err != nil {
		r.reportError(origin, "Invalid value for "+origin.attribute, "%s %v.", origin, err)
		return "", false
	}
	if normalized != "" && rule.isUnusual != nil && rule.isUnusual(parseNumber(normalized)) {
		r.addDiagnostic(origin.newError("Unusual value for "+origin.attribute, "%s = %s %s.", origin, normalized, rule.warning).AsWarning())
	}
	return normalized, true
}
