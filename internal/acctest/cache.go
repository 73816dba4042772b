package acctest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// RunWithTemporaryCache runs a package's tests with an empty user cache directory, in which the provider
// keeps its launch journal. It returns the exit code.
func RunWithTemporaryCache(m *testing.M) int {
	// The build cache is under the same directory by default, and tests that build programs need it.
	buildCache, goErr := exec.Command("go", "env", "GOCACHE").Output() //nolint:noctx // TestMain has no context
	directory, err := os.MkdirTemp("", "beam-cache-")
	err = errors.Join(goErr, err, os.Setenv("GOCACHE", strings.TrimSpace(string(buildCache))), os.Setenv("XDG_CACHE_HOME", directory))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(directory) //nolint:errcheck // a leftover temporary directory is harmless
	return m.Run()
}
