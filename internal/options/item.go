package options

import (
	"maps"
	"slices"
	"strings"
)

// Item encodes an option as an item of the experiments or the service options.
type Item struct {
	// List is empty if the option is only recognized by its Aliases, and is sent in another way.
	List string
	// Name gives the item NAME=VALUE, unless Entries has a complete item for each value.
	Name    string
	Entries map[string]string
	// Prefix precedes VALUE.
	Prefix string
	// Aliases maps other complete items to the value that they set. They are sent as written.
	Aliases map[string]string
	// SDKs lists the SDKs whose jobs support the item. Nil means all.
	SDKs []SDK
}

// itemSeparator separates the elements of a collection within one item.
const itemSeparator = ";"

func (i *Item) hasEntry(value string) bool { return i != nil && i.Entries[value] != "" }

// format returns the item for value, or "" if value needs none.
func (i *Item) format(value Value) string {
	if i.Entries != nil {
		return i.Entries[value.Text]
	}
	elements := slices.Clone(value.Items)
	for _, key := range sortedKeys(value.Entries) {
		elements = append(elements, strings.TrimSuffix(key+":"+value.Entries[key], ":"))
	}
	return i.Name + "=" + i.Prefix + value.Text + strings.Join(elements, itemSeparator)
}

// decodeItem returns the attribute value that item sets, if item is a form of the option.
func (o *Option) decodeItem(item string) (raw any, ok bool) {
	if o.Item == nil {
		return nil, false
	}
	for value, entry := range o.Item.Entries {
		if item == entry || value == textTrue && item == entry+"="+textTrue || strings.Contains(entry, "=") && strings.EqualFold(item, entry) {
			return value, true
		}
	}
	if value, isAlias := o.Item.Aliases[item]; isAlias {
		return value, true
	}
	text, hasName := strings.CutPrefix(item, o.Item.Name+"=")
	if !hasName || o.Item.Name == "" {
		return nil, false
	}
	text = strings.TrimPrefix(text, o.Item.Prefix)
	switch o.Type {
	case Set, List:
		return ToJSONList(strings.Split(text, itemSeparator)), true
	case Map:
		return DecodePairs(strings.FieldsFunc(text, func(r rune) bool { return string(r) == itemSeparator }), ":"), true
	default:
		return text, true
	}
}

// listItemNames returns the names of every item that sets the option.
func (o *Option) listItemNames() []string {
	var items []string
	for _, bundle := range o.Bundles {
		items = append(items, bundle...)
	}
	if o.Item != nil {
		items = slices.Concat(items, []string{o.Item.Name}, slices.Collect(maps.Values(o.Item.Entries)), sortedKeys(o.Item.Aliases))
	}
	for i, item := range items {
		items[i] = getItemName(item)
	}
	return slices.DeleteFunc(SortedSet(items), func(name string) bool { return name == "" })
}

func getItemName(item string) string {
	name, _, _ := strings.Cut(item, "=")
	return name
}

var optionsByItemName = func() map[string][]*Option {
	index := map[string][]*Option{}
	for _, option := range All {
		for _, name := range option.listItemNames() {
			index[name] = append(index[name], option)
		}
	}
	return index
}()

// findItemOption returns the option that item sets and the attribute value, or nil.
func findItemOption(item string) (*Option, any) {
	for _, option := range optionsByItemName[getItemName(item)] {
		if raw, ok := option.decodeItem(item); ok {
			return option, raw
		}
	}
	return nil, nil
}

// ToJSONList converts items to the representation of a Config.
func ToJSONList(items []string) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// DecodePairs splits each pair into a key and a value at its first separator.
func DecodePairs(pairs []string, separator string) map[string]any {
	entries := map[string]any{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, separator)
		entries[key] = value
	}
	return entries
}
