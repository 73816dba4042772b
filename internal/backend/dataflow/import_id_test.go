package dataflow_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
)

func TestParseImportID_AcceptsEachForm(t *testing.T) {
	const console = "https://console.cloud.google.com/dataflow/"
	for id, expected := range map[string]string{
		"orders":                 "//orders",
		" 2027-01-04_1-2\r\n":    "//2027-01-04_1-2",
		"p/r/orders":             "p/r/orders",
		"example.com:p/r/orders": "example.com:p/r/orders",

		"projects/p/locations/r/jobs/1":                                      "p/r/1",
		"//dataflow.googleapis.com/projects/p/locations/r/jobs/1":            "p/r/1",
		"https://dataflow.googleapis.com/v1b3/projects/p/locations/r/jobs/1": "p/r/1",

		console + "jobs/r/1": "/r/1",
		console + "jobs/r/1;step=Read;mainTab=JOB_GRAPH?pageState=(%22a%22:1)&project=p#top": "p/r/1",
		console + "jobs/r/1?project=example.com%3Ap":                                         "example.com:p/r/1",
		console + "jobsDetail/locations/r/jobs/1?project=p":                                  "p/r/1",

		"": "", "r/orders": "", "p//orders": "", "p/r/orders/more": "", console + "jobs?project=p": "",
	} {
		actual := ""
		if parsed, err := dataflow.ParseImportID(id); err == nil {
			actual = parsed.Location.Project + "/" + parsed.Location.Region + "/" + parsed.Key
		}
		if actual != expected {
			t.Errorf("%q is read as %q, expected %q", id, actual, expected)
		}
	}
}
