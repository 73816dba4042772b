package options

import (
	"fmt"
	"maps"
	"math"
	"path"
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
	// isUnusual selects the valid numbers that get warning.
	isUnusual func(float64) bool
	warning   string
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

// patternRule accepts the strings that match pattern.
func patternRule(pattern, expect, example string) Rule {
	return rewriteRule(pattern, expect, example, func(match []string) string { return match[0] })
}

// resourceNameRule accepts a Google resource name in any letter case, alone or as the last segment of a self link.
func resourceNameRule(collection, pattern, expect, example string) Rule {
	return rewriteRule(`(?:(?:\S*/)?`+collection+`/)?(`+pattern+`)`, expect, example, getFirstSubmatch).withInput(strings.ToLower)
}

func getFirstSubmatch(match []string) string { return match[1] }

// withInput converts each value before the rule reads it.
func (r Rule) withInput(convert func(string) string) Rule {
	normalize := r.normalize
	r.normalize = func(value string) (string, bool) { return normalize(convert(value)) }
	return r
}

// withCheck also requires isValid of the normalized value.
func (r Rule) withCheck(isValid func(string) bool) Rule {
	normalize := r.normalize
	r.normalize = func(value string) (string, bool) {
		value, ok := normalize(value)
		return value, ok && isValid(value)
	}
	return r
}

func (r Rule) withCanonicalForm(canonicalize func(value, project string) string) Rule {
	r.canonicalize = canonicalize
	return r
}

func (r Rule) withNotEmpty() Rule {
	r.NotEmpty = true
	return r
}

// withMaxLength limits the number of characters. A counted repeat of Unicode classes takes megabytes to compile.
func (r Rule) withMaxLength(characters int) Rule {
	return r.withCheck(func(value string) bool { return utf8.RuneCountInString(value) <= characters })
}

func (r Rule) withExample(example string) Rule {
	r.Example = example
	return r
}

func (r Rule) withoutTrimming() Rule {
	r.keepSpaces = true
	return r
}

// withWarning warns about each valid number for which isUnusual is true. warning completes "ATTRIBUTE = VALUE ...".
func (r Rule) withWarning(isUnusual func(float64) bool, warning string) Rule {
	r.isUnusual, r.warning = isUnusual, warning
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
	expect := fmt.Sprintf("a number from %g to %g", minimum, maximum)
	return numberRule(expect, example, func(n float64) bool { return minimum <= n && n <= maximum })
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
	countRule       = integerRule(1, math.MaxInt32, "5")
	versionRule     = anyIntegerRule.withExample("1")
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

const (
	computeURL    = "https://www.googleapis.com/compute/v1/"
	computePrefix = `(?:(?:https:)?(?://)?(?:www|compute)\.googleapis\.com/(?:compute/\w+/)?)?`
	regionPattern = `[a-z]+(?:-[a-z]+)+\d+`
	bucketPattern = `gs://[a-z0-9][-a-z0-9_.]*`
	computeName   = `[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?`
)

// Rules that the provider's other blocks share with the table.
var (
	ProjectRule = resourceNameRule("projects", `[a-z][-a-z0-9:.]*[a-z0-9]|\d+`, "a project's ID", "example-project").withNotEmpty()
	RegionRule  = workerRegionRule.withNotEmpty()
	ObjectRule  = optionalObjectRule.withNotEmpty()

	DeletionPolicyRule = oneOf(PolicyDelete, PolicyPrevent, PolicyAbandon)
)

var (
	// ValidateName applies the service's name pattern, and only at launch.
	nameRule = patternRule(`.+`, "a job's name", "orders").withNotEmpty()

	optionalObjectRule = patternRule(bucketPattern+`/[^\r\n]*[^/\r\n]`, "the path of a Cloud Storage object",
		"gs://example-bucket/templates/orders")

	workerRegionRule = resourceNameRule("regions", regionPattern, "a region", "us-central1")
	zoneRule         = resourceNameRule("zones", regionPattern+`-[a-z0-9]+`, "a zone", "us-central1-a")
	networkRule      = resourceNameRule("networks", computeName, "a network's name or self link", "default")
	machineRule      = resourceNameRule("machinetypes", `[a-z][a-z0-9]*(?:-[a-z0-9]+)+`, "a machine type", "n2-standard-4")
	sdkRule          = oneOf(string(Java), string(Python), string(Go))
	imageRule        = patternRule(`[A-Za-z0-9][\w.:/@-]*`, "a container image", "us-docker.pkg.dev/example-project/beam/orders:1.0")
	listItemRule     = patternRule(`[^\s,=-][^\s,=]*(=[^,=]*(=.*)?)?`, "NAME or NAME=VALUE, without commas or leading dashes",
		"enable_google_cloud_profiler")
	parameterRule = withKeys(patternRule(`[^\s=\x00-][^\s=\x00]*`, "an option's name, without leading dashes, spaces or =", "inputTopic"),
		Rule{})
	environmentRule = withKeys(patternRule(`[^\s=\x00]+`, "a variable's name, without spaces or =", "JAVA_OPTS"), Rule{})

	serviceAccountRule = resourceNameRule("serviceaccounts", `[^\s@:/,]+@[^\s@/,]+\.[a-z]+`,
		"an email address with no serviceAccount: prefix", "etl@example-project.iam.gserviceaccount.com")
	labelRule = withKeys(
		patternRule(`[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*`, "1 to 63 lower-case letters, digits, hyphens and underscores, starting with a letter",
			"team").withMaxLength(63),
		patternRule(`[\p{Ll}\p{Lo}\p{N}_-]*`, "at most 63 lower-case letters, digits, hyphens and underscores",
			"data-platform").withMaxLength(63))

	addressRule = patternRule(`[^\s/]+:\d{1,5}`, "HOST:PORT", "localhost:8099")
	urlRule     = patternRule(`https?://\S+`, "an HTTP or HTTPS URL", "https://service.example.com")
	noCommaRule = patternRule(`[^,]+`, "a value without commas", "")
	wordRule    = patternRule(`\S+`, "a value without spaces", "")

	resourceHintRule = patternRule(`(min_ram|minRam|cpu_count|cpuCount|accelerator|max_active_bundles?_per_worker|`+
		`[Mm]axActiveBundles?PerWorker|beam:resources:[\w:]+)=[^,]+`,
		"NAME=VALUE without commas, where NAME is min_ram, cpu_count, accelerator or max_active_bundles_per_worker", "min_ram=8GB")

	kmsKeyRule = rewriteRule(`(?://cloudkms\.googleapis\.com/|https://cloudkms\.googleapis\.com/v1/)?`+
		`(projects/[^/\s]+/locations/[^/\s]+/keyRings/[^/\s]+/cryptoKeys/[^/\s]+)`,
		"a key's full name", "projects/example-project/locations/us-central1/keyRings/pipelines/cryptoKeys/orders", getFirstSubmatch)

	pipelineOptionRule = rewriteRule(`(?s)\s*-{0,2}([^\s=-][^\s=]*)(?:(=.*)|\s*)`, "NAME=VALUE, or NAME for a flag without a value",
		"groupingTableMaxSizeMb=200",
		func(match []string) string { return match[1] + match[2] }).withoutTrimming()

	logLevelRule = rewriteRule(`(?i)(OFF|CRITICAL|FATAL|ERROR|WARN|INFO|DEBUG|TRACE|NOTSET|\d+)|(WARN)ING`,
		"a log level of the pipeline's SDK", "DEBUG",
		func(match []string) string { return strings.ToUpper(match[1] + match[2]) })

	maxWorkersRule = countRule.withWarning(func(n float64) bool { return n > 1000 },
		"is above the 1000 workers that the template API documents, and may be refused")
	diskSizeRule = countRule.withWarning(func(n float64) bool { return n < 30 },
		"is below the 30 GB that Google advises; workers may run out of space")
)

func withKeys(keys, values Rule) Rule {
	keys.NotEmpty = true
	values.Key = &keys
	return values
}

// rewriteRule accepts the strings that match pattern. build returns the normalized value from the submatches.
func rewriteRule(pattern, expect, example string, build func(match []string) string) Rule {
	// Compilation is deferred, so that provider start-up does not pay for unused rules.
	matcher := sync.OnceValue(func() *regexp.Regexp { return compileAnchored(pattern) })
	return Rule{Expect: expect, Example: example, normalize: func(value string) (string, bool) {
		match := matcher().FindStringSubmatch(value)
		if match == nil {
			return "", false
		}
		return build(match), true
	}}
}

var directoryRule = func() Rule {
	rule := rewriteRule(`(`+bucketPattern+`)(?:/([^\r\n]*))?`, "a Cloud Storage directory", "gs://example-bucket/temp",
		// Python ignores a bucket name without a trailing slash.
		func(match []string) string { return match[1] + "/" + match[2] })
	rule.canonicalize = func(value, _ string) string { return strings.TrimRight(value, "/") }
	rule.DataflowOnly = true
	return rule
}()

// tempLocationRule also rejects paths that Dataflow would parse as a sharded file pattern.
var tempLocationRule = func() Rule {
	shardMark := re(`@[\d*]`)
	rule := directoryRule.withCheck(func(value string) bool { return !shardMark.MatchString(value) })
	rule.Expect += " with no `@` before a digit or `*`"
	return rule
}()

// subnetworkRule leaves a short name unchanged. completeSubnetwork adds the region.
var subnetworkRule = rewriteRule(
	computePrefix+`(projects/[^/\s]+/)?(regions/`+regionPattern+`/subnetworks/`+computeName+`)|(`+computeName+`)`,
	"a subnetwork's name, path or self link", "regions/us-central1/subnetworks/pipelines",
	func(match []string) string {
		if match[1] != "" {
			return computeURL + match[1] + match[2]
		}
		return match[2] + match[3]
	}).withCanonicalForm(func(value, project string) string {
	return strings.TrimPrefix(value, computeURL+"projects/"+project+"/")
})

var diskTypeRule = rewriteRule(`(?:`+computePrefix+`projects/([^/\s]*)/zones/([^/\s]*)/diskTypes/)?((?i:pd|hyperdisk)-[-A-Za-z]+)`,
	"a disk type's name or path", "pd-ssd",
	func(match []string) string {
		return "compute.googleapis.com/projects/" + match[1] + "/zones/" + match[2] + "/diskTypes/" + strings.ToLower(match[3])
	}).withCanonicalForm(func(value, _ string) string { return path.Base(value) })

// runnerClasses are Java's and Python's names for the runners that have a short name.
var runnerClasses = map[string]string{
	DirectRunner: "DirectRunner", DataflowRunner: "DataflowRunner", "prism": "PrismRunner",
	"flink": "FlinkRunner", "spark": "SparkRunner", "portable": "PortableRunner",
}

// runnerRule must recognize every name of the Dataflow runner, or the job would not be tracked.
var runnerRule = rewriteRule(`((?:org\.apache\.beam|apache_beam)\.runners\.[\w.]+\.)?([A-Za-z][\w.$-]*)`,
	"`direct`, `dataflow`, `prism`, `flink`, `spark`, `portable` or a runner's own name", "SamzaRunner",
	func(match []string) string {
		short := strings.TrimSuffix(strings.ToLower(match[2]), "runner")
		switch {
		case runnerClasses[short] != "":
			return short
		case short == "testdataflow":
			return DataflowRunner
		}
		return match[0]
	})

// usesTestDataflowRunner reports whether the runner is Beam's subclass of the Dataflow runner for tests.
func (r *Resolved) usesTestDataflowRunner() bool {
	return r.Kind == Program && r.OnDataflow() && strings.Contains(strings.ToLower(FormatValue(r.config.findRunner())), "testdataflow")
}

// RegionOfZone drops a zone's last part.
func RegionOfZone(zone string) string { return zone[:max(0, strings.LastIndex(zone, "-"))] }
