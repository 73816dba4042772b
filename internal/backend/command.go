package backend

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/program"
)

// Command is one run of a Beam program.
type Command struct {
	Options *options.Resolved
	Launch  options.Launch
	// DefaultFlags are appended unless Options sets a flag of the same name.
	DefaultFlags map[string]string
	// DefaultEnvironment holds the variables that Options may override.
	DefaultEnvironment map[string]string
}

// Start runs the program with its options as flags, and logs its output.
func (c Command) Start(ctx context.Context, session Session) (*program.Process, error) {
	arguments := c.Options.BuildCommand(c.Launch)
	for _, name := range slices.Sorted(maps.Keys(c.DefaultFlags)) {
		if !slices.ContainsFunc(arguments, func(argument string) bool { return strings.HasPrefix(argument, "--"+name+"=") }) {
			arguments = append(arguments, "--"+name+"="+c.DefaultFlags[name])
		}
	}
	session.Redactor.AddSecrets(findInheritedSecrets()...)
	return program.Start(program.Spec{
		Command: arguments, Dir: c.Options.Text(options.WorkingDirectory), Env: c.BuildEnvironment(),
		Redactor: session.Redactor,
		OnLine:   func(line string) { session.Logf(ctx, "| %s", line) },
	})
}

// BuildEnvironment returns the variables that the program gets in addition to the provider's.
func (c Command) BuildEnvironment() map[string]string {
	environment := map[string]string{}
	maps.Copy(environment, c.DefaultEnvironment)
	maps.Copy(environment, c.Options.Entries(options.Environment))
	maps.Copy(environment, c.Options.Entries(options.SecretEnvironment))
	return environment
}

// WrapWithOutput appends a program's output to cause. It includes the first lines as well as the
// last, since Go prints a bad flag or a panic before the usage text or the stack.
func WrapWithOutput(cause error, process *program.Process) error {
	indent := func(text string) string {
		return strings.ReplaceAll("\n"+strings.TrimRight(text, "\n"), "\n", "\n  ")
	}
	head, tail := process.Head(), process.Tail()
	switch {
	case strings.TrimSpace(head+tail) == "":
		return fmt.Errorf("%w. It printed nothing", cause)
	case head == "":
		return fmt.Errorf("%w. It printed:\n%s", cause, indent(tail))
	}
	return fmt.Errorf("%w. Its output starts:\n%s\n\nIt ends:\n%s", cause, indent(head), indent(tail))
}

// findInheritedSecrets returns the likely secrets in the provider's environment, which programs inherit.
func findInheritedSecrets() []string {
	variables := map[string]any{}
	for _, entry := range os.Environ() {
		// PWD and GOOGLE_APPLICATION_CREDENTIALS have names like those of secrets, and hold paths.
		name, value, _ := strings.Cut(entry, "=")
		if filepath.IsAbs(value) {
			if _, err := os.Stat(value); err == nil {
				continue
			}
		}
		variables[name] = value
	}
	return options.Config{options.Environment: variables}.FindLikelySecrets()
}

// HashCommandFiles hashes the regular files that the command's arguments name, such as a script or a jar.
func HashCommandFiles(config *options.Resolved) (string, error) {
	hash := sha256.New()
	for _, argument := range config.Items(options.Command) {
		for _, path := range filepath.SplitList(argument) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(config.Text(options.WorkingDirectory), path)
			}
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			file, err := os.Open(path)
			if err != nil {
				return "", err
			}
			_, err = io.Copy(hash, file)
			if err := errors.Join(err, file.Close()); err != nil {
				return "", err
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
