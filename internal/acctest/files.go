package acctest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// GetRepositoryRoot returns the repository's root directory.
func GetRepositoryRoot() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..")
}

// GetToolPath resolves path in .tools, where make installs programs. It fails the test if the path does not
// exist.
func GetToolPath(tb testing.TB, path string) string {
	tb.Helper()
	path = filepath.Join(GetRepositoryRoot(), ".tools", path)
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("%v; run these tests through their make target, which installs it", err)
	}
	return path
}

// ReadFile returns the content of the file at the joined path.
func ReadFile(tb testing.TB, path ...string) string {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

// WriteFile writes a file and returns its path.
func WriteFile(tb testing.TB, path, content string) string {
	tb.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}
