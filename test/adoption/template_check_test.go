package adoption_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	ordersTemplate = "gs://example-bucket/orders"
	clicksSpec     = "gs://example-bucket/clicks.json"
	validTopic     = `inputTopic = "projects/example-project/topics/orders"`
)

var declaredParameters = []simulator.Parameter{
	{Name: "inputTopic", Regexes: []string{"projects/[^/]+/topics/[^/]+"}},
	{Name: "outputTable", Optional: true, Regexes: []string{`.+\..+`}},
}

func putTemplates(sim *acctest.Service) {
	sim.PutTemplate(ordersTemplate, simulator.Template{Streaming: true, Parameters: declaredParameters, Unlisted: []string{"outputTables"}})
	sim.PutTemplate(clicksSpec, simulator.Template{Flex: true, Streaming: true, Parameters: declaredParameters})
}

func formatParameters(entries ...string) string {
	return "parameters = { " + strings.Join(entries, ", ") + " }"
}

func TestTemplateCheck_ReportsInvalidInputAtPlan(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	putTemplates(f.Sim)
	f.Sim.PutObject("gs://example-bucket/broken.json", []byte("{\n\"image\": oops}"))
	config, expected := "", map[string][]string{}
	add := func(resourceType, label, template, lines string, substrings ...string) {
		config, expected[label] = config+acctest.FormatTemplateJob(resourceType, label, template, lines), substrings
	}
	for resourceType, template := range map[string]string{classic: ordersTemplate, flex: clicksSpec} {
		kind := strings.Split(resourceType, "_")[1]
		add(resourceType, kind+"-missing", template, "",
			"error: Missing parameter", template, `"inputTopic"`, "The template says: The value of inputTopic.")
		add(resourceType, kind+"-null", template, formatParameters("inputTopic = null"), "error: Missing parameter", `"inputTopic"`)
		add(resourceType, kind+"-misspelt", template, formatParameters(`inputTopci = "x"`),
			"error: Misspelt parameter", `no parameter "inputTopci". Did you mean "inputTopic"?`)
		add(resourceType, kind+"-malformed", template, formatParameters(`inputTopic = "orders"`),
			"error: Invalid parameter", "parameters[\"inputTopic\"] must match `projects/[^/]+/topics/[^/]+`, but does not")
		add(resourceType, kind+"-undeclared", template, formatParameters(validTopic, `shards = 3`), "warning: Undeclared parameter", `"shards"`)
	}
	add(classic, "flex-as-classic", clicksSpec, "", "error: Wrong kind of template", "beam_flex_template_job, as its container_spec_gcs_path")
	add(flex, "classic-as-flex", ordersTemplate, "", "error: Wrong kind of template", "beam_dataflow_job, as its template_gcs_path")
	add(flex, "metadata-as-spec", ordersTemplate+"_metadata", "", "warning: Template not checked", "metadata file, not the template or spec")
	add(flex, "broken", "gs://example-bucket/broken.json", "", "warning: Template not checked", "not valid JSON: line 2")
	add(flex, "secret", clicksSpec, `secret_parameters_wo = { inputTopic = "hunter2" }`+"\nsecret_parameters_wo_version = 1",
		"error: Invalid parameter", `secret_parameters_wo["inputTopic"]`)
	add(flex, "triggered", clicksSpec, `triggers = { code = 1 }`, "warning: Missing parameter", "only a warning because triggers changes")
	f.Write(t, config)

	actual := collectDiagnostics(t, f, "apply", "-auto-approve")
	assertDiagnostics(t, actual, expected)
	assertNotContains(t, fmt.Sprint(actual), "hunter2")
	f.Sim.ExpectWrites(t, 0)
}

func TestTemplateCheck_AcceptsValidInput(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	putTemplates(f.Sim)
	const snake, lookahead = "gs://example-bucket/snake", "gs://example-bucket/lookahead.json"
	f.Sim.PutTemplate(snake, simulator.Template{Streaming: true})
	f.Sim.PutObject(snake+"_metadata", []byte(`{"name": "Snake", "parameters": [
		{"name": "input", "help_text": "A file.", "regexes": "^gs://[^\n\r]+$", "is_optional": false},
		{"name": "suffix", "is_optional": true}]}`))
	f.Sim.PutTemplate(lookahead, simulator.Template{
		Flex: true, Streaming: true, Parameters: []simulator.Parameter{{Name: "table", Regexes: []string{`(?!tmp)\w+`}}},
	})
	jobs := []string{
		acctest.FormatTemplateJob(classic, "no-metadata", acctest.ClassicStreaming, formatParameters(`anything = "goes"`)),
		acctest.FormatTemplateJob(flex, "no-flex-metadata", acctest.FlexStreaming, formatParameters(`anything = "goes"`)),
		acctest.FormatTemplateJob(classic, "classic-options", ordersTemplate,
			formatParameters(validTopic, `maxNumWorkers = 4`, `tempLocation = "gs://example-bucket/tmp"`)),
		acctest.FormatTemplateJob(flex, "flex-options", clicksSpec,
			formatParameters(validTopic, `maxNumWorkers = 4`, `experiments = "use_sdf_read,upload_graph"`, `usePublicIps = false`,
				`serviceAccount = "etl@example-project.iam.gserviceaccount.com"`, `defaultSdkHarnessLogLevel = "DEBUG"`)),
		acctest.FormatTemplateJob(flex, "lookahead", lookahead, formatParameters(`table = "orders"`)),
		acctest.FormatTemplateJob(classic, "snake-case", snake, formatParameters(`input = "gs://example-bucket/in"`)),
		acctest.FormatTemplateJob(flex, "empty-and-null", clicksSpec, formatParameters(validTopic, `outputTable = ""`, `outputTabel = null`)),
		acctest.FormatTemplateJob(flex, "secret", clicksSpec, "secret_parameters_wo = { "+validTopic+" }", "secret_parameters_wo_version = 1"),
		acctest.FormatTemplateJob(flex, "unknown-value", clicksSpec, formatParameters("inputTopic = terraform_data.later.output.inputTopic")),
		acctest.FormatTemplateJob(flex, "unknown-map", clicksSpec, "parameters = terraform_data.later.output"),
		acctest.FormatTemplateJob(classic, "unlisted", ordersTemplate, formatParameters(validTopic, `outputTables = "a"`)),
	}
	f.Write(t, strings.Join(jobs, "")+`resource "terraform_data" "later" { input = { `+validTopic+` } }`)

	assertDiagnostics(t, collectDiagnostics(t, f, "plan", "-out=saved"), map[string][]string{"unlisted": {"warning: Undeclared parameter"}})
	f.Run(t, "apply", "saved")
	if actual := len(f.Sim.ListActiveJobs()); actual != len(jobs) {
		t.Errorf("%d jobs run, expected %d", actual, len(jobs))
	}
}

