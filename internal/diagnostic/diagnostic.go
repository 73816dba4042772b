// Package diagnostic defines the warnings and errors that the provider shows to users.
package diagnostic

import (
	"slices"
	"strings"
)

// Diagnostic is one warning or error.
type Diagnostic struct {
	// Attribute is the attribute that the diagnostic refers to, if any. A nested one is GROUP.NAME.
	Attribute string
	// Key is the map key within Attribute, if any.
	Key     string
	Summary string
	Detail  string
	Warning bool
	// PredictsFailure marks a warning that the launch will fail. It is an error in a plan that stops a job.
	PredictsFailure bool
}

// NewError returns an error without an attribute. The paragraphs are its detail.
func NewError(summary string, paragraphs ...string) Diagnostic {
	return Diagnostic{Summary: summary, Detail: JoinParagraphs(paragraphs...)}
}

// NewWarning returns a warning without an attribute. The paragraphs are its detail.
func NewWarning(summary string, paragraphs ...string) Diagnostic {
	return NewError(summary, paragraphs...).AsWarning()
}

// FromError returns an error whose detail is the text of err.
func FromError(summary string, err error) Diagnostic {
	return NewError(summary, FormatSentence(err.Error()))
}

// AsWarning returns a copy with Warning set.
func (d Diagnostic) AsWarning() Diagnostic {
	d.Warning = true
	return d
}

// AsError returns a copy with Warning unset.
func (d Diagnostic) AsError() Diagnostic {
	d.Warning = false
	return d
}

// WithAttribute returns a copy that refers to attribute.
func (d Diagnostic) WithAttribute(attribute string) Diagnostic {
	d.Attribute = attribute
	return d
}

// HasError reports whether any of diagnostics is an error.
func HasError(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return !d.Warning })
}

// JoinParagraphs joins the non-empty paragraphs with blank lines.
func JoinParagraphs(paragraphs ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(paragraphs), func(paragraph string) bool { return paragraph == "" }), "\n\n")
}

// FormatSentence capitalizes the text of a Go error and ends it with a period.
func FormatSentence(text string) string {
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "\n") && !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, ".)") {
		text += "."
	}
	if firstWord, _, _ := strings.Cut(text, " "); strings.ContainsAny(strings.TrimSuffix(firstWord, "."), "_:/.") {
		return text // an attribute name or a path keeps its case
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
