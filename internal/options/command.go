package options

import (
	"path"
	"slices"
	"strings"
)

// commandFlag is a flag that command passes to the pipeline.
type commandFlag struct {
	name, argument string
	// start and end delimit the flag's words in command.
	start, end int
}

func (f commandFlag) getOrigin() attributePath {
	return attributePath{attribute: Command, item: "--" + f.name}
}

// wrapperPattern matches programs whose own flags can have the names of Beam's, such as `uv run --project`.
var wrapperPattern = re(`^(uvx?|poetry|pdm|hatch|pipenv|conda|docker|podman|gcloud|kubectl|mvnw?|gradlew?)(\.exe)?$`)

// listCommandFlags returns the flags that follow the script, module or jar in command.
func (r *Resolved) listCommandFlags() (flags []commandFlag) {
	command := r.Items(Command)
	if len(command) < 2 || r.IsUnknown(Command) {
		return nil
	}
	programIndex := slices.IndexFunc(command, func(word string) bool {
		return word == "-m" || !strings.HasPrefix(word, "-") && (strings.HasSuffix(word, ".py") || strings.HasSuffix(word, ".jar"))
	})
	if programIndex < 0 && wrapperPattern.MatchString(path.Base(command[0])) {
		return nil
	}
	for i := max(programIndex, 0) + 1; i < len(command) && command[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(command[i], "--")
		if !isFlag && r.SDK() == Go {
			word, isFlag = strings.CutPrefix(word, "-")
		}
		if !isFlag {
			continue
		}
		name, argument, hasArgument := strings.Cut(word, "=")
		flag := commandFlag{name: name, argument: argument, start: i, end: i + 1}
		switch {
		case hasArgument:
		case i+1 < len(command) && !strings.HasPrefix(command[i+1], "-"):
			flag.argument, flag.end = command[i+1], i+2
		default:
			flag.argument = textTrue
		}
		flags = append(flags, flag)
	}
	return flags
}

// getEffective returns an option's value and origin, from the configuration or else from a flag in command.
func (r *Resolved) getEffective(name string) (Value, attributePath) {
	if r.Has(name) {
		return r.values[name], r.getOrigin(name)
	}
	for _, flag := range r.listCommandFlags() {
		if alias, ok := FindAlias(r.Kind, r.SDK(), flag.name); ok && alias.Option.Name == name {
			value, _ := r.tryParseValue(alias.Option, alias.Decode(flag.name, flag.argument), flag.getOrigin())
			return value, flag.getOrigin()
		}
	}
	return Value{}, r.getOrigin(name)
}

// findAbbreviation returns the name of the first flag in arguments that is a proper prefix of name, or "". By default,
// argparse takes such a flag for an abbreviation of name.
func findAbbreviation(name string, arguments []string) string {
	for _, argument := range arguments {
		if flagName := strings.TrimPrefix(getItemName(argument), "--"); flagName != name && strings.HasPrefix(name, flagName) {
			return flagName
		}
	}
	return ""
}
