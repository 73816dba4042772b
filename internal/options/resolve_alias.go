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
		var pairs []string
		for pair := range slices.Chunk(strings.Split(argument, ","), 2) {
			pairs = append(pairs, strings.Join(pair, ","))
		}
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
