package tf

import (
	"maps"
	"math/big"
	"reflect"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/options"
)

// Decode reads an object's attributes, less those that are null. It works on the raw value, as the
// framework's accessors cost more for each attribute than this does for them all.
func Decode(object tftypes.Value) options.Config {
	config := options.Config{}
	for name, value := range convertValue[map[string]tftypes.Value](object) {
		if !value.IsNull() {
			config[name] = DecodeValue(value)
		}
	}
	return config
}

// DecodeValue reads one value as an options.Config holds it.
func DecodeValue(value tftypes.Value) any {
	if !value.IsKnown() {
		return options.Unknown{}
	}
	if value.IsNull() {
		return nil
	}
	switch valueType := value.Type(); valueType.(type) {
	case tftypes.List, tftypes.Set:
		elements := convertValue[[]tftypes.Value](value)
		items := make([]any, len(elements))
		for i, element := range elements {
			items[i] = DecodeValue(element)
		}
		return items
	case tftypes.Map, tftypes.Object:
		elements := convertValue[map[string]tftypes.Value](value)
		entries := make(map[string]any, len(elements))
		for key, element := range elements {
			entries[key] = DecodeValue(element)
		}
		return entries
	default:
		switch {
		case valueType.Is(tftypes.Number):
			nearest, _ := new(convertValue[big.Float](value)).Float64()
			return nearest
		case valueType.Is(tftypes.Bool):
			return convertValue[bool](value)
		}
		return convertValue[string](value)
	}
}

// convertValue returns value as a T, or the zero T if it is null, unknown or of another type.
func convertValue[T any](value tftypes.Value) (converted T) {
	_ = value.As(&converted)
	return converted
}

// Encode is the inverse of DecodeValue. A value of the wrong type, as another provider's
// state may hold, becomes null.
func Encode(valueType tftypes.Type, value any) tftypes.Value {
	switch value := value.(type) {
	case options.Unknown:
		return tftypes.NewValue(valueType, tftypes.UnknownValue)
	case []any:
		if elementType := listElement(valueType); elementType != nil {
			elements := make([]tftypes.Value, len(value))
			for i, item := range value {
				elements[i] = Encode(elementType, item)
			}
			return tftypes.NewValue(valueType, elements)
		}
	case map[string]any:
		elements := map[string]tftypes.Value{}
		switch valueType := valueType.(type) {
		case tftypes.Map:
			for key, entry := range value {
				elements[key] = Encode(valueType.ElementType, entry)
			}
			return tftypes.NewValue(valueType, elements)
		case tftypes.Object:
			for name, attributeType := range valueType.AttributeTypes {
				elements[name] = Encode(attributeType, value[name])
			}
			return tftypes.NewValue(valueType, elements)
		}
	case float64:
		// Terraform reads 0.8 at 512 bits, which is not the number that a float64 holds.
		exact, _, err := big.ParseFloat(strconv.FormatFloat(value, 'g', -1, 64), 10, 512, big.ToNearestEven)
		if err == nil && valueType.Is(tftypes.Number) {
			return tftypes.NewValue(valueType, exact)
		}
	default:
		if tftypes.ValidateValue(valueType, value) == nil {
			return tftypes.NewValue(valueType, value)
		}
	}
	return tftypes.NewValue(valueType, nil)
}

func listElement(valueType tftypes.Type) tftypes.Type {
	switch valueType := valueType.(type) {
	case tftypes.List:
		return valueType.ElementType
	case tftypes.Set:
		return valueType.ElementType
	}
	return nil
}

// Rewrite sets an object's attributes to what getValue returns for each. It keeps those that
// already have that value, so that they stay exactly as Terraform gave them.
func Rewrite(object tftypes.Value, getValue func(name string, current any) any) tftypes.Value {
	objectType, _ := object.Type().(tftypes.Object)
	attributes := convertValue[map[string]tftypes.Value](object)
	var changed map[string]tftypes.Value
	for name, value := range attributes {
		current := DecodeValue(value)
		if replacement := getValue(name, current); !reflect.DeepEqual(replacement, current) {
			if changed == nil {
				changed = maps.Clone(attributes)
			}
			changed[name] = Encode(objectType.AttributeTypes[name], replacement)
		}
	}
	if changed == nil {
		return object
	}
	return tftypes.NewValue(objectType, changed)
}

// IsSameObject reports in constant time whether a and b share their attributes, as they do after a Rewrite that
// changes none. It can be false for equal objects.
func IsSameObject(a, b tftypes.Value) bool {
	first, second := convertValue[map[string]tftypes.Value](a), convertValue[map[string]tftypes.Value](b)
	return len(first) > 0 && reflect.ValueOf(first).Pointer() == reflect.ValueOf(second).Pointer()
}

// Overlay sets some of an object's attributes.
func Overlay(object tftypes.Value, attributes options.Config) tftypes.Value {
	return Rewrite(object, func(name string, current any) any {
		if value, replacement := attributes[name]; replacement {
			return value
		}
		return current
	})
}

// NullIfEmpty turns the empty string into null.
func NullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}
