package gcp_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
)

var testLocation = gcp.Location{Project: "example-project", Region: "us-central1"}

const (
	connectionDropped = "the connection is lost before the response"
	bodyTruncated     = "the connection is lost within the response body"
	// successResponse is a valid response to every call.
	successResponse = `200 {"id": "1", "job": {"id": "1"}}`
)

// scriptedTransport returns responses, each "STATUS BODY", in order, and then repeats the last one.
type scriptedTransport struct {
	responses []string
	requests  []*http.Request
}

func (s *scriptedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response := s.responses[min(len(s.requests), len(s.responses)-1)]
	s.requests = append(s.requests, r)
	switch response {
	case connectionDropped:
		return nil, io.ErrUnexpectedEOF
	case bodyTruncated:
		body := io.MultiReader(strings.NewReader(`{"id`), iotest.ErrReader(errors.New("stream error")))
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	}
	status, body, _ := strings.Cut(response, " ")
	code, err := strconv.Atoi(status)
	return &http.Response{StatusCode: code, Header: http.Header{"Location": {"/moved"}}, Body: io.NopCloser(strings.NewReader(body))}, err
}

func (s *scriptedTransport) newConfig() gcp.Config {
	return gcp.Config{
		AccessToken: "dummy", Transport: s, DataflowEndpoint: "http://127.0.0.1/v1b3/", StorageEndpoint: "http://127.0.0.1/storage/v1/",
	}
}

func newScriptedClient(responses ...string) (*gcp.Client, *scriptedTransport) {
	transport := &scriptedTransport{responses: responses}
	return gcp.New(transport.newConfig()), transport
}

func (s *scriptedTransport) expectRequests(t *testing.T, expected int, context ...any) {
	t.Helper()
	if len(s.requests) != expected {
		t.Errorf("%v: %d requests, expected %d", context, len(s.requests), expected)
	}
}

func getError[T any](_ T, err error) error { return err }

type clientCall func(context.Context, *gcp.Client) error

var idempotentCalls = map[string]clientCall{
	"GetJob":      func(ctx context.Context, c *gcp.Client) error { return getError(c.GetJob(ctx, testLocation, "1")) },
	"DescribeJob": func(ctx context.Context, c *gcp.Client) error { return getError(c.DescribeJob(ctx, testLocation, "1")) },
	"ListJobs": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.ListJobs(ctx, testLocation, gcp.AllJobs, ""))
	},
	"ListErrorMessages": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.ListErrorMessages(ctx, testLocation, "1"))
	},
	"ReadObject": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.ReadObject(ctx, testLocation.Project, "gs://b/o"))
	},
	"RequestState": func(ctx context.Context, c *gcp.Client) error {
		return c.RequestState(ctx, testLocation, "1", "JOB_STATE_DRAINED")
	},
	"UpdateInFlight": func(ctx context.Context, c *gcp.Client) error {
		return c.UpdateInFlight(ctx, testLocation, "1", &dataflow.RuntimeUpdatableParams{MaxNumWorkers: 3},
			"runtime_updatable_params.max_num_workers")
	},
	"GetSnapshot": func(ctx context.Context, c *gcp.Client) error { return getError(c.GetSnapshot(ctx, testLocation, "1")) },
	"ListSnapshots": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.ListSnapshots(ctx, testLocation, "1"))
	},
	"DeleteSnapshot": func(ctx context.Context, c *gcp.Client) error { return c.DeleteSnapshot(ctx, testLocation, "1") },
}

var nonIdempotentCalls = map[string]clientCall{
	"LaunchClassic": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.LaunchClassic(ctx, testLocation, "gs://b/o", &dataflow.LaunchTemplateParameters{}))
	},
	"LaunchFlex": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.LaunchFlex(ctx, testLocation, &dataflow.LaunchFlexTemplateParameter{}))
	},
	"CreateSnapshot": func(ctx context.Context, c *gcp.Client) error {
		return getError(c.CreateSnapshot(ctx, testLocation, "1", &dataflow.SnapshotJobRequest{}))
	},
}
