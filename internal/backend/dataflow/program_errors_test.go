package dataflow

import "testing"

func TestFindTransientError_RecognizesEachSDK(t *testing.T) {
	for output, expected := range map[string]string{
		"google.api_core.exceptions.DeadlineExceeded: 504 POST https://example/v1b3/projects/p/jobs":                 "HTTP 504",
		"google.api_core.exceptions.ServiceUnavailable: 503 POST":                                                    "HTTP 503",
		"google.api_core.exceptions.Unknown: 500 POST":                                                               "HTTP 500",
		"apitools.base.py.exceptions.BadStatusCodeError: HttpError accessing <url>: response: <{'status': '502'}>":   "HTTP 502",
		"Caused by: com.google.api.client.googleapis.json.GoogleJsonResponseException: 504 Gateway Timeout":          "HTTP 504",
		"Failed to execute job: googleapi: Error 504: Deadline exceeded":                                             "HTTP 504",
		"Failed to execute job: googleapi: got HTTP response code 502 with body: <html>":                             "HTTP 502",
		`Failed to execute job: Post "https://example/v1b3/projects/p/locations/r/jobs?alt=json": EOF`:               "a lost connection",
		"Failed to create a workflow job\nCaused by: java.net.SocketTimeoutException: Read timed out":                "a lost connection",
		"line 9, in submit_job_description\nrequests.exceptions.ConnectionError: ('Connection aborted.', OSError())": "a lost connection",
		"google.api_core.exceptions.BadRequest: 400 POST":                                                            "",
		"googleapi: Error 501: Not implemented":                                                                      "",
		`Post "https://example/schemas": EOF`:                                                                        "",
		"java.net.SocketTimeoutException: connect timed out":                                                         "",
	} {
		if actual := findTransientError(output); actual != expected {
			t.Errorf("%s: actual %q, expected %q", output, actual, expected)
		}
	}
}
