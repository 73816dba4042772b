package options

import (
	"cmp"
	"slices"
	"strings"
)

// This file has the constructors of the table's entries, derives the fields that follow a convention, and indexes the table.

const (
	packagingSubject = "Packaging"

	defaultFalse   = "`false`"
	defaultTrue    = "`true`"
	serviceDefault = "chosen by the service"
	clusterDefault = "the cluster's"
)

// sdkSet is a bit set of SDKs.
type sdkSet uint8

const (
	java sdkSet = 1 << iota
	python
	golang
	allSDKs = java | python | golang
)

// newOption returns an option that has no flag.
func newOption(name string, valueType Type, rule Rule, defaultText, help string) *Option {
	return &Option{Name: name, Type: valueType, Rule: rule, Default: defaultText, Help: help}
}

// newFlag returns an option whose flag has the conventional name in each of sdks.
func newFlag(name string, sdks sdkSet, valueType Type, rule Rule, defaultText, help string) *Option {
	return &Option{Name: name, flags: sdks, Type: valueType, Rule: rule, Default: defaultText, Help: help}
}

// newSwitch is newFlag for a boolean that is false by default.
func newSwitch(name string, sdks sdkSet, help string) *Option {
	return &Option{Name: name, flags: sdks, Type: Bool, Help: help}
}

// newNegatedSwitch is newFlag for a Java and Python boolean that is true by default. Python's flag sets it to false.
func newNegatedSwitch(name, help string) *Option {
	pythonFlag := Flag{Switches: map[string]string{textFalse: name}}
	return &Option{Name: name, flags: java, Python: pythonFlag, Type: Bool, Default: defaultTrue, Help: help}
}

// newItemSwitch returns a boolean that is sent as its own name in list.
func newItemSwitch(name, list, help string) *Option {
	return &Option{Name: name, list: list, Type: Bool, Help: help}
}

// newItem returns an option that is sent in list, as NAME=VALUE or, for a boolean, as NAME.
func newItem(name, list string, valueType Type, rule Rule, defaultText, help string) *Option {
	return &Option{Name: name, list: list, Type: valueType, Rule: rule, Default: defaultText, Help: help}
}

func (o *Option) withFlagName(name string) *Option {
	o.flagName = name
	return o
}

func (o *Option) withKinds(kinds Kind) *Option {
	o.Only = kinds
	return o
}

func (o *Option) withRunners(runners []string) *Option {
	o.Runners = runners
	return o
}

func (o *Option) withConstraints(rules constraints) *Option {
	o.constraints = rules
	return o
}

func flag(name string, aliases ...string) Flag { return Flag{Name: name, Aliases: aliases} }

// bareFlag is a Python boolean, which takes no value.
func bareFlag(name string) Flag { return Flag{Switches: map[string]string{textTrue: name}} }

// serviceBoolean is a service option that takes true or false.
func serviceBoolean(name string) *Item {
	return &Item{
		List: ServiceOptions, Entries: map[string]string{textTrue: name + "=true", textFalse: name + "=false"},
		Aliases: map[string]string{name: textTrue},
	}
}

func serviceValue(name string) *Item { return &Item{List: ServiceOptions, Name: name} }

// experimentSwitch is an experiment without a value, which means value.
func experimentSwitch(name, value string, sdks ...SDK) *Item {
	return &Item{List: Experiments, Entries: map[string]string{value: name}, SDKs: sdks}
}

// newSection gives options the subject, kinds, runners, presence and change class of shared, unless they have their own.
func newSection(shared Option, options []*Option) []*Option {
	for _, option := range options {
		option.Subject, option.isSetting = shared.Subject, shared.isSetting
		option.Only = cmp.Or(option.Only, shared.Only)
		option.Presence = cmp.Or(option.Presence, shared.Presence)
		option.Change = cmp.Or(option.Change, shared.Change)
		if option.Runners == nil {
			option.Runners = shared.Runners
		}
	}
	return options
}

// flattenGroups returns each group followed by its members, which form a section. It prefixes the members' names.
func flattenGroups(groups ...*Option) (options []*Option) {
	for _, group := range groups {
		group.Type = Group
		for _, member := range newSection(*group, group.Members) {
			member.Name = group.Name + "." + member.Name
		}
		options = append(append(options, group), group.Members...)
	}
	return options
}

