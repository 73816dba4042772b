package adoption_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func expectValue(address, attribute string, expected knownvalue.Check) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), expected)
}

func readDataSources(t *testing.T, sim *acctest.Service, config string, checks ...statecheck.StateCheck) {
	t.Helper()
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{{Config: sim.Provider() + config, ConfigStateChecks: checks}}})
}

func TestJobSource_ByNameAndByID(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{})
	old := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "orders"})
	current := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "orders", Update: true, Labels: map[string]string{"team": "data"}})
	otherRegionJobID := launchExternalJob(t, sim, simulator.ExternalLaunch{
		Name: "orders", Project: "other-project", Region: otherRegion, Template: acctest.FlexBatch,
	})
	const source, named, byID = "beam_dataflow_job", "data.beam_dataflow_job.named", "data.beam_dataflow_job.old"
	readDataSources(t, sim, acctest.FormatBlock("data", source, "named", "name = \"orders\"\njob_id = \"\"")+
		acctest.FormatBlock("data", source, "old", fmt.Sprintf("job_id = %q", old))+
		acctest.FormatBlock("data", source, "far", "name = \"orders\"\nproject = \"other-project\"\nregion = \"regions/europe-west1\""),
		expectString(named, "id", current), expectString(named, "job_id", current), expectString(named, "project", acctest.Project),
		expectString(named, "region", acctest.Region),
		expectString(named, "state", "JOB_STATE_RUNNING"), expectString(named, "type", "JOB_TYPE_STREAMING"),
		expectString(named, "console_url", "https://console.cloud.google.com/dataflow/jobs/us-central1/"+current+"?project=example-project"),
		expectValue(named, "labels", knownvalue.MapExact(map[string]knownvalue.Check{"team": knownvalue.StringExact("data")})),
		expectValue(named, "create_time", knownvalue.StringRegexp(regexp.MustCompile(`^\d{4}-.*Z$`))),
		expectValue(named, "sdk_version", knownvalue.StringRegexp(regexp.MustCompile(`^2\.\d+\.\d+$`))),
		expectValue(named, "replaced_by_job_id", knownvalue.Null()),
		expectString(byID, "name", "orders"), expectString(byID, "state", "JOB_STATE_UPDATED"), expectString(byID, "replaced_by_job_id", current),
		expectString("data.beam_dataflow_job.far", "job_id", otherRegionJobID),
		expectString("data.beam_dataflow_job.far", "state", "JOB_STATE_DONE"))
}

func TestJobsSource_ReadsAllPages(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{PageSize: 4, ListIgnoresName: true})
	expected := map[string][]knownvalue.Check{"none": {}}
	for i := range 21 {
		name, state := fmt.Sprint("job-", i), []string{"running", "failed", "drained"}[i%3]
		id := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: name})
		selectedBy := []string{"all", "active"}
		if state != "running" {
			sim.SetState(id, map[string]string{"failed": "FAILED", "drained": "DRAINED"}[state])
			selectedBy = []string{"all", "terminated"}
		}
		if state == "failed" {
			selectedBy = append(selectedBy, "failed")
		}
		if name == "job-1" {
			selectedBy = append(selectedBy, "named")
		}
		listed := knownvalue.ObjectPartial(map[string]knownvalue.Check{
			"job_id": knownvalue.StringExact(id), "name": knownvalue.StringExact(name),
		})
		for _, label := range selectedBy {
			expected[label] = append([]knownvalue.Check{listed}, expected[label]...)
		}
	}
	var config string
	var checks []statecheck.StateCheck
	for label, filter := range map[string]string{
		"all": "", "active": `state = "Active"`, "terminated": `state = "terminated"`, "failed": `state = "JOB_STATE_FAILED"`,
		"named": `name = "job-1"`, "none": `region = "europe-west1"`,
	} {
		config += acctest.FormatBlock("data", "beam_dataflow_jobs", label, filter)
		checks = append(checks, expectValue("data.beam_dataflow_jobs."+label, "jobs", knownvalue.ListExact(expected[label])))
	}
	readDataSources(t, sim, config, checks...)
}

