package platform_test

import (
	"fmt"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestDefaults_UnknownUnderCLI(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	f.WriteProviders(t, f.Sim.Provider(`default_options = { machine_type = terraform_data.late.output.machine_type }`)+
		f.Sim.Provider(`alias = "whole"`, `default_options = terraform_data.late.output`))
	formatConfig := func(machineType, version string) string {
		return fmt.Sprintf("resource \"terraform_data\" \"late\" { input = { machine_type = %q } }\n", machineType) +
			acctest.FormatTemplateJob(flexResource, "changed", acctest.FlexStreaming, fmt.Sprintf("triggers = { version = %q }", version)) +
			acctest.FormatTemplateJob(flexResource, "unchanged", acctest.FlexStreaming, "provider = beam.whole") +
			acctest.FormatTemplateJob(flexResource, "batch", acctest.FlexBatch, `wait_until = "done"`)
	}

	f.Apply(t, formatConfig(smallMachine, "1"))
	f.Apply(t, formatConfig(largeMachine, "2"))
	f.ExpectEmptyPlan(t)

	acctest.AssertEqual(t, "machine types", []string{
		f.Sim.ExpectJobsNamed(t, "changed", "UPDATED", "RUNNING").Environment.MachineType,
		f.Sim.ExpectJobsNamed(t, "unchanged", "RUNNING").Environment.MachineType,
		f.Sim.ExpectJobsNamed(t, "batch", "DONE").Environment.MachineType,
	}, []string{largeMachine, smallMachine, smallMachine})
}

func TestDefaults_ImportAndDataSources(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	jobID := f.Sim.StartExternalJob(t, simulator.ExternalLaunch{
		Project: acctest.Project, Region: acctest.Region, Name: "orders", Template: acctest.FlexStreaming,
		Environment: simulator.Environment{MachineType: largeMachine, ServiceAccountEmail: serviceAccount},
	})
	f.WriteProviders(t,
		f.Sim.Provider(fmt.Sprintf("default_options = { machine_type = %q, service_account_email = %q }", smallMachine, serviceAccount)))
	formatConfig := func(lines ...string) string {
		return acctest.FormatTemplateJob(flexResource, "orders", acctest.FlexStreaming, lines...) + fmt.Sprintf(`
			import {
			  to = beam_flex_template_job.orders
			  id = %q
			}
			data "beam_template_launch" "nightly" {
			  name              = "nightly"
			  template_gcs_path = %q
			}
			data "beam_pipeline_options" "flags" {
			  for_each            = { dataflow = true, direct = true, opted_out = false }
			  sdk                 = "python"
			  runner              = each.key == "direct" ? "direct" : "dataflow"
			  use_default_options = each.value
			}
			output "has_default" {
			  value = join(",", concat(
			    [strcontains(nonsensitive(data.beam_template_launch.nightly.body), %[3]q)],
			    [for flags in data.beam_pipeline_options.flags : contains(flags.args, "--machine_type=%[3]s")],
			  ))
			}`, jobID, acctest.ClassicBatch, smallMachine)
	}

	acctest.AssertContains(t, f.Apply(t, formatConfig()), `has_default = "true,true,false,false"`)
	f.ExpectEmptyPlan(t)
	f.Sim.ExpectJobs(t, "RUNNING")

	f.Apply(t, formatConfig(`triggers = { version = "2" }`))
	environment := f.Sim.ExpectJobs(t, "UPDATED", "RUNNING").Environment
	acctest.AssertEqual(t, "options", []string{environment.MachineType, environment.ServiceAccountEmail},
		[]string{smallMachine, serviceAccount})
}

func TestDefaults_ReachRunTemplateAction(t *testing.T) {
	t.Parallel()
	f := acctest.NewCLIFixture(t, simulator.Config{})
	f.SkipBelowVersion(t, "1.14.0")

	f.WriteProviders(t, f.Sim.Provider(fmt.Sprintf("default_options = { service_account_email = %q }", serviceAccount)))
	f.Apply(t, fmt.Sprintf(`
		action "beam_run_template" "backfill" {
		  config {
		    name              = "backfill"
		    template_gcs_path = %q
		  }
		}
		resource "terraform_data" "trigger" {
		  lifecycle {
		    action_trigger {
		      events  = [after_create]
		      actions = [action.beam_run_template.backfill]
		    }
		  }
		}`, acctest.ClassicBatch))

	acctest.AssertEqual(t, "service account", f.Sim.ExpectJobs(t, "DONE").Environment.ServiceAccountEmail, serviceAccount)
}
