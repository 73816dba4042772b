package flink

import (
	"strings"
	"testing"
)

func TestExtractRootCause(t *testing.T) {
	for name, c := range map[string]struct{ stackTrace, expected string }{
		"empty":        {"", ""},
		"message only": {"Not found: /x", "Not found: /x"},
		"last cause": {
			"a.Outer: outer\n\tat a.B.c(B.java:1)\nCaused by: a.Middle\n\t... 3 more\nCaused by: a.Inner: no such flag\n\tat a.B.d(B.java:2)\n",
			"a.Inner: no such flag",
		},
		"cause of a suppressed exception": {
			"a.Outer: outer\n\tat a.B.c(B.java:1)\n\tSuppressed: a.Close\n\tCaused by: a.Other\n", "a.Outer: outer",
		},
		"message of several lines": {"a.Invalid: missing:\r\n  --output\r\n\tat a.B.c(B.java:1)", "a.Invalid: missing: --output"},
		"server-side envelope":     {"<Exception on server side:\na.Inner: text\n\nEnd of exception on server side>", "a.Inner: text"},
		"wrapper classes": {
			"java.util.concurrent.CompletionException: org.apache.flink.runtime.rest.handler.RestHandlerException: No jobs.\n" +
				"\tat a.B.c(B.java:1)", "No jobs.",
		},
		"long message": {strings.Repeat("é", 5000), strings.Repeat("é", maxCauseLength) + "..."},
	} {
		if actual := ExtractRootCause(c.stackTrace); actual != c.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual, c.expected)
		}
	}
}
