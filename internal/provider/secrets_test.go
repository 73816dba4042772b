package provider_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

const (
	secretPrefix = "hush7c"
	secret       = secretPrefix + "1f-value"
)

func assertNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, secretPrefix) {
		t.Errorf("a secret leaked: %.2000s", text)
	}
}

func decodePrivateState(private []byte) (text string) {
	var values map[string][]byte
	_ = json.Unmarshal(private, &values) // it may be empty
	for _, value := range values {
		text += string(value)
	}
	return text
}

func withWriteOnlyValue(value string, version int) protocol.Config {
	return protocol.Config{"secret_parameters_wo": map[string]any{"authHeader": value}, "secret_parameters_wo_version": version}
}

// importJob returns the imported state, private state and diagnostics as text.
func (h *harness) importJob(resourceType, id string) (text string) {
	response := must(h.server.ImportResourceState(h.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: resourceType, ID: id}))
	for _, imported := range response.ImportedResources {
		text += string(imported.State.MsgPack) + decodePrivateState(imported.Private)
	}
	return text + formatDiagnostics(response.Diagnostics)
}

func TestImport_WithholdsWriteOnlyParameters(t *testing.T) {
	for resourceType, template := range map[string]string{
		"beam_dataflow_job": acctest.ClassicStreaming, "beam_flex_template_job": acctest.FlexStreaming,
	} {
		h := newHarness(t, nil)
		h.configure(block{"access_token": "dummy"})
		config := withWriteOnlyValue(secret, 1)
		config["name"], config[acctest.TemplateAttribute[resourceType]] = "current", template
		driver := protocol.NewDriver(t, h.Transport(), resourceType, nil)
		driver.Apply(t.Context(), driver.Plan(nil, config))
		for name, labels := range map[string]map[string]string{
			"earlier-version": {"terraform-beam-launch": "a"},
			"no-secrets":      {"terraform-beam-launch": "b", "terraform-beam-hash": "c"},
		} {
			must(h.LaunchExternalJob(simulator.ExternalLaunch{
				Project: acctest.Project, Name: name, Template: template, Labels: labels, Parameters: map[string]string{"authHeader": secret},
			}))
		}
		h.RunPendingEvents()

		for _, name := range []string{"current", "earlier-version"} {
			imported := h.importJob(resourceType, name)
			assertNoSecret(t, imported)
			acctest.AssertContains(t, imported, "kept out of state", "authHeader")
			acctest.AssertEqual(t, "state has the marker label", strings.Contains(strings.Split(imported, "{")[0], "terraform-beam-"), false)
		}
		acctest.AssertContains(t, h.importJob(resourceType, "no-secrets"), secret)
	}
}

func TestSecret_ReadOfUnknownJobIsNotQuoted(t *testing.T) {
	h := newHarness(t, nil)
	h.configure(block{"access_token": "dummy"})
	id := must(h.LaunchExternalJob(simulator.ExternalLaunch{Project: acctest.Project, Name: "orders"}))
	h.InjectFault(simulator.Fault{Op: simulator.OpGet, Status: http.StatusBadRequest, Message: "Bad value " + secret})
	for _, output := range []string{h.importJob("beam_dataflow_job", id), h.readDataSource("beam_dataflow_job", block{"job_id": id})} {
		assertNoSecret(t, output)
		acctest.AssertContains(t, output, "HTTP 400", "message is omitted")
	}
}

