package gcp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"terraform.local/terraform-provider-beam/internal/gcp"
)

func TestListJobs_Pagination(t *testing.T) {
	const partial = `200 {"jobs": [{"id": "x"}], "failedLocation": [{"name": "us-central1"}]}`
	for name, c := range map[string]struct {
		responses         []string
		name, ids, tokens string
		incomplete        bool
	}{
		"no jobs": {responses: []string{"200 {}"}},
		"pages, one of them empty": {
			responses: []string{
				`200 {"jobs": [{"id": "a"}], "nextPageToken": "p"}`, `200 {"nextPageToken": "q"}`,
				`200 {"jobs": [{"id": "a"}, null, {}, {"id": "b"}]}`,
			},
			ids: "ab", tokens: "pq",
		},
		"a page that fails is read again": {
			responses: []string{`200 {"jobs": [{"id": "a"}], "nextPageToken": "p"}`, "503", partial, `200 {"jobs": [{"id": "b"}]}`},
			ids:       "ab", tokens: "ppp",
		},
		"the name is matched exactly": {
			responses: []string{`200 {"jobs": [{"id": "a", "name": "orders-v2"}, {"id": "b", "name": "orders"}]}`}, name: "orders", ids: "b",
		},
		"always partial":    {responses: []string{partial}, incomplete: true},
		"no body":           {responses: []string{"204"}, incomplete: true},
		"HTML from a proxy": {responses: []string{"200 <html>"}, incomplete: true},
		"repeated page token": {
			responses: []string{`200 {"nextPageToken": "p"}`, `200 {"nextPageToken": "q"}`, `200 {"nextPageToken": "p"}`},
			tokens:    "pq", incomplete: true,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, transport := newScriptedClient(c.responses...)
			jobs, err := client.ListJobs(t.Context(), testLocation, gcp.ActiveJobs, c.name)
			var ids, tokens string
			for _, job := range jobs {
				ids += job.Id
			}
			for _, request := range transport.requests {
				query := request.URL.Query()
				tokens += query.Get("pageToken")
				if query.Get("filter") != "ACTIVE" || query.Get("name") != c.name {
					t.Errorf("%s: requested %s", name, request.URL)
				}
			}
			if ids != c.ids || tokens != c.tokens || (err != nil) != c.incomplete || errors.Is(err, gcp.ErrIncomplete) != c.incomplete {
				t.Errorf("%s: jobs %q from pages %q, with error %v", name, ids, tokens, err)
			}
		})
	}
}

func TestListErrorMessages_ReturnsLastDistinctMessages(t *testing.T) {
	page := func(next string, texts ...string) string {
		return fmt.Sprintf(`200 {"nextPageToken": %q, "jobMessages": [null, {"messageText": "%s"}]}`,
			next, strings.Join(texts, `"}, {"messageText": "`))
	}
	client, _ := newScriptedClient(page("p", "a", "b", "c"), `200 {"nextPageToken": "q"}`, page("", "c ", "", "d", "e", "f"))
	messages, err := client.ListErrorMessages(t.Context(), testLocation, "1")
	if diff := cmp.Diff([]string{"b", "c", "d", "e", "f"}, messages); diff != "" || err != nil {
		t.Error(diff, err)
	}

	client, transport := newScriptedClient(page("more", "a"))
	if messages, err = client.ListErrorMessages(t.Context(), testLocation, "1"); len(messages) != 1 || !errors.Is(err, gcp.ErrIncomplete) {
		t.Errorf("a repeated page token returned %q, %v", messages, err)
	}
	transport.expectRequests(t, 2)
}

func TestDescribeJob_FallsBackToDefaultView(t *testing.T) {
	client, transport := newScriptedClient(`400 {"error": {"status": "FAILED_PRECONDITION"}}`, `200 {"currentState": "JOB_STATE_FAILED"}`)
	job, err := client.DescribeJob(t.Context(), testLocation, "1")
	if err != nil || job.Id != "1" || job.CurrentState != "JOB_STATE_FAILED" {
		t.Fatalf("actual %+v, %v", job, err)
	}
	first, second := transport.requests[0].URL.Query(), transport.requests[1].URL.Query()
	if first.Get("view") != "JOB_VIEW_DESCRIPTION" || second.Has("view") {
		t.Errorf("requested %v, then %v", first, second)
	}
}

