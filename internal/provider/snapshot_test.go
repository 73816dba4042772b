package provider_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func (s *simulation) applySnapshot() *protocol.Instance {
	return s.apply("beam_dataflow_snapshot", nil, protocol.Config{"job_name": "orders", "snapshot_sources": true})
}

// startSlowSnapshot starts a snapshot, as another client would, that completes after ten minutes.
func (s *simulation) startSlowSnapshot(jobID string) {
	s.Sim.ScriptJob(jobID, simulator.Script{HoldSnapshot: true})
	url := "http://127.0.0.1/v1b3/projects/example-project/locations/us-central1/jobs/" + jobID + ":snapshot"
	post(s.T, s.Sim.Transport(), url, `{"ttl": "3600s", "location": "us-central1"}`)
	time.AfterFunc(10*time.Minute, func() { s.Sim.ReleaseJob(jobID) })
}

func TestSnapshot_SendsTTLAndLocation(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		s.applyJob(nil, nil)
		acctest.AssertEqual(s, "state", s.applySnapshot().GetString("state"), "READY")
		for _, call := range s.Sim.Calls() {
			if call.Op == simulator.OpSnapshot {
				acctest.AssertContains(s, string(call.Body), `"ttl":"604800s"`, `"location":"us-central1"`)
			}
		}
	})
}

func TestSnapshot_ErrorNamesCause(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		jobID := s.applyJob(nil, nil).GetString("job_id")
		s.Sim.ScriptJob(jobID, simulator.Script{FailSnapshot: "The topic was deleted.", HoldDrain: true})
		s.applySnapshot()
		acctest.AssertContains(s, s.output, "ended as FAILED", "The topic was deleted.")

		s.Sim.SetState(jobID, "DRAINING")
		s.applySnapshot()
		acctest.AssertContains(s, s.output, jobID+" is a streaming job that is draining")
	})
}

func TestSnapshot_ErrorDoesNotQuoteSecrets(t *testing.T) {
	for _, attributes := range []protocol.Config{withWriteOnlyValue(secret, 1), {"parameters": map[string]any{"password": secret}}} {
		for _, status := range []int{http.StatusBadRequest, http.StatusServiceUnavailable} {
			simulate(t, simulator.Config{}, func(s *simulation) {
				s.applyJob(nil, attributes)
				s.Sim.InjectFault(simulator.Fault{Op: simulator.OpSnapshot, Status: status, Message: "Bad value " + secret})
				s.applySnapshot()
				assertNoSecret(s.T, s.output)
				acctest.AssertContains(s, s.output, "message is omitted")
			})
		}
	}
}

func TestSnapshot_DelaysUpdateAndDrain(t *testing.T) {
	version2 := protocol.Config{"parameters": map[string]any{"version": "2"}}
	for name, c := range map[string]struct {
		run      func(*simulation, *protocol.Instance)
		expected []string
	}{
		"update": {func(s *simulation, state *protocol.Instance) {
			s.startSlowSnapshot(state.GetString("job_id"))
			s.applyJob(state, version2)
		}, []string{"UPDATED", "RUNNING"}},
		"snapshot starts just before the update": {func(s *simulation, state *protocol.Instance) {
			s.Intercept = func(request *http.Request) (*http.Response, error) {
				if strings.HasSuffix(request.URL.Path, ":launch") && len(s.Sim.Snapshots()) == 0 {
					s.startSlowSnapshot(state.GetString("job_id"))
				}
				return s.Sim.Transport().RoundTrip(request)
			}
			s.applyJob(state, version2)
		}, []string{"UPDATED", "RUNNING"}},
		"drain": {func(s *simulation, state *protocol.Instance) {
			s.startSlowSnapshot(state.GetString("job_id"))
			s.apply("beam_dataflow_job", state, nil)
		}, []string{"DRAINED"}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, simulator.Config{}, func(s *simulation) {
				c.run(s, s.applyJob(nil, nil))
				acctest.AssertEqual(s, "jobs after: "+s.output, s.Sim.ListJobStates(), c.expected)
				acctest.AssertEqual(s, "snapshot", s.Sim.Snapshots()[0].State, "READY")
			})
		})
	}
}

func TestRestore_FailsPlanAfterPubsubSnapshotExpires(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		s.applyJob(nil, nil)
		snapshotID := s.applySnapshot().GetString("id")
		config := protocol.Config{
			"sdk": "python", "runner": "dataflow", "streaming": true, "command": []any{"true"}, "create_from_snapshot": snapshotID,
		}
		driver := protocol.NewDriver(s, s.Sim.Transport(), "beam_pipeline_job", nil)
		driver.Plan(nil, config)
		acctest.AssertEqual(s, "errors before the expiry", driver.Errors, nil)

		s.Sim.ExpirePubsubSnapshot(snapshotID)
		driver.Plan(nil, config)
		acctest.AssertContains(s, strings.Join(driver.Errors, "\n"), "whose Pub/Sub snapshot expired at 2000-01-01")
	})
}
