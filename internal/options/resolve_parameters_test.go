package options_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

func TestBuildArguments_SendsValuesAsGiven(t *testing.T) {
	for _, c := range []struct{ target, attributes, expected string }{
		// A pipeline's own parameters.
		{"python", onDataflow + `"parameters": {"experiment": "trial-7", "label": "a b"}, "additional_experiments": ["use_fastavro"]`,
			`--experiments=use_fastavro --experiment=trial-7 --label=a b`},
		{"python", onDataflow + `"parameters": {"network": "Mainnet", "zone": "North", "disk_type": "pd-ssd"}`,
			`--disk_type=pd-ssd --network=Mainnet --zone=North`},
		{"python", onDataflow + `"parameters": {"worker_machine_type": "n2-standard-4"}`, `--worker_machine_type=n2-standard-4`},
		{"python", `"parameters": {"region": "EMEA", "num_workers": "auto", "labels": "a,b", "update": "true"}`,
			`--labels=a,b --num_workers=auto --region=EMEA --update=true`},
		{"python", `"parameters": {"experiments": "b,a", "project": "My Project", "parallelism": "high"}`,
			`--experiments=b,a --parallelism=high --project=My Project`},
		{"java", `"additional_pipeline_options": ["zone=North"], "parameters": {"templateLocation": "mail.html"}`,
			`--zone=North --templateLocation=mail.html`},
		// Values that Beam accepts.
		{"java", `"runner": "TestDataflowRunner"`, `--runner=TestDataflowRunner`},
		{"java", `"max_cache_memory_usage_mb": 0`, `--maxCacheMemoryUsageMb=0`},
		{"java", `"resource_hints": ["maxActiveBundlesPerWorker=2"]`, `--resourceHints=maxActiveBundlesPerWorker=2`},
		{"python", `"additional_experiments": ["name=a=1,b=2"]`, `--experiments=name=a=1,b=2`},
		{"python", `"additional_pipeline_options": ["experiments=x,name=a=1,b=2"]`, `--experiments=name=a=1,b=2 --experiments=x`},
		// An alias stays in its list.
		{"java", onDataflow + `"additional_experiments": ["enable_portable_runner", "enable_secure_boot"]`,
			`--experiments=enable_portable_runner,enable_secure_boot`},
	} {
		r := resolveJSON(t, c.target, c.attributes)
		actual := slices.DeleteFunc(r.BuildArguments(options.Launch{}), func(flag string) bool {
			return flag == "--runner=DataflowRunner" || flag == "--runner=DirectRunner"
		})
		if findings := r.Validate(); strings.Join(actual, " ") != c.expected || diagnostic.HasError(findings) {
			t.Errorf("%s with {%s}\nexpected %s\nactual   %s %v", c.target, c.attributes, c.expected, actual, findings)
		}
	}
}

func TestDiff_ReportsCaseChangeOfOwnParameter(t *testing.T) {
	for _, target := range []string{"python", "flex"} {
		before, after := resolveJSON(t, target, `"parameters": {"network": "Mainnet"}`),
			resolveJSON(t, target, `"parameters": {"network": "MAINNET"}`)
		if actual := listChangedNames(before, after); !slices.Equal(actual, []string{"parameters"}) {
			t.Errorf("%s: changed %v, expected parameters", target, actual)
		}
	}
}

func TestDiff_OwnParameterAffectsResult(t *testing.T) {
	for _, c := range []struct {
		target, attributes string
		expected           bool
	}{
		{"flex", `"parameters": {"network": "mainnet"}`, true},
		{"flex", `"parameters": {"zone": "us-east1-b"}`, true},
		{"python", `"parameters": {"num_workers": "4"}`, true},
		{"flex", `"network": "mainnet"`, false},
		{"flex", `"parameters": {"numWorkers": "4"}`, false},
	} {
		changes := options.Diff(resolveJSON(t, c.target, ""), resolveJSON(t, c.target, c.attributes))
		if len(changes) != 1 || changes[0].AffectsResult() != c.expected {
			t.Errorf("%s with {%s}: changes %+v, expected one with AffectsResult = %t", c.target, c.attributes, changes, c.expected)
		}
	}
}