func TestSecret_InOrdinaryAttributeIsRedactedInEveryOperation(t *testing.T) {
	for name, attributes := range map[string]protocol.Config{
		"parameters":                  {"parameters": map[string]any{"password": secret}},
		"connection string":           {"parameters": map[string]any{"url": "jdbc:mysql://db/orders?password=" + secret}},
		"additional_pipeline_options": {"additional_pipeline_options": []any{"password=" + secret}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, simulator.Config{}, func(s *simulation) {
				const message = "Bad value " + secret
				failNext := func(op simulator.Op) {
					s.Sim.InjectFault(simulator.Fault{Op: op, Status: http.StatusBadRequest, Message: message, Times: 1})
				}
				assertRedacted := func() {
					s.Helper()
					assertNoSecret(s.T, s.output)
					acctest.AssertContains(s, s.output, "Bad value (secret)")
				}
				failNext(simulator.OpLaunch)
				s.applyJob(nil, attributes)
				assertRedacted()

				state := s.applyJob(nil, attributes)
				failNext(simulator.OpGet)
				s.applyJob(state, attributes)
				assertRedacted()

				failNext(simulator.OpStop)
				s.apply("beam_dataflow_job", state, nil)
				assertRedacted()

				failNext(simulator.OpLaunch)
				s.applyJob(state, protocol.Config{"parameters": map[string]any{"version": "2"}})
				assertRedacted()

				s.Sim.AddJobMessages(state.GetString("job_id"), "ERROR", message)
				s.Sim.SetState(state.GetString("job_id"), "FAILED")
				s.applyJob(state, nil)
				assertRedacted()
			})
		})
	}
}

func TestSecret_IsRedactedInValidation(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		for _, padding := range []int{1, 182} { // the message quotes 200 bytes of the value
			s.applyJob(nil, protocol.Config{"dataflow_service_options": []any{strings.Repeat("a", padding) + ",password=" + secret}})
			assertNoSecret(s.T, s.output)
			acctest.AssertContains(s, s.output, "(secret)")
		}
	})
}

func TestSecret_IsRedactedBeforeTruncation(t *testing.T) {
	simulate(t, simulator.Config{}, func(s *simulation) {
		service := s.Sim.Transport()
		for padding := range 40 {
			s.Intercept = func(request *http.Request) (*http.Response, error) {
				if request.Method != http.MethodPost {
					return service.RoundTrip(request)
				}
				body := strings.Repeat(" x", padding) + strings.Repeat(secret+" "+request.Header.Get("Authorization"), 100)
				return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader(body))}, nil
			}
			s.applyJob(nil, withWriteOnlyValue(secret, 1))
			assertNoSecret(s.T, s.output)
			acctest.AssertContains(s, s.output, "(secret) Bearer (secret)", "[...]")
		}
	})
}

func TestSecret_OfPreviousJobIsNotQuotedByFailedUpdate(t *testing.T) {
	sameVersion := withWriteOnlyValue("rotated-value", 1)
	sameVersion["parameters"] = map[string]any{"version": "2"}
	for name, attributes := range map[string]protocol.Config{
		"rotated": withWriteOnlyValue("rotated-value", 2), "same version": sameVersion, "removed": nil,
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, simulator.Config{}, func(s *simulation) {
				state := s.applyJob(nil, withWriteOnlyValue(secret, 1))
				s.Sim.AddScript(simulator.Script{Incompatible: true, EchoPreviousParameters: true, Times: 1})
				s.applyJob(state, attributes)
				assertNoSecret(s.T, s.output)
				acctest.AssertContains(s, s.output, "not compatible", "message is omitted")

				s.Sim.InjectFault(simulator.Fault{Op: simulator.OpLaunch, Status: http.StatusBadRequest, Message: "It was " + secret})
				s.applyJob(state, attributes)
				assertNoSecret(s.T, s.output)
				acctest.AssertContains(s, s.output, "HTTP 400", "message is omitted")
			})
		})
	}
}

func TestExternalUpdate_OfWithheldParameterIsDrift(t *testing.T) {
	attributes := withWriteOnlyValue(secret, 1)
	attributes["parameters"] = map[string]any{"version": "1"}
	for edited, expected := range map[string][]string{"1": {"UPDATED", "RUNNING"}, "2": {"UPDATED", "UPDATED", "RUNNING"}} {
		simulate(t, simulator.Config{}, func(s *simulation) {
			state := s.applyJob(nil, attributes)
			must(s.Sim.UpdateJobExternally(state.GetString("job_id"), func(launch *simulator.ExternalLaunch) {
				launch.Parameters["version"] = edited
			}))
			s.Sim.RunPendingEvents()

			state = s.applyJob(state, attributes)

			acctest.AssertEqual(s, "jobs after an update to version "+edited, s.Sim.ListJobStates(), expected)
			assertNoSecret(s.T, s.output+decodePrivateState(state.Private))
		})
	}
}