func TestResponse_MalformedBodyIsSuccessOrTransient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, call := range idempotentCalls {
			for _, response := range []string{
				"204", "200", "200 null", "200 {}", "200 []", `200 "text"`, "200 <html>", `200 {"id": 1, "jobs": 1}`, `200 {"snapshots": [null]}`,
			} {
				client, _ := newScriptedClient(response)
				if err := call(t.Context(), client); err != nil && (!gcp.IsTransient(err) || err.Error() == "EOF") {
					t.Errorf("%s after %s: %v", name, response, err)
				}
			}
		}
	})
}

func TestError_Message(t *testing.T) {
	const violation = `"details": [{"parameterViolations": [{"parameter": "input", "description": "Missing"}]}]`
	for response, expected := range map[string]string{
		`403 {"error": {"code": 403, "status": "PERMISSION_DENIED", "message": "No access. "}}`: "HTTP 403 PERMISSION_DENIED: No access.",
		`400 {"error": {"message": "Invalid.", ` + violation + `}}`:                             "HTTP 400 Bad Request: Invalid.\ninput: Missing",
		`400 {"error": {"message": "Invalid.\ninput: Missing", ` + violation + `}}`:             "HTTP 400 Bad Request: Invalid.\ninput: Missing",
		"404":                                 "HTTP 404 Not Found",
		"403 x" + strings.Repeat("é", 10_000): "HTTP 403 Forbidden: x" + strings.Repeat("é", 166) + " [...] " + strings.Repeat("é", 83),
	} {
		client, _ := newScriptedClient(response)
		if _, err := client.GetJob(t.Context(), testLocation, "1"); err == nil || err.Error() != expected {
			t.Errorf("actual %v, expected %s", err, expected)
		}
	}
}

func TestRequest_EscapesPathSegments(t *testing.T) {
	client, transport := newScriptedClient(successResponse)
	_, readErr := client.ReadObject(t.Context(), "", "gs://b/my folder/a+b?c#d%2F")
	_, getErr := client.GetJob(t.Context(), gcp.Location{Project: "example.com:p", Region: "r"}, "../x?y")
	if err := errors.Join(readErr, getErr); err != nil {
		t.Fatal(err)
	}
	for i, expected := range []string{
		"/storage/v1/b/b/o/my%20folder%2Fa%2Bb%3Fc%23d%252F", "/v1b3/projects/example.com%3Ap/locations/r/jobs/..%2Fx%3Fy",
	} {
		if actual := transport.requests[i].URL.EscapedPath(); actual != expected {
			t.Errorf("requested %s, expected %s", actual, expected)
		}
	}
}

func TestReadObject_RejectsOversizedObject(t *testing.T) {
	client, transport := newScriptedClient("200 " + strings.Repeat("x", gcp.MaxObjectSize+1))
	if _, err := client.ReadObject(t.Context(), "", "gs://b/o"); !errors.Is(err, gcp.ErrTooLarge) {
		t.Errorf("actual %v", err)
	}
	transport.expectRequests(t, 1)
}

func TestListObjectNames_Pagination(t *testing.T) {
	const firstPage = `200 {"items": [{"name": "journal/a"}], "nextPageToken": "p"}`
	synctest.Test(t, func(t *testing.T) {
		client, _ := newScriptedClient(firstPage, "200 null", `200 {"nextPageToken": "q"}`, `200 {"items": [{"name": "journal/b"}]}`)
		names, err := client.ListObjectNames(t.Context(), "example-project", "gs://bucket/journal/")
		if diff := cmp.Diff([]string{"a", "b"}, names); diff != "" || err != nil {
			t.Errorf("after a null response: error %v, names (-expected +actual):\n%s", err, diff)
		}

		client, transport := newScriptedClient(firstPage)
		if _, err := client.ListObjectNames(t.Context(), "example-project", "gs://bucket/journal/"); !errors.Is(err, gcp.ErrIncomplete) {
			t.Errorf("a repeated page token returned %v, expected ErrIncomplete", err)
		}
		transport.expectRequests(t, 2, "repeated page token")
	})
}
