package options

import (
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/agext/levenshtein"
)

// This file suggests names, and warns about unknown names in the raw lists. They are never errors: the service and the SDKs have more
// options than any table lists.

// otherExperiments are experiments of the SDKs and the service that have no attribute and no rule.
var otherExperiments = strings.Fields(`
	disable_runner_v2_reason disable_runner_v2_until_2023 disable_prime_runner_v2 disable_streaming_engine enable_always_on_exception_sampling
	enable_custom_pubsub_sink enable_custom_pubsub_source enable_execution_details_collection enable_recommendations enable_streaming_java_vmr
	pre_optimize runner_harness_container_image use_beam_bq_sink use_deprecated_read use_fastavro use_multiple_sdk_containers use_sdf_read
	use_sibling_sdk_workers use_staged_dataflow_worker_jar`)

var getKnownItemNames = sync.OnceValue(func() []foldedName {
	return foldNames(SortedSet(slices.AppendSeq(slices.Clone(otherExperiments), maps.Keys(optionsByItemName))))
})

// getKnownFlagNames returns the flag names of each SDK. The key "" holds those of all SDKs.
var getKnownFlagNames = sync.OnceValue(func() map[SDK][]foldedName {
	known, excluded := map[SDK][]foldedName{}, slices.Concat(slices.Collect(maps.Values(ExcludedFlags))...)
	for _, sdk := range append([]SDK{""}, SDKs...) {
		names := slices.Clone(excluded)
		for name, aliases := range optionAliases {
			if slices.ContainsFunc(aliases, func(alias Alias) bool { return sdk == "" || alias.SDK == sdk }) {
				names = append(names, name)
			}
		}
		known[sdk] = foldNames(SortedSet(names))
	}
	return known
})

// checkUnknownNames warns about the unknown names that are close to a known one, or about all the others.
func (v *validator) checkUnknownNames(hasSuggestion bool) {
	for _, list := range []string{Experiments, ServiceOptions, additionalPipelineOptions} {
		for _, item := range v.Items(list) {
			known, advice := getKnownItemNames(), "Dataflow may ignore or reject it."
			if list == additionalPipelineOptions {
				known, advice = getKnownFlagNames()[v.SDK()], "If it is the pipeline's own option, set it in parameters."
			} else if !v.OnDataflow() && !hasSuggestion {
				continue
			}
			name, origin := getItemName(item), v.getItemOrigin(list, item)
			if slices.ContainsFunc(known, func(candidate foldedName) bool { return candidate.original == name }) {
				continue
			}
			subject := quote(name) + " in " + attributePath{attribute: origin.attribute, key: origin.key}.String() // the value may be a secret
			if i := findClosestName(name, known); i >= 0 && hasSuggestion {
				v.addWarningAt(origin, "Unknown option", "%s is not a known option. Did you mean %q?", subject, known[i].original)
			} else if i < 0 && !hasSuggestion {
				v.addWarningAt(origin, "Unknown option", "%s is not a known option, and is sent unchecked. %s", subject, advice)
			}
		}
	}
}

// checkItems validates the experiments and service options that remain in the raw lists.
func (v *validator) checkItems() {
	for _, list := range []string{Experiments, ServiceOptions} {
		for _, item := range v.Items(list) {
			origin := v.getItemOrigin(list, item)
			if strings.Contains(item, ",") && !v.Kind.IsTemplate() && v.SDK() != Python && v.SDK() != "" {
				v.addErrorAt(origin, "Invalid value for "+origin.attribute, "%s has a comma, at which the %s SDK would split it.", origin,
					v.SDK().Title())
			}
			candidates := optionsByItemName[getItemName(item)]
			hasDocumentedForm := len(candidates) > 0 && candidates[0].Item != nil && candidates[0].Item.List != ""
			if option, _ := findItemOption(item); option != nil || !hasDocumentedForm {
				continue
			}
			forms := SortedSet(slices.Collect(maps.Values(candidates[0].Item.Entries)))
			if candidates[0].Item.Name != "" {
				forms = []string{candidates[0].Item.format(Value{Text: "VALUE"})}
			}
			v.addWarningAt(origin, "Unusual value for "+origin.attribute, "%s is not in the documented form, which is %s.", origin,
				strings.Join(forms, " or "))
		}
	}
}

// foldedName is a name in lower case, without the characters that are not ASCII letters or digits.
type foldedName struct {
	original   string
	characters []rune
	// characterSet has one bit for each distinct character.
	characterSet uint64
}

func foldName(name string) foldedName {
	folded := foldedName{original: name}
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
	for _, character := range strings.ToLower(name) {
		if i := strings.IndexRune(alphabet, character); i >= 0 {
			folded.characters, folded.characterSet = append(folded.characters, character), folded.characterSet|1<<i
		}
	}
	return folded
}

func foldNames(names []string) []foldedName { return MapSlice(names, foldName) }

// FindClosestName returns the candidate that name most likely misspells, or "".
func FindClosestName(name string, candidates []string) string {
	if i := findClosestName(name, foldNames(candidates)); i >= 0 {
		return candidates[i]
	}
	return ""
}

// findClosestName returns the index of the candidate that name most likely misspells, or -1.
func findClosestName(name string, candidates []foldedName) int {
	actual := foldName(name)
	best, bestDistance := -1, min(2, len(actual.characters)/3)+1
	for i, candidate := range candidates {
		if actual.computeMinDistance(candidate) >= bestDistance {
			continue
		}
		if distance := computeEditDistance(actual.characters, candidate.characters); distance < bestDistance {
			best, bestDistance = i, distance
		}
	}
	return best
}

// computeMinDistance returns a lower bound of the edit distance in constant time. One edit changes the length by
// at most 1, and adds and removes at most one distinct character.
func (n foldedName) computeMinDistance(other foldedName) int {
	lengthDifference := len(n.characters) - len(other.characters)
	return max(lengthDifference, -lengthDifference, bits.OnesCount64(n.characterSet&^other.characterSet),
		bits.OnesCount64(other.characterSet&^n.characterSet))
}

// computeEditDistance returns the Levenshtein distance, except that a single transposition counts as 1.
func computeEditDistance(actual, candidate []rune) int {
	distance, prefixLength, suffixLength := levenshtein.Calculate(actual, candidate, 0, 1, 1, 1)
	differsInPair := distance == 2 && len(actual) == len(candidate) && len(actual) == prefixLength+2+suffixLength
	if i := prefixLength; differsInPair && actual[i] == candidate[i+1] && actual[i+1] == candidate[i] {
		return 1
	}
	return distance
}
