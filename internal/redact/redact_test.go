package redact

import "testing"

func TestRedact_ReplacesEachEncoding(t *testing.T) {
	redactor := New([]string{"abcd", `abcd "e"&<f>`, "first line\r\nsecond line\r\n}", "", " "})
	for text, expected := range map[string]string{
		`x=abcd;`:                               "x=(secret);",
		`x=abcd "e"&<f>;`:                       "x=(secret);",
		`x=abcd+%22e%22%26%3Cf%3E;`:             "x=(secret);",
		`x=abcd%20%22e%22&%3Cf%3E;`:             "x=(secret);",
		`x="abcd \"e\"\u0026\u003cf\u003e";`:    `x="(secret)";`,
		`x="first line\r\nsecond line\r\n}";`:   `x="(secret)";`,
		"at second line of { the key }, so far": "at (secret) of { the key }, so far",
	} {
		if actual := redactor.Redact(text); actual != expected {
			t.Errorf("%s: actual %s, expected %s", text, actual, expected)
		}
	}
}
