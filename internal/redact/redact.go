// Package redact removes secret values from text.
package redact

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Placeholder replaces each secret.
const Placeholder = "(secret)"

// Redactor replaces secrets in each encoding in which a service or a program may print them. Its copies
// share one set of secrets, and are safe for concurrent use. The zero value replaces nothing.
type Redactor struct{ shared *secretSet }

type secretSet struct {
	mutex   sync.Mutex
	secrets []string
	// matcher is nil until it is used, and after secrets changes.
	matcher *matcher
}

// matcher replaces a fixed set of secrets.
type matcher struct {
	redact func(text string) string
	// maxLength is the length in bytes of the longest text that redact replaces.
	maxLength int
}

var emptyMatcher = &matcher{redact: func(text string) string { return text }}

// New returns a Redactor for secrets.
func New(secrets []string) Redactor {
	redactor := Redactor{&secretSet{}}
	redactor.AddSecrets(secrets...)
	return redactor
}

// AddSecrets adds secrets to r and to its copies. It does nothing on the zero value.
func (r Redactor) AddSecrets(secrets ...string) {
	if r.shared == nil {
		return
	}
	r.shared.mutex.Lock()
	defer r.shared.mutex.Unlock()
	for _, secret := range secrets {
		if strings.TrimSpace(secret) != "" && !slices.Contains(r.shared.secrets, secret) {
			r.shared.secrets, r.shared.matcher = append(r.shared.secrets, secret), nil
		}
	}
}

func (r Redactor) getMatcher() *matcher {
	if r.shared == nil {
		return emptyMatcher
	}
	r.shared.mutex.Lock()
	defer r.shared.mutex.Unlock()
	if r.shared.matcher == nil {
		r.shared.matcher = newMatcher(r.shared.secrets)
	}
	return r.shared.matcher
}

func newMatcher(secrets []string) *matcher {
	if len(secrets) == 0 {
		return emptyMatcher
	}
	// Placeholder replaces itself, so that redacting twice equals redacting once.
	patterns := []string{Placeholder}
	for _, secret := range secrets {
		patterns = append(patterns, listEncodings(secret)...)
	}
	// If one pattern is a prefix of another, the longer one must match first.
	slices.SortFunc(patterns, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, pattern := range patterns {
		pairs = append(pairs, pattern, Placeholder)
	}
	return &matcher{strings.NewReplacer(pairs...).Replace, len(patterns[0])}
}

// Redact returns text with each secret replaced by Placeholder.
func (r Redactor) Redact(text string) string { return r.getMatcher().redact(text) }

// RedactAll applies Redact to each of texts.
func (r Redactor) RedactAll(texts []string) (redacted []string) {
	for _, text := range texts {
		redacted = append(redacted, r.Redact(text))
	}
	return redacted
}

// Truncate keeps the start and the end of a text that is longer than maxLength bytes. It redacts such a
// text first, since a part of a secret would no longer match. It returns a shorter text unchanged.
func (r Redactor) Truncate(text string, maxLength int) string {
	if len(text) <= maxLength {
		return text
	}
	if text = r.Redact(text); len(text) <= maxLength {
		return text
	}
	tailLength := maxLength / 3
	return strings.ToValidUTF8(text[:maxLength-tailLength]+" [...] "+text[len(text)-tailLength:], "")
}

type contextKey struct{}

// NewContext returns a context that carries r to the clients that truncate a response or obtain a secret.
func NewContext(ctx context.Context, r Redactor) context.Context {
	return context.WithValue(ctx, contextKey{}, r)
}

// FromContext returns the Redactor of NewContext, or the zero value.
func FromContext(ctx context.Context) Redactor {
	r, _ := ctx.Value(contextKey{}).(Redactor)
	return r
}

// ChunkSize is the approximate length of the chunks into which SplitLines splits a longer line.
const ChunkSize = 16 << 10

// SplitLines is a bufio.SplitFunc that yields lines with their terminators. It yields a long line in
// chunks, each of which can be redacted separately.
func (r Redactor) SplitLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	m := r.getMatcher()
	// A secret may lie on either side of the split offset.
	windowSize := ChunkSize + 2*m.maxLength + 1
	data = data[:min(len(data), windowSize)]
	switch newline := bytes.IndexByte(data, '\n'); {
	case newline >= 0:
		advance = newline + 1
	case len(data) == windowSize:
		advance = m.findSplitOffset(string(data))
	case atEOF && len(data) > 0:
		advance = len(data)
	default:
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

// findSplitOffset returns an offset in a full window that is inside neither a rune nor a secret.
func (m *matcher) findSplitOffset(window string) int {
	offset := ChunkSize + m.maxLength
	for limit := offset - utf8.UTFMax; offset > limit && !utf8.RuneStart(window[offset]); {
		offset--
	}
	// A Replacer does not report its matches, but a split inside a match changes its result.
	redacted := m.redact(window)
	for m != emptyMatcher && offset > 1 && m.redact(window[:offset])+m.redact(window[offset:]) != redacted {
		offset--
	}
	return offset
}
