package options

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// Config holds attribute values as configured, in the types of encoding/json. Any value or element can also be nil or
// Unknown.
type Config map[string]any

// Unknown represents a value that is not known until apply.
type Unknown struct{}

// Get returns the value at path, which is NAME or GROUP.NAME. A member of an unknown group is Unknown.
func (c Config) Get(path string) any {
	group, member, isNested := strings.Cut(path, ".")
	if !isNested || c[group] == (Unknown{}) {
		return c[group]
	}
	members, _ := c[group].(map[string]any)
	return members[member]
}

// Set stores value at path. It copies the group, which other configurations may share.
func (c Config) Set(path string, value any) {
	group, member, isNested := strings.Cut(path, ".")
	if !isNested {
		c[path] = value
		return
	}
	present, _ := c[group].(map[string]any)
	members := map[string]any(Config(present).clone())
	members[member], c[group] = value, members
}

// clone returns a shallow copy that is never nil.
func (c Config) clone() Config { return maps.Collect(maps.All(c)) }

// Text returns the attribute's value, or "" if it is not a string.
func (c Config) Text(name string) string {
	value, _ := c.Get(name).(string)
	return value
}

// Value is an option's normalized value. Text also holds numbers and booleans. Its JSON is the input of the name hash and
// must not change: after a killed apply, a different generated name would let the retry launch a second job.
type Value struct {
	Text    string            `json:"Text"`
	Items   []string          `json:"Items"`
	Entries map[string]string `json:"Entries"`
	// Unknown is true if any part is unknown. The other fields hold the known parts.
	Unknown bool `json:"Unknown"`
	// UnknownKeys are a map's keys whose values are unknown.
	UnknownKeys []string `json:"UnknownKeys"`
}

// IsSet reports whether the value is unknown or not empty.
func (v Value) IsSet() bool {
	return v.Unknown || v.Text != "" || len(v.Items) > 0 || len(v.Entries) > 0
}

// Equal is false for unknown values, which count as changed.
func (v Value) Equal(other Value) bool {
	return !v.Unknown && !other.Unknown && v.Text == other.Text &&
		slices.Equal(v.Items, other.Items) && maps.Equal(v.Entries, other.Entries)
}

// ToJSONValue converts the value to the representation of a Config or a JSON request.
func (v Value) ToJSONValue(valueType Type) any {
	switch valueType {
	case Int, Float:
		return parseNumber(v.Text)
	case Bool:
		return v.Text == textTrue
	case List, Set:
		return ToJSONList(v.Items)
	case Map:
		entries := make(map[string]any, len(v.Entries))
		for key, value := range v.Entries {
			entries[key] = value
		}
		return entries
	default:
		return v.Text
	}
}

// toConfigValue converts value to the attribute's representation in a Config. It returns false for an Object whose
// text the attribute's fields cannot express.
func (o *Option) toConfigValue(value Value) (any, bool) {
	if o.Type != Object {
		return value.ToJSONValue(o.Type), true
	}
	fields := decodeAccelerator(value.Text)
	object := map[string]any{}
	for _, member := range o.Members {
		if text := fields[member.Name]; text != "" {
			object[member.Name] = Value{Text: text}.ToJSONValue(member.Type)
		}
	}
	return object, encodeAccelerator(fields) == value.Text
}

// FormatValue formats a JSON value as a flag argument.
func FormatValue(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return formatNumber(value)
	}
	encoded, _ := json.Marshal(value) // value holds only JSON types
	return string(encoded)
}

// IsZero reports whether a JSON value represents "unset".
func IsZero(raw any) bool {
	return slices.Contains([]string{"", "0", textFalse, "[]", "{}"}, FormatValue(raw))
}

// attributePath locates a configured value: an attribute, or one of its keys or items.
type attributePath struct {
	attribute, key, item string
}

func (p attributePath) String() string {
	switch {
	case p.key != "":
		return fmt.Sprintf("%s[%s]", p.attribute, quote(p.key))
	case p.item != "":
		return fmt.Sprintf("%s in %s", quote(p.item), p.attribute)
	}
	return p.attribute
}

func (p attributePath) newError(summary, format string, args ...any) diagnostic.Diagnostic {
	return diagnostic.Diagnostic{Attribute: p.attribute, Key: p.key, Summary: summary, Detail: fmt.Sprintf(format, args...)}
}
