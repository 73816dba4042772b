package observe

import (
	"regexp"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
)

// Object is a JSON object whose keys can be in camel case or snake case, as in any protobuf JSON.
type Object map[string]any

// GetValue returns the value at a dotted camel-case path. It selects the first element of each list on the path.
func (o Object) GetValue(path string) any {
	var value any = map[string]any(o)
	for step := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		fields, _ := value.(map[string]any)
		if value = fields[step]; value == nil {
			value = fields[ToSnakeCase(step)]
		}
	}
	return value
}

var upperCaseLetter = regexp.MustCompile(`[A-Z]`)

// ToSnakeCase converts a camel-case name.
func ToSnakeCase(name string) string {
	return strings.ToLower(upperCaseLetter.ReplaceAllString(name, "_$0"))
}

// GetString returns the value at path as text.
func (o Object) GetString(path string) string { return options.FormatValue(o.GetValue(path)) }

// IsTrue reports whether the value at path is true, as a boolean or a string.
func (o Object) IsTrue(path string) bool { return strings.EqualFold(o.GetString(path), "true") }

// GetObject returns the object at path, or nil.
func (o Object) GetObject(path string) Object {
	fields, _ := o.GetValue(path).(map[string]any)
	return fields
}

// getList returns the list at path. A single value becomes a list of one element.
func (o Object) getList(path string) []any {
	switch value := o.GetValue(path).(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// GetStrings returns the non-null items at path as text.
func (o Object) GetStrings(path string) []string {
	var texts []string
	for _, item := range o.getList(path) {
		if item != nil {
			texts = append(texts, options.FormatValue(item))
		}
	}
	return texts
}

// GetObjects returns the items at path that are objects.
func (o Object) GetObjects(path string) []Object {
	var objects []Object
	for _, item := range o.getList(path) {
		if fields, ok := item.(map[string]any); ok {
			objects = append(objects, fields)
		}
	}
	return objects
}
