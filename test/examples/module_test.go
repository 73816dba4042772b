//go:build unix

package examples_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const platformModule = "platform-module"

func TestPlatformModule_PassesItsOwnSuite(t *testing.T) {
	t.Parallel()
	e := copyExample(t, platformModule)
	acctest.Program{Path: "go", Dir: acctest.GetRepositoryRoot()}.Run(t, "build", "-ldflags=-s -w", "-o", e.bin, "./cmd/dataflow-sim")
	e.Env = append(e.Env, "CLI="+acctest.GetCLIPath())

	acctest.AssertContains(t, e.runBash(t, "test.sh"), "4 passed, 0 failed")

	acctest.AssertEqual(t, "calls that missed the script's own simulator", len(e.Sim.Calls()), 0)
}
