package redact

import (
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// minFragmentLength is the length below which one line of a multi-line secret, such as a brace, is kept.
	minFragmentLength = 4
	// minBase64Length is the length below which a Base64 form could match unrelated text.
	minBase64Length = 8
	// maxNestedLength limits the secrets that are also matched after two encodings, which costs memory.
	maxNestedLength = 8 << 10
)

// encoders produce the forms in which the three SDK languages print a string.
var encoders = []func(string) string{
	url.QueryEscape, // also Python's quote_plus
	url.PathEscape,
	func(text string) string { return url.User(text).String() },
	newPercentEncoder("+", "%20"),             // Python's quote with safe=""
	newPercentEncoder("+", "%20", "%2F", "/"), // Python's quote
	newPercentEncoder("%2A", "*", "~", "%7E"), // Java's URLEncoder

	newJSONEncoder(func(rune) bool { return false }),
	newJSONEncoder(func(r rune) bool { return r > '~' }),                                      // Python's json.dumps
	newJSONEncoder(func(r rune) bool { return strings.ContainsRune("<>&\u2028\u2029", r) }),   // Go's encoding/json
	newJSONEncoder(func(r rune) bool { return strings.ContainsRune("<>&='\u2028\u2029", r) }), // Gson
	func(text string) string { return trimQuotes(strconv.Quote(text)) },

	// Python's repr escapes an apostrophe only if the whole string also has a quotation mark.
	newReprEncoder(false, false), newReprEncoder(false, true), newReprEncoder(true, false), newReprEncoder(true, true),

	html.EscapeString,
	strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;").Replace, // Python's html.escape
	strings.NewReplacer("'", `'"'"'`).Replace,                                                         // Python's shlex.quote
	strings.NewReplacer("'", `'\''`).Replace,                                                          // a shell's trace
}

// listEncodings returns the distinct forms in which secret can appear in text.
func listEncodings(secret string) []string {
	// A secret from a file often ends in a newline, which a program strips.
	forms := map[string]bool{secret: true, strings.TrimSpace(secret): true}
	addEncodedForms(forms)
	if len(secret) <= maxNestedLength {
		addEncodedForms(forms) // such as an exception's repr of a JSON body
	}
	for _, form := range listBase64Forms(strings.TrimSpace(secret)) {
		forms[form] = true
	}
	// Program output is redacted line by line.
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minFragmentLength {
			forms[line] = true
		}
	}
	return slices.Collect(maps.Keys(forms))
}

func addEncodedForms(forms map[string]bool) {
	for _, form := range slices.Collect(maps.Keys(forms)) {
		for _, encode := range encoders {
			forms[encode(form)] = true
		}
	}
}

// listBase64Forms returns the characters that depend on secret alone, for each of the three offsets that it
// can have in a longer value, such as the USER:PASSWORD of an Authorization header.
func listBase64Forms(secret string) (forms []string) {
	for offset := range 3 {
		start, end := (offset*8+5)/6, (offset+len(secret))*8/6
		if end-start < minBase64Length {
			continue
		}
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			forms = append(forms, encoding.EncodeToString(append(make([]byte, offset), secret...))[start:end])
		}
	}
	return forms
}

// newPercentEncoder returns url.QueryEscape followed by the given pairs of replacements.
func newPercentEncoder(replacements ...string) func(string) string {
	replacer := strings.NewReplacer(replacements...)
	return func(text string) string { return replacer.Replace(url.QueryEscape(text)) }
}

// newJSONEncoder returns a JSON string encoder that also escapes the runes that isEscaped selects.
func newJSONEncoder(isEscaped func(rune) bool) func(string) string {
	return func(text string) string {
		var encoded strings.Builder
		for _, r := range text {
			switch {
			case strings.ContainsRune("\"\\\b\f\n\r\t", r):
				encoded.WriteString(trimQuotes(strconv.Quote(string(r))))
			case r < ' ' || isEscaped(r):
				for _, unit := range utf16.AppendRune(nil, r) {
					fmt.Fprintf(&encoded, `\u%04x`, unit)
				}
			default:
				encoded.WriteRune(r)
			}
		}
		return encoded.String()
	}
}

// newReprEncoder returns Python's repr of a str, or of bytes if isBytes is true, without the quotes.
func newReprEncoder(isBytes, escapesApostrophe bool) func(string) string {
	return func(text string) string {
		var encoded strings.Builder
		for index := 0; index < len(text); {
			r, size := utf8.DecodeRuneInString(text[index:])
			if isBytes {
				r, size = rune(text[index]), 1
			}
			index += size
			switch {
			case strings.ContainsRune("\\\n\r\t", r), r == '\'' && escapesApostrophe:
				encoded.WriteString(trimQuotes(strconv.QuoteRune(r)))
			case unicode.IsPrint(r) && (r < utf8.RuneSelf || !isBytes):
				encoded.WriteRune(r)
			case r <= unicode.MaxLatin1:
				fmt.Fprintf(&encoded, `\x%02x`, r)
			default:
				encoded.WriteString(trimQuotes(strconv.QuoteRuneToASCII(r)))
			}
		}
		return encoded.String()
	}
}

func trimQuotes(quoted string) string { return quoted[1 : len(quoted)-1] }
