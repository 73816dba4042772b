package acctest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	goversion "github.com/hashicorp/go-version"
	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/provider"
)

// Program is an executable, its working directory, and additional environment variables.
type Program struct {
	Path, Dir string
	Env       []string
}

// Command prepares one run of the program.
func (p Program) Command(tb testing.TB, args ...string) *exec.Cmd {
	command := exec.CommandContext(tb.Context(), p.Path, args...)
	command.Dir, command.Env = p.Dir, append(os.Environ(), p.Env...)
	return command
}

// Run returns the program's standard output, and ends the test if it fails.
func (p Program) Run(tb testing.TB, args ...string) string {
	tb.Helper()
	var stderr bytes.Buffer
	command := p.Command(tb, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		tb.Fatalf("%s %s: %v\n%s%s", filepath.Base(p.Path), strings.Join(args, " "), err, stdout, &stderr)
	}
	return string(stdout)
}

// RunExpectingError returns the program's stdout and stderr. It fails the test if the exit code is 0.
func (p Program) RunExpectingError(tb testing.TB, args ...string) string {
	tb.Helper()
	output, err := p.Command(tb, args...).CombinedOutput()
	if err == nil {
		tb.Fatalf("%s %s succeeded:\n%s", filepath.Base(p.Path), strings.Join(args, " "), output)
	}
	return string(output)
}

// Workspace runs the CLI in a temporary directory with the built provider. Use it for tests that need signals,
// warnings, logs or other providers.
type Workspace struct{ Program }

// NewWorkspace returns an initialized workspace, whose providers.tf requires the provider. It
// installs providers from the given filesystem mirrors too, and from nowhere else.
func NewWorkspace(tb testing.TB, mirrors ...string) Workspace {
	tb.Helper()
	config := "provider_installation {\n"
	for _, mirror := range append([]string{BuildMirror(tb)}, mirrors...) {
		config += fmt.Sprintf("  filesystem_mirror {\n    path = %q\n  }\n", mirror)
	}
	w := Workspace{Program{Path: GetCLIPath(), Dir: tb.TempDir(), Env: []string{
		"TF_CLI_CONFIG_FILE=" + WriteFile(tb, filepath.Join(tb.TempDir(), "terraformrc"), config+"}\n"), "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
	}}}
	WriteFile(tb, filepath.Join(w.Dir, "providers.tf"),
		fmt.Sprintf("terraform {\n  required_providers {\n    beam = { source = %q }\n  }\n}\n", provider.Address))
	w.Run(tb, "init")
	return w
}

// Write replaces the workspace's main.tf.
func (w Workspace) Write(tb testing.TB, config string) {
	tb.Helper()
	WriteFile(tb, filepath.Join(w.Dir, "main.tf"), config)
}

// Apply applies a configuration, checks that the next plan is empty, and returns the apply's output.
func (w Workspace) Apply(tb testing.TB, config string) string {
	tb.Helper()
	w.Write(tb, config)
	output := w.Run(tb, "apply", "-auto-approve")
	w.ExpectEmptyPlan(tb)
	return output
}

// ApplyExpectingError applies a configuration, ends the test if that succeeds, and returns the apply's output.
func (w Workspace) ApplyExpectingError(tb testing.TB, config string) string {
	tb.Helper()
	w.Write(tb, config)
	return w.RunExpectingError(tb, "apply", "-auto-approve")
}

// UseEmptyCacheDirectory makes the next runs behave as on another machine, without the local launch journal.
func (w *Workspace) UseEmptyCacheDirectory(tb testing.TB) {
	tb.Helper()
	w.Env = append(w.Env, "XDG_CACHE_HOME="+tb.TempDir())
}

// ExpectEmptyPlan ends the test if a plan has changes.
func (w Workspace) ExpectEmptyPlan(tb testing.TB) {
	tb.Helper()
	w.Run(tb, "plan", "-detailed-exitcode")
}

// GetResource returns the root-module resource at address from `show -json`, or nil.
func (w Workspace) GetResource(tb testing.TB, address string) *tfjson.StateResource {
	tb.Helper()
	state := Decode[tfjson.State](tb, w.Run(tb, "show", "-json"))
	if state.Values != nil {
		for _, resource := range state.Values.RootModule.Resources {
			if resource.Address == address {
				return resource
			}
		}
	}
	return nil
}

// SkipBelowVersion skips the test if the CLI's own version number is lower than minimumVersion.
func (w Workspace) SkipBelowVersion(tb testing.TB, minimumVersion string) {
	tb.Helper()
	output := Decode[tfjson.VersionOutput](tb, w.Run(tb, "version", "-json"))
	if goversion.Must(goversion.NewVersion(output.Version)).LessThan(goversion.Must(goversion.NewVersion(minimumVersion))) {
		tb.Skipf("needs version %s of the CLI, not %s", minimumVersion, output.Version)
	}
}
