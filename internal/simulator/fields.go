package simulator

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
)

// A selection is a parsed `fields` parameter. A nil selection keeps everything.
type selection map[string]selection

// selectFields encodes the parts of response that `fields` names.
func selectFields(response any, fields string) ([]byte, error) {
	if fields == "" {
		return toJSON(response), nil
	}
	selected := selection{}
	rest, ok := selected.parseList(strings.ReplaceAll(fields, " ", ""))
	if !ok || rest != "" || !selected.matchesType(reflect.TypeOf(response)) {
		return nil, newFieldError("fields", "Invalid field selection %s", fields)
	}
	return selected.prune(toJSON(selected.clearUnselected(response))), nil
}

// clearUnselected returns a copy of a struct with its unselected fields zeroed, which saves encoding them.
func (s selection) clearUnselected(response any) any {
	source := reflect.Indirect(reflect.ValueOf(response))
	if _, all := s["*"]; all || source.Kind() != reflect.Struct {
		return response
	}
	cleared := reflect.New(source.Type())
	cleared.Elem().Set(source)
	unselected := maps.Clone(getFields(source.Type()))
	for name := range s {
		delete(unselected, toCamelCase(name))
	}
	for _, field := range unselected {
		cleared.Elem().Field(field.index).SetZero()
	}
	return cleared.Interface()
}

func (s selection) parseList(text string) (rest string, ok bool) {
	for more := true; more; {
		if text, ok = s.parsePath(text); !ok {
			return "", false
		}
		text, more = strings.CutPrefix(text, ",")
	}
	return text, true
}

func (s selection) parsePath(text string) (rest string, ok bool) {
	end := strings.IndexAny(text+",", ",/.()")
	name, rest := text[:end], text[end:]
	if name == "" {
		return "", false
	}
	if rest == "" || rest[0] == ',' || rest[0] == ')' {
		s[name] = nil
		return rest, true
	}
	inner, seen := s[name]
	if inner == nil {
		inner = selection{}
	}
	if !seen {
		s[name] = inner
	}
	if rest[0] != '(' {
		return inner.parsePath(rest[1:])
	}
	if rest, ok = inner.parseList(rest[1:]); !ok {
		return "", false
	}
	return strings.CutPrefix(rest, ")")
}

// matchesType reports whether the type has every selected field. Maps and free-form values accept any name.
func (s selection) matchesType(t reflect.Type) bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return s == nil || t.Kind() == reflect.Map || t.Kind() == reflect.Uint8
	}
	for name, inner := range s {
		if field, known := findField(t, name); name != "*" && (!known || !inner.matchesType(field.Type)) {
			return false
		}
	}
	return true
}

func (s selection) prune(value json.RawMessage) json.RawMessage {
	if _, all := s["*"]; all || s == nil {
		return value
	}
	var list []json.RawMessage
	if value[0] == '[' && json.Unmarshal(value, &list) == nil {
		for i := range list {
			list[i] = s.prune(list[i])
		}
		return toJSON(list)
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) != nil {
		return value
	}
	selected := map[string]json.RawMessage{}
	for name, inner := range s {
		if object[name] == nil {
			name = toCamelCase(name)
		}
		if member := object[name]; member != nil {
			selected[name] = inner.prune(member)
		}
	}
	return toJSON(selected)
}
