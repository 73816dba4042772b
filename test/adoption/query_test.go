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

func setUpQueryTest(t *testing.T, config simulator.Config, lists string) (*acctest.Service, acctest.Workspace) {
	t.Parallel()
	sim, w := acctest.NewService(t, config), acctest.NewWorkspace(t)
	w.SkipBelowVersion(t, "1.14.0")
	w.Write(t, sim.Provider())
	acctest.WriteFile(t, filepath.Join(w.Dir, "jobs.tfquery.hcl"), lists)
	return sim, w
}

func TestQuery_Adopts300Jobs(t *testing.T) {
	sim, w := setUpQueryTest(t, simulator.Config{PageSize: 70}, formatListBlock(classic, "all", "limit = 1000", "")+formatListBlock(flex, "all", "limit = 1000", ""))
	for i := range 300 {
		job := simulator.ExternalLaunch{Name: fmt.Sprint("job-", i), MaxWorkers: int64(1 + i%7), Parameters: map[string]string{"topic": fmt.Sprint("topic-", i)}}
		if i%3 == 0 {
			job.Template = acctest.FlexStreaming
		}
		launchExternalJob(t, sim, job)
	}

	w.Run(t, "query", generateConfigFlag)
	acctest.AssertContains(t, acctest.ReadFile(t, w.Dir, generatedFile), `topic = "topic-0"`, `topic = "topic-299"`)
	addSpecPath(t, w)
	output := w.Apply(t, sim.Provider())
	acctest.AssertContains(t, output[max(0, len(output)-200):], "300 imported, 0 added, 300 changed, 0 destroyed")
	sim.ExpectWrites(t, 0)
}

func TestQuery_Filters(t *testing.T) {
	sim, w := setUpQueryTest(t, simulator.Config{PageSize: 2}, formatListBlock(classic, "active", "", "")+formatListBlock(flex, "flex", "include_resource = true", "")+
		formatListBlock(classic, "all", "", `state = "all"`)+formatListBlock(classic, "done", "", `state = "Done"`)+
		formatListBlock(classic, "named", "", `name = "orders"`)+formatListBlock(classic, "far", "", `region = "europe-west1"`)+
		formatListBlock(classic, "limited", "limit = 1", "")+formatListBlock(classic, "none", "", `project = "other-project"`))
	launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "orders"})
	orders := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "orders", Update: true})
	report := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "report", Template: acctest.ClassicBatch})
	refunds := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "refunds"})
	clicks := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "clicks", Template: acctest.FlexStreaming, MaxWorkers: 4})
	otherRegionJobID := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "far", Region: otherRegion})

	actual := map[string][]any{}
	found := acctest.ParseLogMessages[tfjson.ListResourceFoundMessage](t, w.RunJSON(t, nil, "query"))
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
	job := found[slices.IndexFunc(found, func(m tfjson.ListResourceFoundMessage) bool { return m.ListResourceFound.ResourceType == flex })].ListResourceFound
	if job.DisplayName != "clicks" || fmt.Sprint(job.ResourceObject["max_workers"]) != "4" {
		t.Errorf("the Flex job is listed as %+v", job)
	}
}

func TestQuery_WarnsAboutOmittedJobs(t *testing.T) {
	sim, w := setUpQueryTest(t, simulator.Config{LabelOnlyGoogleTemplates: true, StateDuration: time.Hour}, formatListBlock(classic, "cut", "limit = 2", "")+
		formatListBlock(classic, "whole", "limit = 3", "")+formatListBlock(flex, "far", "", `region = "europe-west1"`))
	for i := range 3 {
		launchExternalJob(t, sim, simulator.ExternalLaunch{Name: fmt.Sprint("job-", i)})
	}
	if _, err := sim.LaunchExternalJob(simulator.ExternalLaunch{Project: acctest.Project, Region: otherRegion, Name: "queued", Template: acctest.FlexStreaming}); err != nil {
		t.Fatal(err)
	}
	assertDiagnostics(t, collectDiagnostics(t, w, "query"), map[string][]string{
		"cut": {"warning: More jobs match", "limit = 20"}, "far": {`warning: Job "queued" was skipped`},
	})

	sim.InjectFault(simulator.Fault{Op: simulator.OpGet, JobName: "job-1", Status: http.StatusForbidden})
	acctest.AssertContains(t, w.RunExpectingError(t, "query"), `Unable to read job "job-1"`, "403")
}
