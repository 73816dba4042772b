package options

import (
	"slices"
	"strings"
)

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
