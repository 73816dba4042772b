package options

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options/beamyaml"
)

// SecretsLabel marks a job that was launched with write-only values.
const SecretsLabel = "terraform-beam-secrets"

const (
	passwordWords = `passw|passphrase|pwd`
	secretWords   = passwordWords + `|secret|token|credential|api[_-]?key`

	// Redacting a shorter value would corrupt unrelated text. A name such as "key" is weaker evidence
	// than "password", so it needs the longer value.
	minPasswordLength = 4
	minSecretLength   = 8
)

var (
	passwordNamePattern = re(`(?i)` + passwordWords)
	secretNamePattern   = re(`(?i)` + secretWords + `|authorization|key$`)
	// secretValuePattern matches a private key, a bearer token, or a password in a URL or connection string.
	secretValuePattern = re(`(?i)://[^/\s:@]*:[^/\s@]+@|(password|pwd|secret|token|api_?key)"?\s*[=:]|PRIVATE KEY-----|^Bearer \S+$`)

	// embeddedSecretPatterns find secrets in longer text. Group 1 is the name, and a later group the value.
	embeddedSecretPatterns = []*regexp.Regexp{
		re(`(?i)((?:` + secretWords + `)[\w.-]*)["']?[ \t]*[=:][ \t]*` + embeddedValue),
		re(`(?i)(?:^|\s)--?([\w.-]*(?:` + secretWords + `)[\w.-]*)[ \t]+` + embeddedValue),
		re(`(://)[^/\s:@]*:([^/\s@]+)@`),
		re(`(?i)\b(Bearer) ([\w.~+/=-]+)`),
		re(`(?s)(PRIVATE KEY)-----(.+?)-----END`),
	}
	flagPattern = re(`^--?[\w.-]+$`)
)

const embeddedValue = `(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s;&]+))`

// IsLikelySecret reports whether a parameter's name or value suggests a secret.
func IsLikelySecret(name, value string) bool {
	return secretNamePattern.MatchString(name) || secretValuePattern.MatchString(value)
}

// FindLikelySecrets returns the values in any attribute whose name or form suggests a secret. Terraform
// does not tell providers which values are sensitive.
func (c Config) FindLikelySecrets() []string {
	found := secretSet{}
	for attribute, value := range c {
		switch entries, _ := value.(map[string]any); attribute {
		case Labels:
		case SecretParameters, SecretEnvironment:
			for key := range entries {
				found.addWriteOnly(key, Config(entries).Text(key))
			}
		default:
			found.searchValue("", value)
		}
	}
	return slices.Collect(maps.Keys(found))
}

type secretSet map[string]bool

func (s secretSet) add(name, value string) {
	minLength := minSecretLength
	if passwordNamePattern.MatchString(name) || name == "://" {
		minLength = minPasswordLength
	}
	if len(value) >= minLength && !slices.Contains([]string{textTrue, textFalse, "none", "null"}, strings.ToLower(value)) {
		s[value] = true
	}
}

// addWriteOnly also adds the secrets inside value, which a pipeline can extract and print.
func (s secretSet) addWriteOnly(key, value string) {
	s.add("", value)
	s.searchText(value)
	var variables map[string]any
	if key == beamyaml.Variables && json.Unmarshal([]byte(value), &variables) == nil {
		for name := range variables {
			s.add(name, FormatValue(variables[name]))
		}
	}
}

func (s secretSet) searchValue(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, entry := range value {
			s.searchValue(key, entry)
		}
	case []any:
		s.searchArguments(value)
	case string:
		if secretNamePattern.MatchString(name) || name != "" && secretValuePattern.MatchString(value) && !strings.Contains(value, "\n") {
			s.add(name, value)
		}
		s.searchText(value)
	}
}

// searchArguments reads NAME=VALUE items, and --NAME followed by VALUE.
func (s secretSet) searchArguments(items []any) {
	previous := ""
	for _, item := range items {
		text, _ := item.(string)
		if name, value, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(strings.TrimSpace(name), " \t\n") {
			s.searchValue(strings.TrimSpace(name), value)
		}
		if !flagPattern.MatchString(previous) || strings.HasPrefix(text, "--") {
			previous = ""
		}
		s.searchValue(previous, item)
		previous = text
	}
}

func (s secretSet) searchText(text string) {
	// Every pattern needs one of these characters, and most values of a large plan have none.
	if !strings.ContainsAny(strings.TrimPrefix(text, "gs:"), "=: \t") {
		return
	}
	for _, pattern := range embeddedSecretPatterns {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			s.add(match[1], cmp.Or(match[2:]...))
		}
	}
}

// WithSecretsOf returns r with the write-only values of other.
func (r *Resolved) WithSecretsOf(other *Resolved) *Resolved {
	return r.With(Config{SecretParameters: other.config[SecretParameters], SecretEnvironment: other.config[SecretEnvironment]})
}