func TestTemplateSource_DescribesBothKinds(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{})
	putTemplates(sim)
	const spec = `{"image": "registry.example/clicks", "sdk_info": {"language": "PYTHON"}}`
	sim.PutObject(clicksSpec, []byte(spec))
	const orders, clicks = "data.beam_template.orders", "data.beam_template.clicks"
	readDataSources(t, sim, acctest.FormatBlock("data", "beam_template", "orders", `gcs_path = "`+ordersTemplate+`"`)+
		acctest.FormatBlock("data", "beam_template", "clicks", `gcs_path = "`+clicksSpec+`"`),
		expectString(orders, "kind", "classic"), expectString(orders, "sdk", "java"), expectString(orders, "name", "orders"),
		expectString(orders, "description", "A simulated template."), expectValue(orders, "streaming", knownvalue.Bool(true)),
		expectValue(orders, "parameters", knownvalue.ListExact([]knownvalue.Check{
			knownvalue.ObjectExact(map[string]knownvalue.Check{
				"name": knownvalue.StringExact("inputTopic"), "label": knownvalue.StringExact("inputTopic"),
				"help_text": knownvalue.StringExact("The value of inputTopic."), "optional": knownvalue.Bool(false),
				"regexes": knownvalue.ListExact([]knownvalue.Check{knownvalue.StringExact("projects/[^/]+/topics/[^/]+")}),
			}),
			knownvalue.ObjectPartial(map[string]knownvalue.Check{"name": knownvalue.StringExact("outputTable"), "optional": knownvalue.Bool(true)}),
		})),
		expectString(clicks, "kind", "flex"), expectString(clicks, "sdk", "python"), expectString(clicks, "digest",
			fmt.Sprintf("%x", sha256.Sum256([]byte(spec)))),
		expectValue(clicks, "streaming", knownvalue.Null()), expectValue(clicks, "parameters", knownvalue.ListSizeExact(0)))
}

func TestTemplateSource_DigestChangeUpdatesJob(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{})
	const latest = "gs://example-bucket/latest/orders.json"
	step := func(revision string, action plancheck.ResourceActionType, launches int) resource.TestStep {
		return resource.TestStep{
			PreConfig: func() { sim.PutTemplate(latest, simulator.Template{Flex: true, Streaming: true, Revision: revision}) },
			Config: sim.Provider() + acctest.FormatBlock("data", "beam_template", "t", `gcs_path = "`+latest+`"`) +
				acctest.FormatTemplateJob(flex, "orders", latest, "triggers = { code = data.beam_template.t.digest }") +
				acctest.FormatTemplateJob(flex, "untriggered", latest),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(flex+".orders", action)}},
			PostApplyFunc:    func() { sim.ExpectWrites(t, launches) },
		}
	}
	acctest.Run(t, resource.TestCase{
		Steps: []resource.TestStep{step("1", plancheck.ResourceActionCreate, 2), step("2", plancheck.ResourceActionUpdate, 3)},
	})
	if last := sim.Jobs()[2]; last.Name != "orders" || last.Replaces == "" {
		t.Errorf("the last launch is %+v, expected an update of orders", last)
	}
}

func TestDataSources_ErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	putTemplates(f.Sim)
	f.Sim.PutObject(ordersTemplate+"_metadata", []byte("{"))
	f.Write(t, acctest.FormatBlock("data", "beam_dataflow_job", "neither", "")+
		acctest.FormatBlock("data", "beam_dataflow_job", "both", "name = \"a\"\njob_id = \"1\"")+
		acctest.FormatBlock("data", "beam_dataflow_jobs", "state", `state = "busy"`)+
		acctest.FormatBlock("data", "beam_template", "path", `gcs_path = "example-bucket/orders"`))
	assertDiagnostics(t, collectDiagnostics(t, f, "plan"), map[string][]string{
		"neither": {"error: Set name or job_id"}, "both": {"error: Set name or job_id"},
		"state": {"error", "`active`, `terminated`, `all`", `"busy"`}, "path": {"error", "gs://"},
	})

	f.Write(t, acctest.FormatBlock("data", "beam_dataflow_job", "name", `name = "orders"`)+
		acctest.FormatBlock("data", "beam_dataflow_job", "id", `job_id = "2027-01-01"`)+
		acctest.FormatBlock("data", "beam_template", "absent", `gcs_path = "gs://example-bucket/absent"`)+
		acctest.FormatBlock("data", "beam_template", "metadata", `gcs_path = "`+ordersTemplate+`"`))
	assertDiagnostics(t, collectDiagnostics(t, f, "plan"), map[string][]string{
		"name":     {"error", `No job is named "orders" in project example-project, region us-central1`},
		"id":       {`error: Unable to read job "2027-01-01"`, "404"},
		"absent":   {"error: Unable to read template gs://example-bucket/absent", "404"},
		"metadata": {"warning: The template's parameters are not known", "orders_metadata cannot be read: it is not valid JSON"},
	})
}
