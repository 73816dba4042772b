package options

import (
	"maps"
	"slices"
)

// Filter returns the elements for which isIncluded is true.
func Filter[E any](elements []E, isIncluded func(E) bool) []E {
	return slices.DeleteFunc(slices.Clone(elements), func(element E) bool { return !isIncluded(element) })
}

// MapSlice returns the result of convert for each element. It never returns nil.
func MapSlice[E, R any](elements []E, convert func(E) R) []R {
	results := make([]R, len(elements))
	for i, element := range elements {
		results[i] = convert(element)
	}
	return results
}

// omitKeys returns a copy of entries without the keys for which isOmitted is true.
func omitKeys[V any](entries map[string]V, isOmitted func(key string) bool) map[string]V {
	kept := maps.Clone(entries)
	maps.DeleteFunc(kept, func(key string, _ V) bool { return isOmitted(key) })
	return kept
}

func addPrefix(prefix string, items []string) []string {
	return MapSlice(items, func(item string) string { return prefix + item })
}

// SortedSet returns the distinct items in order.
func SortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func sortedKeys[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }
