package simulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A decoder reads protocol buffer JSON into the Go client's types. Unlike encoding/json it accepts
// snake-case names, enums as numbers and integers as strings, and matches names case-sensitively.
type decoder struct {
	lenient bool // ignore unknown names, and accept a single value for a list
}

var (
	strictDecoder  = decoder{}
	lenientDecoder = decoder{lenient: true}
)

func (d decoder) decode(data []byte, target any) error {
	tree, err := parseJSON(data)
	if err != nil {
		return newInvalidPayloadError(err)
	}
	if tree, err = d.normalize(tree, jsonField{Type: reflect.TypeOf(target)}, ""); err != nil {
		return err
	}
	if err := json.Unmarshal(toJSON(tree), target); err != nil {
		return newInvalidPayloadError(err)
	}
	return nil
}

func newInvalidPayloadError(err error) error {
	return newHTTPError(http.StatusBadRequest, "Invalid JSON payload received. %v", err)
}

// parseJSON decodes data with numbers as json.Number, which preserves 64-bit integers.
func parseJSON(data []byte) (any, error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	reader := json.NewDecoder(bytes.NewReader(data))
	reader.UseNumber()
	var tree any
	err := reader.Decode(&tree)
	return tree, err
}

// normalize converts value to the form that encoding/json expects. json.Unmarshal reports type errors later.
func (d decoder) normalize(value any, field jsonField, path string) (any, error) {
	if value == nil {
		return nil, nil
	}
	switch kind := field.Kind(); {
	case kind == reflect.Pointer:
		return d.normalize(value, field.element(), path)
	case kind == reflect.Struct:
		if object, ok := value.(map[string]any); ok {
			return d.normalizeObject(object, field.Type, path)
		}
	case kind == reflect.Slice && field.Elem().Kind() != reflect.Uint8: // bytes hold free-form JSON
		return d.normalizeList(value, field.element(), path)
	case kind == reflect.String:
		if values, ok := enumFields[field.name]; ok {
			return values.parseName(path, fmt.Sprint(value))
		}
	case kind == reflect.Int64:
		number, err := json.Number(fmt.Sprint(value)).Int64()
		if err != nil || (!field.quoted && number != int64(int32(number))) {
			return nil, newInvalidValueError(path, value)
		}
		if field.quoted {
			return fmt.Sprint(number), nil
		}
		return number, nil
	}
	return value, nil
}

func (d decoder) normalizeObject(object map[string]any, structType reflect.Type, path string) (any, error) {
	normalized := make(map[string]any, len(object))
	for name, value := range object {
		field, known := findField(structType, name)
		if !known && d.lenient {
			continue
		}
		if !known {
			return nil, newFieldError(path, "Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", name, path)
		}
		var err error
		if normalized[field.name], err = d.normalize(value, field, strings.TrimPrefix(path+"."+name, ".")); err != nil {
			return nil, err
		}
	}
	return normalized, nil
}

func (d decoder) normalizeList(value any, element jsonField, path string) (any, error) {
	list, ok := value.([]any)
	if !ok && !d.lenient {
		return nil, newInvalidValueError(path, value)
	}
	if !ok {
		list = []any{value}
	}
	for i, item := range list {
		if item == nil {
			return nil, newInvalidValueError(path, "null")
		}
		var err error
		if list[i], err = d.normalize(item, element, path); err != nil {
			return nil, err
		}
	}
	return list, nil
}

type jsonField struct {
	reflect.Type
	name   string
	index  int
	quoted bool // a 64-bit integer, which is encoded as a string
}

func (f jsonField) element() jsonField {
	f.Type = f.Elem()
	return f
}

func findField(structType reflect.Type, name string) (jsonField, bool) {
	field, ok := getFields(structType)[toCamelCase(name)]
	return field, ok
}

// fieldsByType caches the results of getFields.
var fieldsByType sync.Map

// getFields returns a struct's fields by their JSON names.
func getFields(structType reflect.Type) map[string]jsonField {
	cached, _ := fieldsByType.Load(structType)
	fields, ok := cached.(map[string]jsonField)
	if ok {
		return fields
	}
	fields = map[string]jsonField{}
	for field := range structType.Fields() {
		if name, flags, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = jsonField{Type: field.Type, name: name, index: field.Index[0], quoted: strings.HasSuffix(flags, "string")}
		}
	}
	fieldsByType.Store(structType, fields)
	return fields
}

var snakeCaseSeparator = regexp.MustCompile(`_[a-z]`)

func toCamelCase(name string) string {
	return snakeCaseSeparator.ReplaceAllStringFunc(name, func(match string) string { return strings.ToUpper(match[1:]) })
}

var durationPattern = regexp.MustCompile(`^-?\d+(\.\d+)?s$`)

// parseDuration parses a protocol buffer JSON duration, whose only unit is seconds.
func parseDuration(field, text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || !durationPattern.MatchString(text) {
		return 0, newInvalidValueError(field, text)
	}
	return duration, nil
}