// deriveFields sets the fields that an entry omits because they follow from its name and type.
func (o *Option) deriveFields() {
	name := cmp.Or(o.flagName, o.ShortName())
	pythonFlag, item := flag(name), &Item{List: o.list, Name: name}
	if o.Type == Bool {
		pythonFlag, item = bareFlag(name), &Item{List: o.list, Entries: map[string]string{textTrue: name}}
	}
	if o.flags&java != 0 {
		o.Java = flag(toCamelCase(name))
	}
	if o.flags&python != 0 {
		o.Python = pythonFlag
	}
	if o.flags&golang != 0 {
		o.Go = flag(name)
	}
	if o.list != "" {
		o.Item = item
	}
	if o.Field != "" {
		o.FieldOn = cmp.Or(o.FieldOn, Templates)
	}
	if o.Type == Bool && o.Presence == Optional {
		o.Default = cmp.Or(o.Default, defaultFalse)
		// A nested boolean flag is sent with either value.
		o.Tristate = o.Tristate || o.IsNested() && (o.hasFlags() || o.Item.hasEntry(textFalse))
	}
}

func toCamelCase(name string) string {
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// All lists every entry in the order in which flags are rendered. A group precedes its members.
var All = indexTable(
	resourceSettings, releaseSettings, flattenGroups(healthCheckGroup, rolloutGroup),
	jobOptions, locationOptions, scalingOptions, []*Option{schedulesOption}, workerOptions, accessOptions, streamingOptions,
	customOptions, packagingOptions, harnessOptions, launchOptions,
	flattenGroups(serviceOptionsGroup, sdkOptionsGroup, bigQueryGroup, directGroup, prismGroup, portableGroup, flinkGroup, sparkGroup),
	flinkJobSettings, flinkJobOptions, reservedOptions, rawOnlyFlags, rawOnlyItems,
)

func indexTable(sections ...[]*Option) []*Option {
	table := slices.Concat(sections...)
	for i, option := range table {
		option.index = i
		option.deriveFields()
	}
	return table
}

// kindIndex holds the parts of the table that one kind needs on every plan.
type kindIndex struct {
	byName map[string]*Option
	// attributes are the top-level attributes.
	attributes []*Option
}

var kindIndexes = func() map[Kind]kindIndex {
	indexes := map[Kind]kindIndex{}
	for _, kind := range []Kind{Classic, Flex, Program, FlinkJar} {
		index := kindIndex{byName: map[string]*Option{}}
		for _, option := range All {
			if option.Presence == RawOnly || !option.appliesTo(kind) {
				continue
			}
			index.byName[option.Name] = option
			if option.On(kind) && !option.IsNested() {
				index.attributes = append(index.attributes, option)
			}
		}
		indexes[kind] = index
	}
	indexes[YAML] = buildYAMLIndex(indexes[Flex])
	return indexes
}()

// ListOptions returns the top-level attributes of kind in table order, groups included. Callers must not modify it.
func ListOptions(kind Kind) []*Option { return kindIndexes[kind].attributes }

// Lookup returns the option of kind with the given path, or nil.
func Lookup(kind Kind, name string) *Option { return kindIndexes[kind].byName[name] }

// IsGroup reports whether name is a group of any kind.
func IsGroup(name string) bool {
	return slices.ContainsFunc(All, func(option *Option) bool { return option.Type == Group && option.Name == name })
}

// sortOptions returns the options of kind that names holds, in table order.
func sortOptions(kind Kind, names []string) []*Option {
	options := MapSlice(names, func(name string) *Option { return Lookup(kind, name) })
	options = slices.DeleteFunc(options, func(option *Option) bool { return option == nil })
	slices.SortFunc(options, func(a, b *Option) int { return a.index - b.index })
	return slices.Compact(options)
}

// getTopLevelName returns the group of a nested attribute, or name itself.
func getTopLevelName(name string) string {
	topLevelName, _, _ := strings.Cut(name, ".")
	return topLevelName
}