func TestTemplateCheck_PassesWithoutPermissionToRead(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	putTemplates(f.Sim)
	f.Sim.InjectFault(simulator.Fault{Op: simulator.OpStorage, Status: http.StatusForbidden})
	f.Write(t, acctest.FormatTemplateJob(classic, "orders", ordersTemplate, formatParameters(validTopic))+
		acctest.FormatTemplateJob(flex, "clicks", clicksSpec, formatParameters(validTopic)))

	assertDiagnostics(t, collectDiagnostics(t, f, "apply", "-auto-approve"), nil)
	f.Sim.ExpectWrites(t, 2)
}

// The upload happens between the plan and its apply, as it does when a storage object is in the same configuration.
func TestTemplateCheck_TemplateUploadedInTheSameApply(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	deploy := func(revision, parameter string, expected map[string][]string) {
		t.Helper()
		f.Write(t, acctest.FormatTemplateJob(flex, "clicks", clicksSpec, formatParameters(parameter+` = "x"`), revision))
		assertDiagnostics(t, collectDiagnostics(t, f, "plan", "-out=saved"), expected)
		f.Sim.PutTemplate(clicksSpec, simulator.Template{Flex: true, Streaming: true, Parameters: []simulator.Parameter{{Name: parameter}}})
		f.Run(t, "apply", "saved")
	}
	deploy("", "topic", nil)
	deploy("triggers = { code = 2 }", "topics", map[string][]string{"clicks": {"warning: Misspelt parameter", "triggers changes"}})
	f.Sim.ExpectWrites(t, 2)

	f.Write(t, acctest.FormatTemplateJob(flex, "clicks", clicksSpec, formatParameters(`topic = "x"`), "triggers = { code = 2 }"))
	assertDiagnostics(t, collectDiagnostics(t, f, "plan"), map[string][]string{"clicks": {"error: Misspelt parameter"}})
}

func TestTemplateCheck_ReadsOncePerRunAndOnlyForALaunch(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	putTemplates(f.Sim)
	assertReadCount := func(expected int, lines string, args ...string) {
		t.Helper()
		config := ""
		for i := range 6 {
			shared := []string{formatParameters(validTopic), "enable_streaming_engine = true", lines}
			config += acctest.FormatTemplateJob(classic, fmt.Sprint("orders", i), ordersTemplate, shared...) +
				acctest.FormatTemplateJob(flex, fmt.Sprint("clicks", i), clicksSpec, shared...)
		}
		f.Write(t, config)
		before := f.Sim.CountCalls(simulator.OpStorage)
		f.Run(t, args...)
		if actual := f.Sim.CountCalls(simulator.OpStorage) - before; actual != expected {
			t.Errorf("%s with %q read %d files, expected %d", args[0], lines, actual, expected)
		}
	}
	const files = 3 // the template, its metadata and the spec
	assertReadCount(0, "check_template = false", "plan")
	assertReadCount(files, "", "plan", "-out=saved")
	assertReadCount(files, "", "apply", "saved")
	assertReadCount(0, "", "plan", "-detailed-exitcode")
	assertReadCount(0, "max_workers = 7\non_delete = \"cancel\"", "plan")
	assertReadCount(files, `machine_type = "n2-standard-4"`, "plan")
	assertReadCount(0, "", "destroy", "-auto-approve")
}

func TestTemplateCheck_SizeLimit(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	config := ""
	const spec, limit = `{"image": "registry.example/clicks", "metadata": {"parameters": [{"name": "topic"}]}}`, 64 << 20
	for label, size := range map[string]int{"at-limit": limit, "over-limit": limit + 1} {
		f.Sim.PutObject("gs://example-bucket/"+label, append([]byte(spec), bytes.Repeat([]byte(" "), size-len(spec))...))
		config += acctest.FormatTemplateJob(flex, label, "gs://example-bucket/"+label)
	}
	f.Write(t, config)
	assertDiagnostics(t, collectDiagnostics(t, f, "plan"), map[string][]string{
		"at-limit":   {"error: Missing parameter"},
		"over-limit": {"warning: Template not checked", "larger than the limit of 64 MiB"},
	})
}
