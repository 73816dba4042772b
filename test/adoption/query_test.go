package adoption_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func formatListBlock(resourceType, label, arguments, filter string) string {
	return fmt.Sprintf("list %q %q {\n  provider = beam\n  %s\n  config {\n    %s\n  }\n}\n", resourceType, label, arguments, filter)
}

func setUpQueryTest(t *testing.T, config simulator.Config, lists string) *acctest.CLIFixture {
	t.Parallel()
	f := acctest.NewCLIFixture(t, config)
	f.SkipBelowVersion(t, "1.14.0")
	acctest.WriteFile(t, filepath.Join(f.Dir, "jobs.tfquery.hcl"), lists)
	return f
}

func TestQuery_Adopts300Jobs(t *testing.T) {
	f := setUpQueryTest(t, simulator.Config{PageSize: 70},
		formatListBlock(classic, "all", "limit = 1000", "")+formatListBlock(flex, "all", "limit = 1000", ""))
	for i := range 300 {
		job := simulator.ExternalLaunch{
			Name: fmt.Sprint("job-", i), MaxWorkers: int64(1 + i%7), Parameters: map[string]string{"topic": fmt.Sprint("topic-", i)},
		}
		if i%3 == 0 {
			job.Template = acctest.FlexStreaming
		}
		launchExternalJob(t, f.Sim, job)
	}

	f.Run(t, "query", generateConfigFlag)
	acctest.AssertContains(t, acctest.ReadFile(t, f.Dir, generatedFile), `topic = "topic-0"`, `topic = "topic-299"`)
	addSpecPath(t, f)
	output := f.Apply(t, "")
	acctest.AssertContains(t, output[max(0, len(output)-200):], "300 imported, 0 added, 300 changed, 0 destroyed")
	f.Sim.ExpectWrites(t, 0)
}

func TestQuery_Filters(t *testing.T) {
	f := setUpQueryTest(t, simulator.Config{PageSize: 2},
		formatListBlock(classic, "active", "", "")+formatListBlock(flex, "flex", "include_resource = true", "")+
			formatListBlock(classic, "all", "", `state = "all"`)+formatListBlock(classic, "done", "", `state = "Done"`)+
			formatListBlock(classic, "named", "", `name = "orders"`)+formatListBlock(classic, "far", "", `region = "europe-west1"`)+
			formatListBlock(classic, "limited", "limit = 1", "")+formatListBlock(classic, "none", "", `project = "other-project"`))
	launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "orders"})
	orders := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "orders", Update: true})
	report := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "report", Template: acctest.ClassicBatch})
	refunds := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "refunds"})
	clicks := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "clicks", Template: acctest.FlexStreaming, MaxWorkers: 4})
	otherRegionJobID := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "far", Region: otherRegion})

	actual := map[string][]any{}
	found := acctest.ParseLogMessages[tfjson.ListResourceFoundMessage](t, f.RunJSON(t, nil, "query"))
	for _, message := range found {
		label := filepath.Ext(message.ListResourceFound.Address)[1:]
		actual[label] = append(actual[label], message.ListResourceFound.Identity["job_id"])
	}
	expected := map[string][]any{
		"active": {refunds, orders}, "flex": {clicks}, "all": {refunds, report, orders}, "done": {report},
		"named": {orders}, "far": {otherRegionJobID}, "limited": {refunds},
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Fatalf("(-expected +actual):\n%s", diff)
	}
	job := found[slices.IndexFunc(found, func(m tfjson.ListResourceFoundMessage) bool {
		return m.ListResourceFound.ResourceType == flex
	})].ListResourceFound
	if job.DisplayName != "clicks" || fmt.Sprint(job.ResourceObject["max_workers"]) != "4" {
		t.Errorf("the Flex job is listed as %+v", job)
	}
}

func TestQuery_WarnsAboutOmittedJobs(t *testing.T) {
	f := setUpQueryTest(t, simulator.Config{LabelOnlyGoogleTemplates: true, StateDuration: time.Hour},
		formatListBlock(classic, "cut", "limit = 2", "")+
			formatListBlock(classic, "whole", "limit = 3", "")+formatListBlock(flex, "far", "", `region = "europe-west1"`))
	for i := range 3 {
		launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: fmt.Sprint("job-", i)})
	}
	if _, err := f.Sim.LaunchExternalJob(simulator.ExternalLaunch{
		Project: acctest.Project, Region: otherRegion, Name: "queued", Template: acctest.FlexStreaming,
	}); err != nil {
		t.Fatal(err)
	}
	assertDiagnostics(t, collectDiagnostics(t, f, "query"), map[string][]string{
		"cut": {"warning: More jobs match", "limit = 20"}, "far": {`warning: Job "queued" was skipped`},
	})

	f.Sim.InjectFault(simulator.Fault{Op: simulator.OpGet, JobName: "job-1", Status: http.StatusForbidden})
	acctest.AssertContains(t, f.RunExpectingError(t, "query"), `Unable to read job "job-1"`, "403")
}
