package redact

import (
	"strings"
	"testing"
)

// Python 3 printed each text from the secret.
func TestRedact_ReplacesPythonEncodings(t *testing.T) {
	redactor := New([]string{"p/ä~*s \"w'<&>\\ 😀\x7f\u00a0="})
	for expression, text := range map[string]string{
		"quote":                  "p/%C3%A4~%2As%20%22w%27%3C%26%3E%5C%20%F0%9F%98%80%7F%C2%A0%3D",
		"quote, safe=''":         "p%2F%C3%A4~%2As%20%22w%27%3C%26%3E%5C%20%F0%9F%98%80%7F%C2%A0%3D",
		"quote_plus":             "p%2F%C3%A4~%2As+%22w%27%3C%26%3E%5C+%F0%9F%98%80%7F%C2%A0%3D",
		"dumps":                  `p/\u00e4~*s \"w'<&>\\ \ud83d\ude00\u007f\u00a0=`,
		"dumps, no ensure_ascii": "p/ä~*s \\\"w'<&>\\\\ 😀\x7f\u00a0=",
		"repr":                   `p/ä~*s "w\'<&>\\ 😀\x7f\xa0=`,
		"repr of bytes":          `p/\xc3\xa4~*s "w\'<&>\\ \xf0\x9f\x98\x80\x7f\xc2\xa0=`,
		"repr of dumps":          `p/\\u00e4~*s \\"w\'<&>\\\\ \\ud83d\\ude00\\u007f\\u00a0=`,
		"dumps of dumps":         `p/\\u00e4~*s \\\"w'<&>\\\\ \\ud83d\\ude00\\u007f\\u00a0=`,
		"quote of dumps":         "p/%5Cu00e4~%2As%20%5C%22w%27%3C%26%3E%5C%5C%20%5Cud83d%5Cude00%5Cu007f%5Cu00a0%3D",
		"html.escape":            "p/ä~*s &quot;w&#x27;&lt;&amp;&gt;\\ 😀\x7f\u00a0=",
		"shlex.quote":            "p/ä~*s \"w'\"'\"'<&>\\ 😀\x7f\u00a0=",
	} {
		if actual := redactor.Redact("[" + text + "]"); actual != "[(secret)]" {
			t.Errorf("%s: actual %s", expression, actual)
		}
	}
	if actual := redactor.Redact("Basic dXNlcjpwL8OkfipzICJ3JzwmPlwg8J+YgH/CoD0="); actual != "Basic dXNlcjp(secret)0=" {
		t.Errorf("b64encode after user: actual %s", actual)
	}
}

func TestRedact_IsIdempotentAndSharedByCopies(t *testing.T) {
	original := New(nil)
	copied := original
	copied.Redact("builds the matcher")
	original.AddSecrets("secret")
	if actual := copied.Redact(copied.Redact("a secret")); actual != "a (secret)" {
		t.Errorf("actual %s", actual)
	}
}

func TestTruncate_KeepsNoPartOfSecret(t *testing.T) {
	const secret, maxLength = "ZZZZZZZZQ", 60
	redactor := New([]string{secret})
	for offset := range 200 {
		actual := redactor.Truncate(strings.Repeat("a", offset)+secret+strings.Repeat("é", 100-offset/2), maxLength)
		if strings.ContainsAny(actual, "ZQ\uFFFD") || len(actual) > maxLength+len(" [...] ") {
			t.Errorf("at offset %d: actual %s", offset, actual)
		}
	}
}
