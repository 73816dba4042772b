package options

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Alias is a flag name or API field name that sets an option.
type Alias struct {
	Option *Option
	// SDK is empty for the name of an API field.
	SDK SDK
}

var optionAliases = func() map[string][]Alias {
	index := map[string][]Alias{}
	for _, option := range All {
		for _, sdk := range SDKs {
			for _, name := range option.Flag(sdk).ListNames() {
				index[name] = append(index[name], Alias{option, sdk})
			}
		}
		// hashicorp/google accepts these API field names in a Flex job's parameters.
		if slices.Contains([]string{"launcherMachineType", "ipConfiguration", "serviceAccountEmail", "kmsKeyName"}, option.Field) {
			index[option.Field] = append(index[option.Field], Alias{Option: option})
		}
	}
	return index
}()

// FindAlias returns the option that name sets, preferring one that kind has. A program has only the names of its
// own SDK. A template also accepts another SDK's name for a top-level option.
func FindAlias(kind Kind, sdk SDK, name string) (Alias, bool) {
	best, bestRank := Alias{}, 0
	for _, alias := range optionAliases[name] {
		rank := 0
		switch isTopLevel := !alias.Option.IsNested() && alias.Option.Presence != RawOnly; {
		case sdk != "" && alias.SDK == sdk:
			rank = 3
		case kind.IsTemplate() && (kind == Flex || alias.SDK != "") && (isTopLevel || sdk == ""):
			rank = 1
		default:
			continue
		}
		if alias.Option.appliesTo(kind) {
			rank++
		}
		if rank > bestRank {
			best, bestRank = alias, rank
		}
	}
	return best, bestRank > 0
}

// Flag returns the option's flag in the alias's SDK.
func (a Alias) Flag() Flag { return a.Option.Flag(a.SDK) }

// Decode converts the argument of the flag name to the attribute's value, or to an error that completes "FLAG ...".
func (a Alias) Decode(name, argument string) any {
	flag := a.Flag()
	if flag.isBoolean() {
		if _, err := boolRule.Normalize(argument); err != nil {
			return err
		}
	}
	switch {
	case argument == "":
		return ""
	case flag.Switches != nil:
		return decodeSwitch(a.Option, flag, name, argument)
	case a.Option.Type == Map:
		return a.decodeMap(argument)
	case a.Option.Type == List || a.Option.Type == Set:
		var items []any
		if json.Unmarshal([]byte(argument), &items) != nil {
			items = ToJSONList(a.splitList(argument))
		}
		return items
	}
	if _, err := a.Option.Rule.Normalize(argument); err == nil {
		return argument
	}
	for value, flagValue := range flag.Values {
		if strings.EqualFold(flagValue, strings.TrimSpace(argument)) {
			return value
		}
	}
	return strings.TrimSuffix(strings.TrimSpace(argument), flag.Unit)
}

func (a Alias) decodeMap(argument string) any {
	switch flag := a.Flag(); {
	case flag.PairSeparator == "," && !flag.Repeated:
		chunks := slices.Collect(slices.Chunk(strings.Split(argument, ","), 2))
		pairs := MapSlice(chunks, func(pair []string) string { return strings.Join(pair, ",") })
		return DecodePairs(pairs, flag.PairSeparator)
	case flag.PairSeparator != "" && !flag.Repeated:
		return DecodePairs(strings.Split(argument, ","), flag.PairSeparator)
	case flag.PairSeparator != "":
		return DecodePairs([]string{argument}, flag.PairSeparator)
	}
	var entries map[string]any
	if json.Unmarshal([]byte(argument), &entries) == nil {
		return entries
	}
	if a.SDK == Python && strings.Contains(argument, "=") {
		return DecodePairs([]string{argument}, "=")
	}
	return errors.New(`must be one JSON object of strings, such as {"team":"data"}`)
}

// splitList splits at commas. Python keeps the commas that follow an item's second "=".
func (a Alias) splitList(argument string) []string {
	items := strings.Split(argument, ",")
	if i := slices.IndexFunc(items, func(item string) bool { return strings.Count(item, "=") > 1 }); i >= 0 && a.SDK != Java && a.SDK != Go {
		return append(items[:i], strings.Join(items[i:], ","))
	}
	return items
}

// formatArgument returns value as the argument of a single flag, as a parameter holds it.
func (a Alias) formatArgument(value Value) string {
	flags := a.Option.formatFlags(a.SDK, value)
	if a.Flag().Switches != nil || flags == nil {
		return value.Text
	}
	for i, flag := range flags {
		_, flags[i], _ = strings.Cut(flag, "=")
	}
	return strings.Join(flags, ",")
}

// isBoolean reports whether the flag takes true or false, whatever the attribute's own type.
func (f Flag) isBoolean() bool {
	return f.Switches != nil || slices.Contains(slices.Collect(maps.Values(f.Values)), textTrue)
}

// decodeSwitch returns the value of the switch name if argument is true, and the opposite value if it is false.
func decodeSwitch(option *Option, flag Flag, name, argument string) string {
	isOn, _ := boolRule.Normalize(argument) // Decode has validated it
	for value, switchName := range flag.Switches {
		if (switchName == name) == (isOn == textTrue) {
			return value
		}
	}
	switch {
	case option.Type != Bool:
		return ""
	case flag.Switches[textTrue] == "":
		return textTrue
	}
	return textFalse
}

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
	items := slices.Concat(slices.Collect(maps.Values(o.Bundles))...)
	if o.Item != nil {
		items = slices.Concat(items, []string{o.Item.Name}, slices.Collect(maps.Values(o.Item.Entries)), sortedKeys(o.Item.Aliases))
	}
	return slices.DeleteFunc(SortedSet(MapSlice(items, getItemName)), func(name string) bool { return name == "" })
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
	return MapSlice(items, func(item string) any { return item })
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
