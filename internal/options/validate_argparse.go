package options

import (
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

// listBeamFlags returns the names of the flags that a launch passes for Beam's options.
func (r *Resolved) listBeamFlags() (names []string) {
	launch := Launch{Labels: r.Entries(Labels)}
	if r.OnDataflow() {
		launch.Labels = map[string]string{LaunchLabel: ""}
	}
	values := r.getLaunchValues(launch).options
	for _, option := range sortOptions(Program, sortedKeys(values)) {
		for _, flag := range option.formatFlags(Python, values[option.Name]) {
			names = append(names, getItemName(flag))
		}
	}
	return names
}

// warnAboutAbbreviations warns about each configured flag that starts with the name of one of Beam's flags.
func (v *validator) warnAboutAbbreviations() {
	if v.Kind != Program || v.SDK() != Python || v.isExported {
		return
	}
	origins, beamFlags := v.listOwnFlags(), v.listBeamFlags()
	for _, name := range sortedKeys(origins) {
		if abbreviation := findAbbreviation(name, beamFlags); abbreviation != "" {
			v.diagnostics = append(v.diagnostics, origins[name].newError("Flag may be taken for an abbreviation",
				"If the program defines --%s with argparse, argparse takes the provider's --%s for its abbreviation, and Beam does not receive that flag. %s",
				name, abbreviation, abbreviationAdvice).AsWarning())
		}
	}
}

var argumentDefinitionPattern = re(`add_argument\(\s*(?:["']-\w["']\s*,\s*)?["']--([\w-]+)["']`)

// CheckScript rejects a program whose parser would replace the default of its own flag with the value of one of Beam's
// flags. A configured flag keeps its value, since it is passed last. sources maps the path of each module to its text.
func (r *Resolved) CheckScript(sources map[string]string) (diagnostics []diagnostic.Diagnostic) {
	if r.MayHideOptions() {
		return nil
	}
	pathByFlag := findAbbreviableFlags(sources)
	// argparse prefers an exact match to an abbreviation.
	beamFlags := slices.DeleteFunc(r.listBeamFlags(), func(name string) bool { return pathByFlag[name] != "" })
	configured := r.listOwnFlags()
	for _, name := range sortedKeys(pathByFlag) {
		if _, isConfigured := configured[name]; !isConfigured && findAbbreviation(name, beamFlags) != "" {
			diagnostics = append(diagnostics, r.getOrigin(Command).newError("The program's flag would be overwritten",
				"%s defines --%s, and argparse would take the provider's --%s for its abbreviation. %s",
				pathByFlag[name], name, findAbbreviation(name, beamFlags), abbreviationAdvice))
		}
	}
	return diagnostics
}

// findAbbreviableFlags maps each flag of a parser that accepts abbreviations to the path of the module that defines it.
func findAbbreviableFlags(sources map[string]string) map[string]string {
	anyContains := func(text string) bool {
		return slices.ContainsFunc(sortedKeys(sources), func(path string) bool { return strings.Contains(sources[path], text) })
	}
	pathByFlag, disablesAbbreviations := map[string]string{}, anyContains("allow_abbrev")
	if !anyContains("parse_known_args") {
		return pathByFlag
	}
	for _, path := range sortedKeys(sources) {
		source := sources[path]
		// A module without a parser of its own adds its flags to that of another module, or to Beam's.
		usesSafeParser := !strings.Contains(source, "ArgumentParser(") && (disablesAbbreviations || strings.Contains(source, "_add_argparse_args"))
		if usesSafeParser || strings.Contains(source, "allow_abbrev") {
			continue
		}
		for _, match := range argumentDefinitionPattern.FindAllStringSubmatch(source, -1) {
			pathByFlag[match[1]] = path
		}
	}
	return pathByFlag
}
