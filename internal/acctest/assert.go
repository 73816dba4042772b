package acctest

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// AssertEqual fails the test unless the values are deeply equal. Nil differs from empty.
func AssertEqual[T any](tb testing.TB, description string, actual, expected T) {
	tb.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		tb.Errorf("%s (-expected +actual):\n%s", description, diff)
	}
}

// AssertContains fails the test unless output contains each substring, ignoring differences in whitespace.
func AssertContains(tb testing.TB, output string, substrings ...string) {
	tb.Helper()
	for _, substring := range substrings {
		if !strings.Contains(CollapseWhitespace(output), CollapseWhitespace(substring)) {
			tb.Errorf("the output does not contain %q:\n%s", substring, output)
		}
	}
}

// CollapseWhitespace replaces each run of whitespace with one space, which undoes the CLI's line wrapping.
func CollapseWhitespace(output string) string { return strings.Join(strings.Fields(output), " ") }

// RequireNoError ends the test unless err is nil.
func RequireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

const waitTimeout = 3 * time.Minute

// WaitUntil polls condition at a growing interval, and ends the test if waitTimeout expires first.
func WaitUntil(tb testing.TB, description string, condition func() bool) {
	tb.Helper()
	interval := 10 * time.Millisecond
	for deadline := time.Now().Add(waitTimeout); !condition(); time.Sleep(interval) {
		if time.Now().After(deadline) {
			tb.Fatalf("timeout of %s expired while waiting for: %s", waitTimeout, description)
		}
		interval = min(interval+time.Millisecond, 100*time.Millisecond)
	}
}
