package protocol

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/tf"
)

// Config is a configuration in the values that tf.Encode takes: string, bool, int, float64, []any,
// map[string]any for a map, a nested attribute or a block, and options.Unknown. Omitted attributes are null.
type Config = map[string]any

// Attributes are the top-level values of an object. Nil is the null object.
type Attributes = map[string]tftypes.Value

// Instance is a resource instance in state. Nil means that state has none.
type Instance struct {
	Attributes Attributes
	Private    []byte
	Tainted    bool
}

// GetValue returns the attribute as tf.DecodeValue decodes it, or nil if i is nil.
func (i *Instance) GetValue(name string) any {
	if i == nil {
		return nil
	}
	return tf.DecodeValue(i.Attributes[name])
}

// GetString returns a string attribute, or "" if it is null or i is nil.
func (i *Instance) GetString(name string) string {
	value, _ := i.GetValue(name).(string)
	return value
}

// encodeConfig returns the non-null attributes of config, or nil if config is nil.
func (d *Driver) encodeConfig(schema *tfprotov6.Schema, config Config) (attributes Attributes) {
	if config == nil {
		return nil
	}
	object := tf.Encode(schema.ValueType(), config)
	d.requireEncoded("config", config, tf.DecodeValue(object))
	d.requireNoError(object.As(&attributes))
	maps.DeleteFunc(attributes, func(_ string, value tftypes.Value) bool { return value.IsNull() })
	return attributes
}

// requireEncoded fails the test if tf.Encode dropped a value, as it does for an unknown name or a wrong type.
func (d *Driver) requireEncoded(path string, value, decoded any) {
	if value != nil && decoded == nil {
		d.tb.Fatalf("%s = %#v: the schema has no such attribute, or it has another type", path, value)
	}
	switch value := value.(type) {
	case map[string]any:
		entries, _ := decoded.(map[string]any)
		for key, entry := range value {
			d.requireEncoded(path+"."+key, entry, entries[key])
		}
	case []any:
		elements, _ := decoded.([]any)
		for i, element := range elements {
			d.requireEncoded(path+"[]", value[i], element)
		}
	}
}

func (d *Driver) marshal(schema *tfprotov6.Schema, attributes Attributes) *tfprotov6.DynamicValue {
	objectType, _ := schema.ValueType().(tftypes.Object)
	object := tftypes.NewValue(objectType, nil)
	if attributes != nil {
		all := Attributes{}
		for name, attributeType := range objectType.AttributeTypes {
			all[name] = tftypes.NewValue(attributeType, nil)
		}
		maps.Copy(all, attributes)
		object = tftypes.NewValue(objectType, all)
	}
	encoded, err := tfprotov6.NewDynamicValue(objectType, object)
	d.requireNoError(err)
	return &encoded
}

func (d *Driver) unmarshal(encoded *tfprotov6.DynamicValue) (attributes Attributes) {
	if encoded == nil {
		return nil
	}
	object, err := encoded.Unmarshal(d.schema.ValueType())
	d.requireNoError(err)
	if !object.IsNull() {
		d.requireNoError(object.As(&attributes))
	}
	return attributes
}

// assertKnownValuesKept fails the test if a known value of before differs in after, which Terraform reports as a provider bug.
func (d *Driver) assertKnownValuesKept(phase string, before, after Attributes) {
	for name, value := range before {
		if value.IsFullyKnown() && !value.Equal(after[name]) {
			d.tb.Fatalf("%s changed %s from %v to %v", phase, name, value, after[name])
		}
	}
}
