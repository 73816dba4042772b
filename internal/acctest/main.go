// Package acctest provides CLIFixture for tests that run a real CLI, and the simulator setup and assertions
// that they share with the tests that use protocol.Fixture.
package acctest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform.local/terraform-provider-beam/internal/provider"
)

const cliVariable = "TF_ACC_TERRAFORM_PATH"

// temporaryDirectory is removed after the package's tests.
var temporaryDirectory string

// Main runs a package's tests without the caller's Google and Terraform environment variables or CLI
// configuration. It calls cleanups after the last test.
func Main(m *testing.M, cleanups ...func()) {
	if err := isolateEnvironment(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := RunWithTemporaryCache(m)
	for _, cleanup := range cleanups {
		cleanup()
	}
	_ = os.RemoveAll(temporaryDirectory) // a leftover temporary directory is harmless
	os.Exit(code)
}

func isolateEnvironment() (err error) {
	cli := os.Getenv(cliVariable)
	for _, name := range []string{"terraform", "tofu"} {
		if cli == "" {
			cli, _ = exec.LookPath(name)
		}
	}
	if cli == "" {
		return fmt.Errorf("neither terraform nor tofu is on PATH: run `make test`, which installs one, or set %s", cliVariable)
	}
	if temporaryDirectory, err = os.MkdirTemp("", "beam-acctest-"); err != nil {
		return err
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if name == "TF_DISABLE_PLUGIN_TLS" {
			continue // make test sets it
		}
		prefix, _, _ := strings.Cut(name, "_")
		if slices.Contains([]string{"CLOUDSDK", "GCLOUD", "GOOGLE", "TF"}, prefix) || name == "USER_PROJECT_OVERRIDE" {
			_ = os.Unsetenv(name) // cannot fail for a name from os.Environ
		}
	}
	cliConfig := filepath.Join(temporaryDirectory, "terraformrc")
	for name, value := range map[string]string{
		cliVariable: cli, "TF_ACC_PROVIDER_HOST": "terraform.local", "TF_ACC_PROVIDER_NAMESPACE": "local",
		"TF_CLI_CONFIG_FILE": cliConfig, "CHECKPOINT_DISABLE": "1",
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return os.WriteFile(cliConfig, nil, 0o600)
}

// GetCLIPath returns the path of the Terraform or OpenTofu executable under test.
func GetCLIPath() string { return os.Getenv(cliVariable) }

// BuildMirror returns a filesystem mirror that contains the provider. It builds it once per test binary.
func BuildMirror(tb testing.TB) string {
	tb.Helper()
	mirror, err := buildMirrorOnce()
	if err != nil {
		tb.Fatal(err)
	}
	return mirror
}

var buildMirrorOnce = sync.OnceValues(func() (string, error) {
	mirror := filepath.Join(temporaryDirectory, "mirror")
	return mirror, BuildProvider(GetRepositoryRoot(), mirror)
})

// GetPluginPath returns the path of the provider's executable in a filesystem mirror.
func GetPluginPath(mirror string) string {
	return filepath.Join(mirror, provider.Address, "0.1.0", runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-beam")
}

// BuildProvider builds the main package in packageDirectory as the provider of a filesystem mirror.
func BuildProvider(packageDirectory, mirror string, flags ...string) error {
	args := slices.Concat([]string{"build", "-ldflags=-s -w", "-o", GetPluginPath(mirror)}, flags)
	build := exec.Command("go", args...) //nolint:noctx // outlives any one test
	build.Dir = packageDirectory
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	return nil
}
