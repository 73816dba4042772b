package simulator_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestFault_TriggersBeforeOrAfterHandler(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.InjectFault(simulator.Fault{Op: simulator.OpLaunch, JobName: "a", Skip: 1, Times: 1, Status: 403, Message: "Denied."})
		f.InjectFault(simulator.Fault{JobName: "b", After: true})
		f.InjectFault(simulator.Fault{JobName: "c", After: true, Drop: true})
		f.requireNoError(getError(f.launchBatchJob("a")))
		f.assertAPIError(getError(f.launchBatchJob("a")), 403, "Denied.")
		f.requireNoError(getError(f.launchBatchJob("a")))
		f.assertAPIError(getError(f.launchBatchJob("b")), 503, "")
		f.assertEqual(errors.Is(getError(f.launchBatchJob("c")), io.ErrUnexpectedEOF), true)
		f.assertEqual(len(f.Jobs()), 4)
		failedCall := f.Calls()[3]
		f.assertEqual([]any{failedCall.Op, failedCall.JobName, failedCall.JobID, failedCall.Status},
			[]any{simulator.OpLaunch, "b", f.Jobs()[2].ID, 503})
		f.ClearFaults()
		f.requireNoError(getError(f.launchBatchJob("b")))
	})
}

func TestFault_ProbabilityIsSeeded(t *testing.T) {
	var failures [2][]int
	for run := range failures {
		runSimulation(t, config{}, func(f fixture) {
			f.InjectFault(simulator.Fault{Probability: 0.1, Seed: 7})
			for i := range 500 {
				if getError(f.api.Jobs.List(project, region).Do()) != nil {
					failures[run] = append(failures[run], i)
				}
			}
			f.assertEqual(len(failures[run]) > 30 && len(failures[run]) < 70, true)
			f.assertEqual(failures[run], failures[0])
		})
	}
}

func TestFault_DelayAddsToLatencyAndObeysContext(t *testing.T) {
	runSimulation(t, config{Latency: time.Second}, func(f fixture) {
		f.InjectFault(simulator.Fault{Delay: time.Minute})
		start := time.Now()
		f.requireNoError(getError(f.launchBatchJob("a")))
		f.assertEqual(time.Since(start), time.Minute+time.Second)

		ctx, cancel := context.WithTimeout(f.Context(), 2*time.Second)
		defer cancel()
		f.assertEqual(errors.Is(getError(f.api.Jobs.List(project, region).Context(ctx).Do()), context.DeadlineExceeded), true)
	})
}

func TestFault_DropClosesTCPConnection(t *testing.T) {
	sim := simulator.New(config{})
	sim.InjectFault(simulator.Fault{Drop: true})
	server := httptest.NewServer(sim)
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/token", nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := server.Client().Do(request)
	if err == nil {
		t.Fatal(response.Status, response.Body.Close())
	}
}

func TestToken_IsIssuedAtEachEndpoint(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.assertContains(f.requireResponse("POST", "/token", "grant_type=refresh_token"), `"access_token":"simulated-token"`)
		f.assertContains(f.requireResponse("GET", "/computeMetadata/v1/instance/service-accounts/default/token", ""), `"expires_in":3600`)
		f.assertContains(f.requireResponse("POST", "/v1/projects/-/serviceAccounts/a@b:generateAccessToken", "{}"),
			`"accessToken":"simulated-token:a@b"`)
		f.assertEqual(f.CountCalls(simulator.OpToken), 3)
	})
}
