//go:build release

// Package release_test installs the last commit as a user would, and uses it with both CLIs.
package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/provider"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

func TestMain(m *testing.M) { acctest.Main(m) }

func TestMakeInstall_WorksFromAClone(t *testing.T) {
	source, home := cloneRepository(t), t.TempDir()
	// Go keeps its caches and settings under the real home directory.
	env := []string{"HOME=" + home, "MAKEFLAGS="}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		env = append(env, name+"="+strings.TrimSpace(acctest.Program{Path: "go"}.Run(t, "env", name)))
	}

	acctest.Program{Path: "make", Dir: source, Env: env}.Run(t, "install")

	// The newest heading in the changelog is the version that a clone builds.
	_, newest, _ := strings.Cut(acctest.ReadFile(t, source, "CHANGELOG.md"), "\n## ")
	version := strings.Fields(newest)[0]
	if _, err := os.Stat(filepath.Join(home, ".terraform.d", "plugins", provider.Address, version, platform)); err != nil {
		t.Fatal(err)
	}
	runLifecycleWithEachCLI(t, version, "HOME="+home)
}

func TestSnapshotArchive_WorksFromAMirror(t *testing.T) {
	const version = "9.8.8-dev"
	source := cloneRepository(t)
	acctest.Program{Path: "git", Dir: source}.Run(t, "tag", "--no-sign", "v9.8.7")
	restrictToHostTarget(t, source)

	acctest.Program{Path: acctest.GetToolPath(t, "goreleaser/bin/goreleaser"), Dir: source}.Run(t, "release", "--snapshot", "--skip", "sign")

	dist, prefix := filepath.Join(source, "dist"), "terraform-provider-beam_"+version+"_"
	archive := acctest.ReadFile(t, dist, prefix+platform+".zip")
	acctest.AssertContains(t, acctest.ReadFile(t, dist, prefix+"SHA256SUMS"),
		fmt.Sprintf("%x %s.zip", sha256.Sum256([]byte(archive)), prefix+platform),
		fmt.Sprintf("%x %smanifest.json", sha256.Sum256([]byte(acctest.ReadFile(t, source, "terraform-registry-manifest.json"))), prefix))

	acctest.Program{Path: "tar", Dir: dist}.Run(t, "-xzf", "dataflow-sim_"+version+"_"+platform+".tar.gz")
	acctest.Program{Path: filepath.Join(dist, "dataflow-sim")}.Run(t, "-h")

	mirror := t.TempDir()
	if err := os.MkdirAll(filepath.Join(mirror, provider.Address), 0o700); err != nil {
		t.Fatal(err)
	}
	acctest.WriteFile(t, filepath.Join(mirror, provider.Address, prefix+platform+".zip"), archive)
	config := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	runLifecycleWithEachCLI(t, version, "HOME="+t.TempDir(),
		"TF_CLI_CONFIG_FILE="+acctest.WriteFile(t, filepath.Join(t.TempDir(), "terraformrc"), config))
}

func cloneRepository(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	acctest.Program{Path: "git"}.Run(t, "clone", "--quiet", "--no-tags", "file://"+acctest.GetRepositoryRoot(), directory)
	return directory
}

// restrictToHostTarget removes the other five targets from .goreleaser.yml, since each takes minutes to build
// and `goreleaser release` has no flag to skip them.
func restrictToHostTarget(t *testing.T, source string) {
	t.Helper()
	config := acctest.ReadFile(t, source, ".goreleaser.yml")
	for all, host := range map[string]string{"[linux, darwin, windows]": runtime.GOOS, "[amd64, arm64]": runtime.GOARCH} {
		if !strings.Contains(config, all) {
			t.Fatalf(".goreleaser.yml does not build for %s", all)
		}
		config = strings.ReplaceAll(config, all, "["+host+"]")
	}
	acctest.WriteFile(t, filepath.Join(source, ".goreleaser.yml"), config)
}
