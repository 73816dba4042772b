package options

import (
	"cmp"
	"slices"
	"strings"
)

// Description returns an attribute's help, rule, SDKs and default as Markdown.
func (o *Option) Description() string {
	parts := []string{o.Help}
	if o.Rule.Key != nil {
		parts = append(parts, "Each key must be "+o.Rule.Key.Describe()+".")
	}
	if o.Rule.Expect != "" && o.Type != Int && o.Type != Object && o.Name != Name {
		subject := cmp.Or(map[Type]string{List: "Each item must", Set: "Each item must", Map: "Each value must"}[o.Type], "Must")
		parts = append(parts, subject+" be "+o.Rule.Describe()+".")
	}
	if sdks := o.listSDKs(); len(sdks) < len(SDKs) && o.FieldOn != Templates {
		parts = append(parts, strings.Join(MapSlice(sdks, SDK.Title), " and ")+" only.")
	}
	if o.Presence != Required && o.Presence != Computed && o.Presence != Reserved && o.Type != Group {
		parts = append(parts, "Default: "+cmp.Or(o.Default, "none")+".")
	}
	return strings.Join(parts, " ")
}

// listSDKs returns the SDKs that support the option.
func (o *Option) listSDKs() []SDK {
	if o.Item != nil && o.Item.SDKs != nil {
		return o.Item.SDKs
	}
	return slices.DeleteFunc(slices.Clone(SDKs), func(sdk SDK) bool { return o.hasFlags() && !o.Flag(sdk).exists() })
}

// Effect describes, as Markdown, what changing the attribute does to a running job of kind.
func (o *Option) Effect(kind Kind) string {
	switch {
	case o.Type == Group:
		return ""
	case o.Name == UseDefaultOptions:
		return "A change adds or removes those options, with the effect that each of them has."
	case o.Presence == WriteOnly:
		return "A change takes effect when `" + o.Name + "_version` changes too."
	case o.Name == CreateFromSnapshot:
		return "A change to another ID **replaces** the job; removing it does not affect the job."
	case o.Change == StateOnly && (o.IsPipelineOption() || o.Name == LaunchOptions || o.Name == Language):
		return "A change does not affect a running job. It applies to the next launch."
	case o.Change == StateOnly:
		return "A change does not affect a running job."
	case o.SetAfterLaunch(kind):
		return "It is set once the job runs, and a change is made **in flight**."
	case o.needsStreamingEngine():
		return "A change is made **in flight**."
	case o.Change == InFlight:
		return "A change is made **in flight** with Streaming Engine, **updates** any other streaming job, and reruns an active batch job."
	case o.Name == Labels || o.Label != "":
		return "A change **updates** a streaming job. A batch job gets it at its next run."
	case o.Change == Update && kind == FlinkJar:
		return "A change **updates** a streaming job, and reruns a batch job."
	case o.Change == Update:
		return "A change **updates** a streaming job. It reruns a batch job that is active, or whose result it affects."
	}
	return "A change **replaces** the job."
}

// Spellings returns the option's flags in sdk, with VALUE as the placeholder for a list item's value.
func (o *Option) Spellings(sdk SDK) []string {
	var spellings []string
	switch flag := o.Flag(sdk); {
	case flag.Switches != nil:
		spellings = MapSlice(sortTrueFirst(flag.Switches), func(value string) string { return flag.Switches[value] })
	case flag.Name != "":
		spellings = []string{flag.Name}
	case o.Bundles != nil:
		spellings = []string{Lookup(Program, Experiments).Flag(sdk).Name + "=" + strings.Join(o.Bundles[textTrue], ",")}
	case o.isSentAsItem(Program) && slices.Contains(o.listSDKs(), sdk):
		list := Lookup(Program, o.Item.List).Flag(sdk).Name + "="
		for _, value := range sortTrueFirst(o.Item.Entries) {
			if value != textFalse || !o.AlwaysOn || sdk == Java {
				spellings = append(spellings, list+o.Item.Entries[value])
			}
		}
		if o.Item.Name != "" {
			spellings = []string{list + o.Item.format(Value{Text: "VALUE"})}
		}
	}
	return addPrefix("--", spellings)
}

func sortTrueFirst(byValue map[string]string) []string {
	values := sortedKeys(byValue)
	if slices.Contains(values, textTrue) {
		slices.Reverse(values)
	}
	return values
}
