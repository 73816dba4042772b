package options

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// This file warns about unknown names in the raw lists. They are never errors: the service and the SDKs have more
// options than any table lists.

// knownNames holds the names of one raw list, and caches the suggestion for each unknown name.
type knownNames struct {
	names       []string
	folded      []foldedName
	suggestions sync.Map
}

func newKnownNames(names []string) *knownNames {
	names = SortedSet(names)
	return &knownNames{names: names, folded: foldNames(names)}
}

// suggest returns the known name that is closest to name, or "" if none is close. isKnown is true for an exact match.
func (k *knownNames) suggest(name string) (suggestion string, isKnown bool) {
	if _, isKnown = slices.BinarySearch(k.names, name); isKnown {
		return "", true
	}
	cached, isCached := k.suggestions.Load(name)
	if suggestion, _ = cached.(string); !isCached {
		if i := findClosestName(name, k.folded); i >= 0 {
			suggestion = k.names[i]
		}
		k.suggestions.Store(name, suggestion)
	}
	return suggestion, false
}

// otherExperiments are experiments of the SDKs and the service that have no attribute and no rule.
var otherExperiments = strings.Fields(`
	disable_runner_v2_reason disable_runner_v2_until_2023 disable_prime_runner_v2 disable_streaming_engine enable_always_on_exception_sampling
	enable_custom_pubsub_sink enable_custom_pubsub_source enable_execution_details_collection enable_recommendations enable_streaming_java_vmr
	pre_optimize runner_harness_container_image use_beam_bq_sink use_deprecated_read use_fastavro use_multiple_sdk_containers use_sdf_read
	use_sibling_sdk_workers use_staged_dataflow_worker_jar`)

var getKnownItemNames = sync.OnceValue(func() *knownNames {
	return newKnownNames(slices.AppendSeq(slices.Clone(otherExperiments), maps.Keys(optionsByItemName)))
})

// getKnownFlagNames returns the flag names of each SDK. The key "" holds those of all SDKs.
var getKnownFlagNames = sync.OnceValue(func() map[SDK]*knownNames {
	known, excluded := map[SDK]*knownNames{}, slices.Concat(slices.Collect(maps.Values(ExcludedFlags))...)
	for _, sdk := range append([]SDK{""}, SDKs...) {
		names := slices.Clone(excluded)
		for name, aliases := range optionAliases {
			if slices.ContainsFunc(aliases, func(alias Alias) bool { return sdk == "" || alias.SDK == sdk }) {
				names = append(names, name)
			}
		}
		known[sdk] = newKnownNames(names)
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
			subject := quote(name) + " in " + attributePath{attribute: origin.attribute, key: origin.key}.String() // the value may be a secret
			switch suggestion, isKnown := known.suggest(name); {
			case isKnown || hasSuggestion != (suggestion != ""):
			case hasSuggestion:
				v.diagnostics = append(v.diagnostics, origin.newError("Unknown option", "%s is not a known option. Did you mean %q?", subject, suggestion).AsWarning())
			default:
				v.diagnostics = append(v.diagnostics, origin.newError("Unknown option", "%s is not a known option, and is sent unchecked. %s", subject, advice).AsWarning())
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
				v.diagnostics = append(v.diagnostics, origin.newError("Invalid value for "+origin.attribute, "%s has a comma, at which the %s SDK would split it.", origin, v.SDK().Title()))
			}
			candidates := optionsByItemName[getItemName(item)]
			if option, _ := findItemOption(item); option != nil || len(candidates) == 0 || candidates[0].Item == nil || candidates[0].Item.List == "" {
				continue
			}
			forms := SortedSet(slices.Collect(maps.Values(candidates[0].Item.Entries)))
			if candidates[0].Item.Name != "" {
				forms = []string{candidates[0].Item.format(Value{Text: "VALUE"})}
			}
			v.diagnostics = append(v.diagnostics, origin.newError("Unusual value for "+origin.attribute, "%s is not in the documented form, which is %s.", origin, strings.Join(forms, " or ")).AsWarning())
		}
	}
}
