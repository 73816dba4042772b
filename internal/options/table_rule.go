package options

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Rule validates and normalizes an attribute's value. On a collection it applies to each item or map value. The zero
// Rule accepts any string unchanged.
type Rule struct {
	// Expect completes "must be ...".
	Expect, Example string
	// Key is the rule for a map's keys.
	Key *Rule
	// NotEmpty rejects the empty string, which otherwise means unset.
	NotEmpty bool
	// KeepEmpty keeps a list's empty items.
	KeepEmpty bool
	// DataflowOnly disables the rule on other runners.
	DataflowOnly bool

	// keepSpaces disables trimming of surrounding white space.
	keepSpaces bool
	// normalize returns the value to send, or "" for a value that means unset.
	normalize func(string) (string, bool)
	// getWarning returns a warning for a valid but unusual value, or "".
	getWarning func(string) string
	// canonicalize maps a normalized value to its comparable form, given the job's project.
	canonicalize func(value, project string) string
}

// Normalize returns the value to send, or an error that completes the sentence "ATTRIBUTE ...".
func (r Rule) Normalize(value string) (string, error) {
	if r.normalize == nil || value == "" && !r.NotEmpty {
		return value, nil
	}
	trimmed := value
	if !r.keepSpaces {
		trimmed = strings.TrimSpace(value)
	}
	if normalized, ok := r.normalize(trimmed); ok {
		return normalized, nil
	}
	return "", fmt.Errorf("must be %s, but is %s", r.Describe(), quote(value))
}

// Describe returns the accepted values, with an example unless Expect lists them all.
func (r Rule) Describe() string {
	if r.Example == "" {
		return r.Expect
	}
	return fmt.Sprintf("%s, such as `%s`", r.Expect, r.Example)
}

// quote quotes a configured value for a message, truncated to maxLength bytes.
func quote(value string) string {
	const maxLength = 200
	if len(value) > maxLength {
		// A diagnostic is redacted later, when a part of a secret would no longer match.
		for _, secret := range (Config{Command: []any{value}}).FindLikelySecrets() {
			value = strings.ReplaceAll(value, secret, "(secret)")
		}
	}
	if len(value) > maxLength {
		return strconv.Quote(strings.ToValidUTF8(value[:maxLength], "")) + "..."
	}
	return strconv.Quote(value)
}

func compileAnchored(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + pattern + `)$`)
}

// compileAnchoredLazily defers compilation, so that provider start-up does not pay for unused rules.
func compileAnchoredLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return compileAnchored(pattern) })
}

// patternRule accepts the strings that match pattern.
func patternRule(pattern, expect, example string) Rule {
	matcher := compileAnchoredLazily(pattern)
	return Rule{Expect: expect, Example: example, normalize: func(value string) (string, bool) {
		return value, matcher().MatchString(value)
	}}
}

// resourceNameRule accepts a Google resource name in any letter case, alone or as the last segment of a self link.
func resourceNameRule(collection, pattern, expect, example string) Rule {
	matcher := compileAnchoredLazily(`(?:(?:\S*/)?` + collection + `/)?(` + pattern + `)`)
	return Rule{Expect: expect, Example: example, normalize: func(value string) (string, bool) {
		match := matcher().FindStringSubmatch(strings.ToLower(value))
		if match == nil {
			return "", false
		}
		return match[1], true
	}}
}

func (r Rule) withNotEmpty() Rule {
	r.NotEmpty = true
	return r
}

// withMaxLength limits the number of characters. A counted repeat of Unicode classes takes megabytes to compile.
func (r Rule) withMaxLength(characters int) Rule {
	normalized := r.normalize
	r.normalize = func(value string) (string, bool) {
		value, ok := normalized(value)
		return value, ok && utf8.RuneCountInString(value) <= characters
	}
	return r
}

func (r Rule) withExample(example string) Rule {
	r.Example = example
	return r
}

func (r Rule) withoutTrimming() Rule {
	r.keepSpaces = true
	return r
}

func (r Rule) withWarning(warning func(string) string) Rule {
	r.getWarning = warning
	return r
}

func foldEnum(value string) string { return strings.ToUpper(strings.ReplaceAll(value, "-", "_")) }

// choiceRule accepts the keys of spellings in any letter case and normalizes each to its value.
func choiceRule(observed []string, spellings map[string]string) Rule {
	return Rule{Expect: "one of `" + strings.Join(observed, "`, `") + "`", normalize: func(value string) (string, bool) {
		normalized, ok := spellings[foldEnum(value)]
		return normalized, ok
	}}
}

func oneOf(values ...string) Rule {
	spellings := map[string]string{}
	for _, value := range values {
		spellings[foldEnum(value)] = value
	}
	return choiceRule(values, spellings)
}

// enumRule accepts an API enum's values with or without prefix, and the SDKs' names for them.
func enumRule(prefix string, sdkNames map[string]string) Rule {
	spellings := map[string]string{}
	for _, unset := range []string{"UNSPECIFIED", "UNKNOWN"} {
		spellings[unset], spellings[prefix+unset] = "", ""
	}
	for value, sdkName := range sdkNames {
		spellings[value], spellings[sdkName], spellings[strings.TrimPrefix(value, prefix)] = value, value, value
	}
	return choiceRule(slices.Sorted(maps.Values(sdkNames)), spellings)
}

// numberRule accepts the numbers that satisfy isValid. An invalid 0 means unset, since modules use it as a default.
func numberRule(expect, example string, isValid func(float64) bool) Rule {
	return Rule{Expect: expect, Example: example, normalize: func(value string) (string, bool) {
		parsed, err := strconv.ParseFloat(value, 64)
		switch {
		case err != nil:
			return "", false
		case isValid(parsed):
			return formatNumber(parsed), true
		}
		return "", parsed == 0
	}}
}

func rangeRule(minimum, maximum float64, example string) Rule {
	return numberRule(fmt.Sprintf("a number from %g to %g", minimum, maximum), example, func(n float64) bool { return minimum <= n && n <= maximum })
}

// MaxExactInteger is the bound up to which a float64 holds every integer.
const MaxExactInteger = 1 << 53

func integerRule(minimum, maximum float64, example string) Rule {
	expect := fmt.Sprintf("a whole number from %.0f to %.0f", minimum, maximum)
	if maximum == MaxExactInteger {
		expect = fmt.Sprintf("a whole number of at least %.0f", minimum)
	}
	return numberRule(expect, example, func(n float64) bool { return minimum <= n && n <= maximum && n == math.Trunc(n) })
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func parseNumber(normalized string) float64 {
	parsed, _ := strconv.ParseFloat(normalized, 64) // an unset option reads as 0
	return parsed
}

var (
	countRule = numberRule("a whole number from 1 to 2147483647", "5", func(n float64) bool {
		return 1 <= n && n <= math.MaxInt32 && n == math.Trunc(n)
	})
	versionRule     = numberRule("a whole number", "1", func(n float64) bool { return n == math.Trunc(n) })
	nonNegativeRule = integerRule(0, math.MaxInt32, "5")
	// longRule and optionalLongRule are for Java's long values, up to the largest integer that a float64 holds exactly.
	longRule         = integerRule(0, MaxExactInteger, "1000")
	optionalLongRule = integerRule(-1, MaxExactInteger, "1000")
	// optionalCountRule accepts -1, which selects the runner's default.
	optionalCountRule = numberRule("-1 or a whole number from 1 to 2147483647", "4", func(n float64) bool {
		return n == -1 || 1 <= n && n <= math.MaxInt32 && n == math.Trunc(n)
	})
	boolRule = oneOf(textTrue, textFalse)
)

func sortedKeys[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }
