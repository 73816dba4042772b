package provider_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestJobMessages_AreBoundedAndIncludeNewest(t *testing.T) {
	for name, addMessages := range map[string]func(s *simulation, jobID string){
		"large": func(s *simulation, jobID string) {
			for i := range 5 {
				s.Sim.AddJobMessages(jobID, "ERROR", strings.Repeat(fmt.Sprint(i), 1<<20))
			}
		},
		"one instant": func(s *simulation, jobID string) {
			for i := range 3000 {
				s.Sim.AddJobMessages(jobID, "ERROR", fmt.Sprint("error ", i))
			}
		},
		"a month": func(s *simulation, jobID string) {
			s.Sim.ScriptJob(jobID, simulator.Script{WorkerError: "The sink is unavailable."})
			time.Sleep(30 * 24 * time.Hour)
		},
	} {
		for _, endless := range []bool{false, true} {
			t.Run(fmt.Sprint(name, endless), func(t *testing.T) {
				simulate(t, simulator.Config{PageSize: 100}, func(s *simulation) {
					state := s.applyJob(nil, nil)
					addMessages(s, state.GetString("job_id"))
					s.Sim.AddJobMessages(state.GetString("job_id"), "ERROR", "The newest error.")
					s.Sim.SetState(state.GetString("job_id"), "FAILED")
					time.Sleep(time.Hour)
					s.Sim.SetEndlessPages(endless)

					plan := s.NewDriver().Plan(state, protocol.Config{"name": "orders", "template_gcs_path": acctest.ClassicStreaming})

					if size, callCount := len(plan.Warnings)+len(plan.Prior.Private),
						s.Sim.CountCalls(simulator.OpMessages); size > 32<<10 || callCount > 200 {
						s.Fatalf("the warnings and private state have %d bytes, after %d calls", size, callCount)
					}
					acctest.AssertContains(s, plan.Warnings, "The newest error.")
				})
			})
		}
	}
}

func TestListJobs_StopsAtPageLimit(t *testing.T) {
	simulate(t, simulator.Config{Latency: time.Second}, func(s *simulation) {
		s.Sim.SetEndlessPages(true)
		s.applyJob(nil, protocol.Config{"timeouts": map[string]any{"create": "1h"}})
		acctest.AssertContains(s, s.output, "too many pages")
		acctest.AssertEqual(s, "jobs", s.Sim.ListJobStates(), nil)
	})
}

func TestPermissionError_NamesDocumentedRole(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		s.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, Status: http.StatusForbidden})
		s.applyJob(nil, nil)
		acctest.AssertContains(s, s.output, "roles/dataflow.admin")
	})
	acctest.AssertContains(t, acctest.ReadFile(t, filepath.Join(acctest.GetRepositoryRoot(), "templates/guides/authentication.md.tmpl")),
		"| `roles/dataflow.admin` | the project |")
}

func TestJobLookup_RejectsBlankName(t *testing.T) {
	h := newHarness(t, nil)
	h.configure(block{"access_token": "dummy"})
	must(h.LaunchExternalJob(simulator.ExternalLaunch{Project: acctest.Project, Name: "orders"}))
	for _, attributes := range []block{{"name": " "}, {"name": ""}, {"job_id": "\n"}} {
		request := &tfprotov6.ValidateDataResourceConfigRequest{
			TypeName: "beam_dataflow_job", Config: encodeConfig(h.schemas.DataSourceSchemas["beam_dataflow_job"], attributes),
		}
		acctest.AssertContains(t, formatDiagnostics(must(h.server.ValidateDataResourceConfig(t.Context(), request)).Diagnostics), "not blank")
		acctest.AssertContains(t, h.readDataSource("beam_dataflow_job", attributes), "name is blank")
	}
	acctest.AssertContains(t, h.readDataSource("beam_dataflow_jobs", block{"name": " "}), "name is blank")

	driver := protocol.NewDriver(t, h.Transport(), "beam_dataflow_snapshot", nil)
	driver.Apply(t.Context(), driver.Plan(nil, protocol.Config{"job_name": ""}))
	acctest.AssertContains(t, strings.Join(driver.Errors, "\n"), "name is blank")
}