// newPythonSpec returns a Flex spec that requires the given parameters.
func newPythonSpec(t *testing.T, names ...string) *options.Template {
	t.Helper()
	return parseTemplate(t,
		`{"image": "i", "sdkInfo": {"language": "PYTHON"}, "metadata": {"parameters": [{"name": "`+strings.Join(names, `"}, {"name": "`)+`"}]}}`)
}

func TestForTemplate_SendsDeclaredParameterOnce(t *testing.T) {
	for _, c := range []struct{ declared, attributes, parameters, environment string }{
		{"experiment", `"sdk": "python", "parameters": {"experiment": "trial-7"}`, `experiment:trial-7`, ``},
		{"zone machine_type", `"parameters": {"zone": "North", "machine_type": "small"}`, `machine_type:small zone:North`, ``},
		{"experiments", `"parameters": {"experiments": "b,a"}, "num_workers": 2`, `experiments:b,a`, `numWorkers:2`},
		{"experiments", `"parameters": {"experiments": "b"}, "use_runner_v2": true`, `experiments:b,use_runner_v2`, ``},
		{"sdk_container_image", `"sdk_container_image": "example.com/worker"`, `sdk_container_image:example.com/worker`, ``},
		{"region autoscaling_algorithm", `"region": "us-east1", "autoscaling_algorithm": "BASIC"`,
			`autoscaling_algorithm:THROUGHPUT_BASED region:us-east1`, ``},
		{"max_workers", `"max_workers": 3`, `max_workers:3`, `maxWorkers:3`},
		{"table", `"additional_pipeline_options": ["table=a.b"]`, `table:a.b`, ``},
	} {
		r, template := resolveJSON(t, "flex", c.attributes), newPythonSpec(t, strings.Fields(c.declared)...)
		launch := r.ForTemplate(template)
		environment, err := launch.BuildTemplateEnvironment(options.Launch{})
		actual, expected := fmt.Sprint(launch.BuildTemplateParameters(), environment), "map["+c.parameters+"] map["+c.environment+"]"
		if findings := slices.Concat(r.Validate(), r.CheckTemplate(template)); actual != expected || err != nil || len(findings) > 0 {
			t.Errorf("{%s}: actual %s, expected %s: %v %v", c.attributes, actual, expected, err, findings)
		}
	}
}

func TestCheckTemplate_CountsWhatTheTemplateSupplies(t *testing.T) {
	const key = `"kms_key_name": "projects/p/locations/us-central1/keyRings/r/cryptoKeys/k"`
	for _, c := range []struct{ template, attributes, expected string }{
		{`"image": "i", "defaultEnvironment": {"tempLocation": "gs://b/t"}`, key, ``},
		{`"image": "i", "default_environment": {"staging_location": "gs://b/s"}`, key, ``},
		{`"type": "JOB_TYPE_BATCH", "environment": {"sdkPipelineOptions": {"options": {"tempLocation": "gs://b/t"}}}`, key, ``},
		{`"image": "i"`, key, `warning: kms_key_name needs temp_location`},
		{`"image": "i"`, `"parameters": {"zone": "North"}`, `error: parameters["zone"] must be a zone`},
		{`"image": "i", "metadata": {"parameters": [{"name": "labels"}]}`, `"labels": {"a": "b"}`, `error: needs the parameter "labels"`},
		{`"image": "i", "metadata": {"parameters": [{"name": "a", "IsOptional": true}]}`, ``,
			`warning: marks the parameter "a" with "IsOptional"`},
		{`"image": "i", "metadata": {"parameters": [{"name": "a", "optional": true}]}`, ``, `warning: marks the parameter "a" with "optional"`},
		{`"image": "i", "metadata": {"parameters": [{"name": "a", "optional": false}]}`, ``, `error: needs the parameter "a"`},
	} {
		template := parseTemplate(t, "{"+c.template+"}")
		target := map[options.Kind]string{options.Classic: "classic", options.Flex: "flex"}[template.Kind]
		r := resolveJSON(t, target, c.attributes)
		assertDiagnostic(t, diagnosticCase{c.template, c.attributes, c.expected}, slices.Concat(r.Validate(), r.CheckTemplate(template)))
	}
}
