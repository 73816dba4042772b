package gcp_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-beam/internal/gcp"
)

var transientFailures = []string{
	"408", "429", "500", "502 <html>Bad gateway</html>", "503", "504", `499 {"error": {"status": "CANCELLED"}}`,
	connectionDropped, bodyTruncated,
}

func TestRetry_IdempotentCallsRetryTransientErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, call := range idempotentCalls {
			for _, failure := range transientFailures {
				client, transport := newScriptedClient(failure, failure, successResponse)
				if err := call(t.Context(), client); err != nil {
					t.Errorf("%s after %s: %v", name, failure, err)
				}
				transport.expectRequests(t, 3, name, failure)
			}
		}
	})
}

func TestRetry_NonIdempotentCallsAreSentOnce(t *testing.T) {
	for name, call := range nonIdempotentCalls {
		for _, failure := range slices.Concat(transientFailures, []string{"200", "200 {}", "200 null", `200 {"job": {}}`, "200 <html>", "204"}) {
			client, transport := newScriptedClient(failure, successResponse)
			// The error must tell the caller whether the call may have taken effect (transient) or did not (throttled).
			if err := call(t.Context(), client); gcp.IsTransient(err) == (failure == "429") || gcp.IsThrottled(err) != (failure == "429") {
				t.Errorf("%s after %s: %v", name, failure, err)
			}
			transport.expectRequests(t, 1, name, failure)
		}
	}
}

func TestRetry_ClientErrorsAndRedirectsAreNotRetried(t *testing.T) {
	for _, calls := range []map[string]clientCall{idempotentCalls, nonIdempotentCalls} {
		for name, call := range calls {
			for response, code := range map[string]int{"302": 302, "307": 307, "401": 401, "403": 403, "409": 409} {
				client, transport := newScriptedClient(response, successResponse)
				if err := call(t.Context(), client); !gcp.HasCode(err, code) || gcp.IsTransient(err) {
					t.Errorf("%s after %s: %v", name, response, err)
				}
				transport.expectRequests(t, 1, name, response)
			}
		}
	}
}

func TestRetry_Limits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, transport := newScriptedClient("503")
		if _, err := client.GetJob(t.Context(), testLocation, "1"); !gcp.HasCode(err, 503) {
			t.Errorf("a persistent 503 returned %v", err)
		}
		transport.expectRequests(t, 7)

		client, _ = newScriptedClient(append(slices.Repeat([]string{"429"}, 20), successResponse)...)
		if _, err := client.GetJob(t.Context(), testLocation, "1"); err != nil {
			t.Errorf("20 responses with 429 returned %v", err)
		}

		client, _ = newScriptedClient("429")
		if _, err := client.GetJob(t.Context(), testLocation, "1"); !gcp.IsThrottled(err) {
			t.Errorf("a persistent 429 returned %v", err)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := client.GetJob(ctx, testLocation, "1"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("an expired context returned %v", err)
		}
	})
}

func TestRetry_ThrottledResponseResetsFailureCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, transport := newScriptedClient(append(slices.Repeat([]string{"503", "429"}, 10), successResponse)...)
		if _, err := client.GetJob(t.Context(), testLocation, "1"); err != nil {
			t.Errorf("alternating 503 and 429 returned %v", err)
		}
		transport.expectRequests(t, 21)
	})
}
