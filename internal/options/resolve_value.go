package options

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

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
		r.addDiagnostic(origin.newError("Invalid value for "+origin.attribute, "%s %v.", origin, raw))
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

// objectCodec converts an Object between its normalized fields and its text.
type objectCodec struct {
	encode func(fields map[string]string) string
	decode func(text string) map[string]string
}

func (r *Resolved) parseObject(option *Option, raw map[string]any, origin attributePath) Value {
	diagnosticCount := len(r.Diagnostics)
	fields, isUnknown := r.parseFields(option, raw, origin)
	if isUnknown || len(r.Diagnostics) > diagnosticCount {
		return Value{Unknown: isUnknown}
	}
	return Value{Text: option.codec.encode(fields)}
}

// parseFields returns the normalized value of each member of an object, and whether one of them is unknown.
func (r *Resolved) parseFields(option *Option, raw map[string]any, origin attributePath) (fields map[string]string, isUnknown bool) {
	fields = map[string]string{}
	for _, member := range option.Members {
		memberOrigin, diagnosticCount := attributePath{attribute: origin.attribute + "." + member.Name}, len(r.Diagnostics)
		value := r.parseValueKeepingFalse(member, raw[member.Name], memberOrigin)
		if member.Presence == Required && !value.IsSet() && len(r.Diagnostics) == diagnosticCount {
			r.addDiagnostic(origin.newError("Missing "+member.Name, "%s must be %s.", memberOrigin, member.Rule.Describe()))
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
				r.addDiagnostic(entry.newError("Invalid key in "+origin.attribute, "A key of %s %v.", origin, err))
				continue
			}
		}
		if raw[key] == (Unknown{}) {
			value.Unknown, value.UnknownKeys = true, append(value.UnknownKeys, cleanKey)
		} else if normalized, ok := r.parseScalar(option, raw[key], entry); ok {
			if duplicate, repeated := value.Entries[cleanKey]; repeated && duplicate != normalized {
				r.addDiagnostic(entry.newError("Duplicate key", "%s has the key %q twice, with different values. Remove one of them.", origin, cleanKey))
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
		r.addDiagnostic(origin.newError("Invalid value for "+origin.attribute, "%s %v.", origin, err))
		return "", false
	}
	if normalized != "" && rule.getWarning != nil {
		if warning := rule.getWarning(normalized); warning != "" {
			r.addDiagnostic(origin.newError("Unusual value for "+origin.attribute, "%s = %s %s.", origin, normalized, warning).AsWarning())
		}
	}
	return normalized, true
}
