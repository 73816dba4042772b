package program

import (
	"io"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/redact"
)

func TestOutput_LongLineIsNotSplitInsideSecret(t *testing.T) {
	t.Parallel()
	const secret = "*pässword"
	for padding := redact.ChunkSize - 2*len(secret); padding < redact.ChunkSize+8*len(secret); padding++ {
		var chunks []string
		out := output{spec: Spec{
			Redactor: redact.New([]string{secret}),
			OnLine:   func(line string) { chunks = append(chunks, line) },
		}}
		pipe, err := out.newPipe()
		if err != nil {
			t.Fatal(err)
		}
		line := strings.Repeat("x", padding) + strings.Repeat(secret, 8)
		if _, err := io.WriteString(pipe, line); err != nil {
			t.Fatal(err)
		}
		if err := pipe.Close(); err != nil {
			t.Fatal(err)
		}
		out.finish()

		actual, expected := strings.TrimLeft(strings.Join(chunks, ""), "x"), strings.Repeat(redact.Placeholder, 8)
		if actual != expected || len(chunks) != 2 {
			t.Errorf("after %d bytes: actual %q in %d pieces, expected %q in 2", padding, actual, len(chunks), expected)
		}
	}
}
