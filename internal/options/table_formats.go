package options

import (
	"path"
	"strings"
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

	optionalObjectRule = patternRule(bucketPattern+`/[^\r\n]*[^/\r\n]`, "the path of a Cloud Storage object", "gs://example-bucket/templates/orders")

	workerRegionRule = resourceNameRule("regions", regionPattern, "a region", "us-central1")
	zoneRule         = resourceNameRule("zones", regionPattern+`-[a-z0-9]+`, "a zone", "us-central1-a")
	networkRule      = resourceNameRule("networks", computeName, "a network's name or self link", "default")
	machineRule      = resourceNameRule("machinetypes", `[a-z][a-z0-9]*(?:-[a-z0-9]+)+`, "a machine type", "n2-standard-4")
	sdkRule          = oneOf(string(Java), string(Python), string(Go))
	imageRule        = patternRule(`[A-Za-z0-9][\w.:/@-]*`, "a container image", "us-docker.pkg.dev/example-project/beam/orders:1.0")
	listItemRule     = patternRule(`[^\s,=-][^\s,=]*(=[^,=]*(=.*)?)?`, "NAME or NAME=VALUE, without commas or leading dashes", "enable_google_cloud_profiler")
	parameterRule    = withKeys(patternRule(`[^\s=\x00-][^\s=\x00]*`, "an option's name, without leading dashes, spaces or =", "inputTopic"), Rule{})
	environmentRule  = withKeys(patternRule(`[^\s=\x00]+`, "a variable's name, without spaces or =", "JAVA_OPTS"), Rule{})

	serviceAccountRule = resourceNameRule("serviceaccounts", `[^\s@:/,]+@[^\s@/,]+\.[a-z]+`,
		"an email address with no serviceAccount: prefix", "etl@example-project.iam.gserviceaccount.com")
	labelRule = withKeys(
		patternRule(`[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*`, "1 to 63 lower-case letters, digits, hyphens and underscores, starting with a letter", "team").withMaxLength(63),
		patternRule(`[\p{Ll}\p{Lo}\p{N}_-]*`, "at most 63 lower-case letters, digits, hyphens and underscores", "data-platform").withMaxLength(63))

	addressRule = patternRule(`[^\s/]+:\d{1,5}`, "HOST:PORT", "localhost:8099")
	urlRule     = patternRule(`https?://\S+`, "an HTTP or HTTPS URL", "https://service.example.com")
	noCommaRule = patternRule(`[^,]+`, "a value without commas", "")
	wordRule    = patternRule(`\S+`, "a value without spaces", "")

	resourceHintRule = patternRule(`(min_ram|minRam|cpu_count|cpuCount|accelerator|max_active_bundles?_per_worker|[Mm]axActiveBundles?PerWorker|beam:resources:[\w:]+)=[^,]+`,
		"NAME=VALUE without commas, where NAME is min_ram, cpu_count, accelerator or max_active_bundles_per_worker", "min_ram=8GB")

	kmsKeyRule = rewriteRule(`(?://cloudkms\.googleapis\.com/|https://cloudkms\.googleapis\.com/v1/)?(projects/[^/\s]+/locations/[^/\s]+/keyRings/[^/\s]+/cryptoKeys/[^/\s]+)`,
		"a key's full name", "projects/example-project/locations/us-central1/keyRings/pipelines/cryptoKeys/orders",
		func(match []string) string { return match[1] })

	pipelineOptionRule = rewriteRule(`(?s)\s*-{0,2}([^\s=-][^\s=]*)(?:(=.*)|\s*)`, "NAME=VALUE, or NAME for a flag without a value", "groupingTableMaxSizeMb=200",
		func(match []string) string { return match[1] + match[2] }).withoutTrimming()

	logLevelRule = rewriteRule(`(?i)(OFF|CRITICAL|FATAL|ERROR|WARN|INFO|DEBUG|TRACE|NOTSET|\d+)|(WARN)ING`, "a log level of the pipeline's SDK", "DEBUG",
		func(match []string) string { return strings.ToUpper(match[1] + match[2]) })

	maxWorkersRule = countRule.withWarning(func(value string) string {
		if parseNumber(value) > 1000 {
			return "is above the 1000 workers that the template API documents, and may be refused"
		}
		return ""
	})
	diskSizeRule = countRule.withWarning(func(value string) string {
		if parseNumber(value) < 30 {
			return "is below the 30 GB that Google advises; workers may run out of space"
		}
		return ""
	})
)

func toUpperCase(match []string) string { return strings.ToUpper(match[0]) }

func withKeys(keys, values Rule) Rule {
	keys.NotEmpty = true
	values.Key = &keys
	return values
}

// rewriteRule accepts the strings that match pattern. build returns the normalized value from the submatches.
func rewriteRule(pattern, expect, example string, build func(match []string) string) Rule {
	matcher := compileAnchoredLazily(pattern)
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
	rule := directoryRule
	rule.Expect += " with no `@` before a digit or `*`"
	rule.normalize = func(value string) (string, bool) {
		normalized, ok := directoryRule.normalize(value)
		return normalized, ok && !shardMark.MatchString(value)
	}
	return rule
}()

// subnetworkRule leaves a short name unchanged. completeSubnetwork adds the region.
var subnetworkRule = func() Rule {
	rule := rewriteRule(computePrefix+`(projects/[^/\s]+/)?(regions/`+regionPattern+`/subnetworks/`+computeName+`)|(`+computeName+`)`,
		"a subnetwork's name, path or self link", "regions/us-central1/subnetworks/pipelines",
		func(match []string) string {
			if match[1] != "" {
				return computeURL + match[1] + match[2]
			}
			return match[2] + match[3]
		})
	rule.canonicalize = func(value, project string) string {
		return strings.TrimPrefix(value, computeURL+"projects/"+project+"/")
	}
	return rule
}()

var diskTypeRule = func() Rule {
	rule := rewriteRule(`(?:`+computePrefix+`projects/([^/\s]*)/zones/([^/\s]*)/diskTypes/)?((?i:pd|hyperdisk)-[-A-Za-z]+)`,
		"a disk type's name or path", "pd-ssd",
		func(match []string) string {
			return "compute.googleapis.com/projects/" + match[1] + "/zones/" + match[2] + "/diskTypes/" + strings.ToLower(match[3])
		})
	rule.canonicalize = func(value, _ string) string { return path.Base(value) }
	return rule
}()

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
