package options

import (
	"cmp"
	"slices"
	"strings"
)

// All lists every entry in the order in which flags are rendered. A group precedes its members.
var All = indexTable(
	buildSettings(),
	withSubject("Releases", releaseSettings),
	flattenGroup(healthCheckGroup),
	flattenGroup(rolloutGroup),
	withSubject("Job", jobOptions),
	withSubject("Location", locationOptions),
	withSubject("Scaling", scalingOptions),
	withSubject("Scaling", []*Option{schedulesOption}),
	withSubject("Workers", workerOptions),
	withSubject("Network and security", accessOptions),
	withSubject("Streaming", streamingOptions),
	withSubject("Parameters and raw options", customOptions),
	withSubject(packagingSubject, packagingOptions),
	withSubject("Logging and memory", harnessOptions),
	withSubject("Launch", launchOptions),
	flattenGroup(serviceOptionsGroup),
	flattenGroup(sdkOptionsGroup),
	flattenGroup(bigQueryGroup),
	flattenGroup(directGroup),
	flattenGroup(prismGroup),
	flattenGroup(portableGroup),
	flattenGroup(flinkGroup),
	flattenGroup(sparkGroup),
	withSubject("Flink job", buildFlinkJobOptions()),
	reservedOptions,
	rawOnlyFlags,
	rawOnlyItems,
)

const packagingSubject = "Packaging"

func indexTable(sections ...[]*Option) []*Option {
	table := slices.Concat(sections...)
	for i, option := range table {
		option.index = i
	}
	return table
}

func withSubject(subject string, options []*Option) []*Option {
	for _, option := range options {
		option.Subject = cmp.Or(option.Subject, subject)
	}
	return options
}

// flattenGroup returns group followed by its members. It prefixes their names, and gives them the group's kinds,
// runners and change class unless they have their own. A nested boolean flag is sent with either value.
func flattenGroup(group *Option) []*Option {
	group.Type = Group
	for _, member := range group.Members {
		member.Name = group.Name + "." + member.Name
		member.Only, member.Change = cmp.Or(member.Only, group.Only), cmp.Or(member.Change, group.Change)
		member.isSetting = group.isSetting
		if member.Runners == nil {
			member.Runners = group.Runners
		}
		member.Tristate = member.Tristate || member.Type == Bool && (member.hasFlags() || member.Item.hasEntry(textFalse))
	}
	return append([]*Option{group}, group.Members...)
}

// kindIndex holds the parts of the table that one kind needs on every plan.
type kindIndex struct {
	byName map[string]*Option
	// attributes are the top-level attributes, and defaulted are those with Presence Defaulted.
	attributes, defaulted []*Option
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
			if option.Presence == Defaulted {
				index.defaulted = append(index.defaulted, option)
			}
		}
		indexes[kind] = index
	}
	indexes[YAML] = buildYAMLIndex(indexes[Flex])
	return indexes
}()

// ListOptions returns the top-level attributes of kind in table order, groups included. Callers must not modify it.
func ListOptions(kind Kind) []*Option { return kindIndexes[kind].attributes }

// ListDefaulted returns the attributes of kind that the provider computes when they are not configured.
func ListDefaulted(kind Kind) []*Option { return kindIndexes[kind].defaulted }

// Lookup returns the option of kind with the given path, or nil.
func Lookup(kind Kind, name string) *Option { return kindIndexes[kind].byName[name] }

// IsGroup reports whether name is a group of any kind.
func IsGroup(name string) bool {
	for _, index := range kindIndexes {
		if option := index.byName[name]; option != nil && option.Type == Group {
			return true
		}
	}
	return false
}

// sortOptions returns the options of kind that names holds, in table order.
func sortOptions(kind Kind, names []string) []*Option {
	options := make([]*Option, 0, len(names))
	for _, name := range names {
		if option := Lookup(kind, name); option != nil {
			options = append(options, option)
		}
	}
	slices.SortFunc(options, func(a, b *Option) int { return a.index - b.index })
	return slices.Compact(options)
}

func filterTable(isIncluded func(*Option) bool) []*Option {
	return slices.DeleteFunc(slices.Clone(All), func(option *Option) bool { return !isIncluded(option) })
}

// getTopLevelName returns the group of a nested attribute, or name itself.
func getTopLevelName(name string) string {
	topLevelName, _, _ := strings.Cut(name, ".")
	return topLevelName
}
