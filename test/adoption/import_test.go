package adoption_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const otherRegion = "europe-west1"

func expectString(address, attribute, expected string) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), knownvalue.StringExact(expected))
}

// applyWithoutWrites applies config, asserts that it made no write call, and destroys it.
func applyWithoutWrites(
	t *testing.T, sim *acctest.Service, config string, checks []statecheck.StateCheck, versions ...tfversion.TerraformVersionCheck,
) {
	t.Helper()
	acctest.Run(t, resource.TestCase{TerraformVersionChecks: versions, Steps: []resource.TestStep{{
		Config: sim.Provider() + config, ConfigStateChecks: checks, PostApplyFunc: func() { sim.ExpectWrites(t, 0) },
	}}})
}

func TestImport_AcceptsEveryIDFormat(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{})
	var config string
	var checks []statecheck.StateCheck
	for i, form := range []string{
		"NAME", "ID", "other-project/europe-west1/NAME", "other-project/europe-west1/ID",
		"projects/other-project/locations/europe-west1/jobs/ID",
		"https://console.cloud.google.com/dataflow/jobs/europe-west1/ID;graphView=0?project=other-project",
	} {
		for resourceType, template := range map[string]string{classic: acctest.ClassicStreaming, flex: acctest.FlexStreaming} {
			job := simulator.ExternalLaunch{
				Name: fmt.Sprint(strings.Split(resourceType, "_")[1], i), Template: template, Project: acctest.Project, Region: acctest.Region,
			}
			if strings.Contains(form, "/") {
				job.Project, job.Region = "other-project", otherRegion
			}
			id, address := launchExternalJob(t, sim, job), resourceType+"."+job.Name
			config += acctest.FormatTemplateJob(resourceType, job.Name, template) +
				formatImportBlock(resourceType, job.Name, strings.NewReplacer("NAME", job.Name, "ID", id).Replace(form))
			checks = append(checks, expectString(address, "job_id", id), expectString(address, "project", job.Project),
				expectString(address, "region", job.Region))
		}
	}
	applyWithoutWrites(t, sim, config, checks)
}

func TestImport_ByIdentity(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{})
	defaultRegionJobID := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "near"})
	otherRegionJobID := launchExternalJob(t, sim, simulator.ExternalLaunch{
		Name: "far", Template: acctest.FlexStreaming, Project: "other-project", Region: otherRegion,
	})
	identity := func(address, project, region, id string) statecheck.StateCheck {
		return statecheck.ExpectIdentity(address, map[string]knownvalue.Check{
			"project": knownvalue.StringExact(project), "region": knownvalue.StringExact(region), "job_id": knownvalue.StringExact(id),
		})
	}
	applyWithoutWrites(t, sim, acctest.FormatTemplateJob(classic, "near", acctest.ClassicStreaming)+
		acctest.FormatTemplateJob(flex, "far", acctest.FlexStreaming)+fmt.Sprintf(`
import {
  to       = beam_dataflow_job.near
  identity = { job_id = %q }
}
import {
  to       = beam_flex_template_job.far
  identity = { project = "other-project", region = "europe-west1", job_id = %q }
}`, defaultRegionJobID, otherRegionJobID),
		[]statecheck.StateCheck{
			identity(classic+".near", acctest.Project, acctest.Region, defaultRegionJobID),
			identity(flex+".far", "other-project", otherRegion, otherRegionJobID),
		},
		tfversion.SkipBelow(tfversion.Version1_12_0))
}

func TestImport_CommandFromAnotherRegion(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	orders := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "orders", Region: otherRegion})
	clicks := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "clicks", Region: otherRegion, Template: acctest.FlexStreaming})
	config := acctest.FormatTemplateJob(classic, "orders", acctest.ClassicStreaming) +
		acctest.FormatTemplateJob(flex, "clicks", acctest.FlexStreaming)
	f.Write(t, config)
	f.Run(t, "import", classic+".orders", "projects/example-project/locations/europe-west1/jobs/"+orders)
	f.Run(t, "import", flex+".clicks", "example-project/europe-west1/clicks")

	output := f.Apply(t, config)
	acctest.AssertContains(t, output, "0 added, 2 changed, 0 destroyed", `Job "clicks" is assumed to match its configuration`,
		"has container_spec_gcs_path as configured")
	acctest.AssertEqual(t, "warnings", strings.Count(output, "Warning"), 1)
	assertNotContains(t, output, "known after apply")
	f.Sim.ExpectWrites(t, 0)

	f.Run(t, "destroy", "-auto-approve")
	assertJobState(t, f.Sim, orders, "DRAINED")
	assertJobState(t, f.Sim, clicks, "DRAINED")
}

func TestImport_NameOrReplacedIDResolvesToCurrentJob(t *testing.T) {
	t.Parallel()
	sim := acctest.NewService(t, simulator.Config{PageSize: 2, StateDuration: time.Hour})
	current := map[string]string{}
	first := launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "updated"})
	for range 2 {
		current["updated"] = launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "updated", Update: true})
		current["done"] = launchExternalJob(t, sim, simulator.ExternalLaunch{Name: "done", Template: acctest.ClassicBatch})
	}
	// These two jobs are neither the oldest of their names nor the newest.
	for _, name := range []string{"after-failed-update", "during-update"} {
		sim.SetState(launchExternalJob(t, sim, simulator.ExternalLaunch{Name: name}), "CANCELLED")
		current[name] = launchExternalJob(t, sim, simulator.ExternalLaunch{Name: name})
	}
	for name, state := range map[string]string{"after-failed-update": "FAILED", "during-update": "PENDING"} {
		replacement, err := sim.LaunchExternalJob(simulator.ExternalLaunch{Project: acctest.Project, Name: name, Update: true})
		if err != nil {
			t.Fatal(err)
		}
		sim.SetState(replacement, state)
	}

	var config string
	var checks []statecheck.StateCheck
	for name, id := range current {
		job, _ := sim.Job(id)
		config += acctest.FormatTemplateJob(classic, name, job.Template, `deletion_policy = "ABANDON"`) +
			formatImportBlock(classic, name, strings.Replace(name, "updated", first, 1))
		checks = append(checks, expectString(classic+"."+name, "job_id", id))
	}
	applyWithoutWrites(t, sim, config, checks)
}

