package options

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// By default, Python's argparse takes a flag that is a prefix of one of the program's own flags for its abbreviation.
// The program then gets that flag's value, and Beam does not. This file detects such flags.

const abbreviationAdvice = "Create the parser with allow_abbrev=False."

// listOwnFlags returns the origin of each flag in command and parameters that is not one of Beam's.
func (r *Resolved) listOwnFlags() map[string]attributePath {
	origins := map[string]attributePath{}
	for _, flag := range r.listCommandFlags() {
		origins[flag.name] = flag.getOrigin()
	}
	for _, key := range slices.Concat(sortedKeys(r.Entries(Parameters)), r.values[Parameters].UnknownKeys) {
		origins[key] = attributePath{attribute: Parameters, key: key}
	}
	for name := range origins {
		if _, isBeamFlag := FindAlias(Program, Python, name); isBeamFlag {
			delete(origins, name)
		}
	}
	return origins
}

// listBeamFlags returns the names of the flags that any launch passes for Beam's options. Those of an update are
// included only if includesUpdate is true and the job can be updated.
func (r *Resolved) listBeamFlags(includesUpdate bool) (names []string) {
	launch := Launch{Labels: r.Entries(Labels), Restore: true}
	if r.OnDataflow() {
		launch.Labels, launch.Async = map[string]string{LaunchLabel: ""}, r.Text(WaitUntil) != WaitDone
		// Only a batch job is awaited until it is done, and it is never updated.
		launch.Update = includesUpdate && launch.Async && cmp.Or(r.Text(RolloutStrategy), StrategyUpdate) == StrategyUpdate
	}
	ownFlags := r.listOwnFlags()
	for _, argument := range r.BuildArguments(launch) {
		if name := strings.TrimPrefix(getItemName(argument), "--"); ownFlags[name] == (attributePath{}) {
			names = append(names, name)
		}
	}
	return names
}

// warnAboutAbbreviations warns about each configured flag that starts with the name of one of Beam's flags.
func (v *validator) warnAboutAbbreviations() {
	if v.Kind != Program || v.SDK() != Python || v.isExported {
		return
	}
	origins, beamFlags := v.listOwnFlags(), v.listBeamFlags(true)
	for _, name := range sortedKeys(origins) {
		if abbreviation := findAbbreviation(name, beamFlags); abbreviation != "" {
			v.diagnostics = append(v.diagnostics, origins[name].newError("Flag may be taken for an abbreviation",
				"If the program defines --%s with argparse, argparse takes the provider's --%s for its abbreviation, "+
					"and Beam does not receive that flag. %s", name, abbreviation, abbreviationAdvice).AsWarning())
		}
	}
}

var argumentDefinitionPattern = re(`add_argument\(\s*(?:["']-\w["']\s*,\s*)?["']--([\w-]+)["']`)

// CheckScript rejects the entry script at path if its parser would consume a flag that the provider passes to Beam.
func (r *Resolved) CheckScript(path, source string) (diagnostics []diagnostic.Diagnostic) {
	// A script without a parser of its own adds its flags to Beam's, or to one that is not in source.
	if r.MayHideOptions() || !strings.Contains(source, "ArgumentParser(") || !strings.Contains(source, "parse_known_args") {
		return nil
	}
	var defined []string
	for _, match := range argumentDefinitionPattern.FindAllStringSubmatch(source, -1) {
		defined = append(defined, match[1])
	}
	beamFlags, configured := r.listBeamFlags(true), r.listOwnFlags()
	// argparse prefers an exact match to an abbreviation.
	abbreviations := slices.DeleteFunc(slices.Clone(beamFlags), func(name string) bool { return slices.Contains(defined, name) })
	for _, name := range SortedSet(defined) {
		var finding diagnostic.Diagnostic
		consumed := findAbbreviation(name, abbreviations)
		// A configured flag is passed last, and so keeps its value. That does not give Beam its --update.
		_, isConfigured := configured[name]
		switch {
		case r.OnDataflow() && (name == Labels || name == update) && slices.Contains(beamFlags, name):
			// A script may read another of Beam's flags and pass it on, but these two control the launch.
			consumed, finding = name, r.getOrigin(Command).newError("The program's flag would be overwritten",
				"%s defines --%s, and argparse would consume the provider's flag of that name. Rename the program's flag.", path, name)
		case consumed != "" && (!isConfigured || consumed == update) && !strings.Contains(source, "allow_abbrev"):
			finding = r.getOrigin(Command).newError("The program's flag would be overwritten",
				"%s defines --%s, and argparse would take the provider's --%s for its abbreviation. %s", path, name, consumed, abbreviationAdvice)
		default:
			continue
		}
		// Without streaming = true, this may be a batch job, which is never updated.
		finding.Warning = !r.Is(Streaming) && !slices.Contains(r.listBeamFlags(false), consumed)
		diagnostics = append(diagnostics, finding)
	}
	return diagnostics
}