func TestImport_ErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	orders, clicks := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "orders"}),
		launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "clicks", Template: acctest.FlexStreaming})
	otherRegionJobID := launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "far", Region: otherRegion})
	config, substrings := "", []string{}
	for i, c := range []struct{ resourceType, id, substring string }{
		{classic, "clicks", clicks + " was launched from a Flex template. Import it as a beam_flex_template_job."},
		{flex, "orders", orders + " was launched from a classic template. Import it as a beam_dataflow_job."},
		{classic, "far", `No job is named "far" in project example-project, region us-central1`},
		{
			classic, otherRegionJobID,
			"There is no job " + otherRegionJobID + " in project example-project, region us-central1. For a job elsewhere, use PROJECT/REGION/ID.",
		},
		{classic, "us-central1/orders", `"us-central1/orders" is not understood. Use PROJECT/REGION/ID`},
		{classic, "example-project/us-central1-a/orders", "The region must be a region"},
	} {
		label := fmt.Sprint("job", i)
		config += acctest.FormatTemplateJob(c.resourceType, label, "gs://example-bucket/any") + formatImportBlock(c.resourceType, label, c.id)
		substrings = append(substrings, c.substring)
	}
	f.Write(t, config)
	acctest.AssertContains(t, f.RunExpectingError(t, "apply", "-auto-approve"), substrings...)
	f.Sim.ExpectWrites(t, 0)
}

func TestImport_UpdatesOnlyOnConflictingValue(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	config := ""
	for label, lines := range map[string]string{
		"same":      formatParameters(`topic = "a"`, `shards = "03"`) + "\nlabels = { team = \"data\" }\nmax_workers = 5",
		"left-out":  "",
		"triggers":  "triggers = { code = 1 }",
		"not-shown": `additional_experiments = ["dropped_by_the_service"]`,
		"scaled":    "max_workers = 9",
		"parameter": formatParameters(`topic = "b"`),
		"new-label": `labels = { team = "data", tier = "gold" }`,
		"machine":   `machine_type = "n2-standard-4"`,
	} {
		launchExternalJob(t, f.Sim, simulator.ExternalLaunch{
			Name: label, Template: acctest.FlexStreaming, MaxWorkers: 5, StreamingEngine: true,
			Parameters: map[string]string{"topic": "a", "shards": "3"}, Labels: map[string]string{"team": "data"},
		})
		config += acctest.FormatTemplateJob(flex, label, acctest.FlexStreaming, "enable_streaming_engine = true", lines) +
			formatImportBlock(flex, label, label)
	}
	assertUpdatedJobs := func(expected ...string) {
		t.Helper()
		var actual []string
		for _, job := range f.Sim.ListActiveJobs() {
			if job.Replaces != "" {
				actual = append(actual, job.Name)
			}
		}
		if slices.Sort(actual); !slices.Equal(actual, expected) {
			t.Errorf("the updated jobs are %q, expected %q", actual, expected)
		}
		f.Sim.ExpectWrites(t, len(expected)+1) // and one scaling
	}

	acctest.AssertContains(t, f.Apply(t, config), `Job "not-shown" is assumed to match its configuration`, "additional_experiments")
	assertUpdatedJobs("machine", "new-label", "parameter")

	// After the first apply, changes are planned as for a job that was not imported.
	f.Apply(t, strings.NewReplacer("code = 1", "code = 2", `, shards = "03"`, "").Replace(config))
	assertUpdatedJobs("machine", "new-label", "parameter", "same", "triggers")
}

func TestImport_KeepsUnsetScalingValuesUntilNextLaunch(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	f.Sim.ScaleJob(launchExternalJob(t, f.Sim, simulator.ExternalLaunch{Name: "orders", StreamingEngine: true}), 20)
	assertMaxWorkers := func(lines string, writes int, expected int64) {
		t.Helper()
		f.Apply(t, formatImportBlock(classic, "orders", "orders")+
			acctest.FormatTemplateJob(classic, "orders", acctest.ClassicStreaming, "enable_streaming_engine = true", lines))
		f.Sim.ExpectWrites(t, writes)
		if actual := f.Sim.ListActiveJobs()[0].MaxWorkers; actual != expected {
			t.Errorf("with %q the maximum is %d workers, expected %d", lines, actual, expected)
		}
	}
	assertMaxWorkers("", 0, 20)
	assertMaxWorkers("min_workers = 2", 1, 20)
	assertMaxWorkers("min_workers = 2\ntriggers = { code = 1 }", 3, 100)
}

func TestImport_UndetectedSecretIsNotInOutput(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	f.Sim.AddScript(simulator.Script{EchoParameters: true})
	secret := acctest.FormatTemplateJob(classic, "orders", acctest.ClassicStreaming, `secret_parameters_wo = { pin = "hunter2" }`,
		"secret_parameters_wo_version = 1")
	f.Sim.NewCLIFixture(t).Apply(t, secret)
	f.Apply(t, secret+formatImportBlock(classic, "orders", "orders"))

	f.Sim.SetState(f.Sim.ListActiveJobs()[0].ID, "FAILED")
	output := f.Run(t, "plan")
	acctest.AssertContains(t, output, "The job failed.")
	assertNotContains(t, output, "hunter2")
}
