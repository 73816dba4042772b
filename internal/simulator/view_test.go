package simulator_test

import (
	"fmt"
	"testing"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestGet_ResponseSizesMatchRecordings(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		path := regionalPath + "jobs/" + f.startStreamingJob()
		for query, expected := range map[string][2]int{"": {6_000, 7_000}, "?view=JOB_VIEW_ALL": {45_000, 55_000}} {
			if size := len(f.requireResponse("GET", path+query, "")); size < expected[0] || size > expected[1] {
				f.Errorf("%q is %d bytes, expected %v", query, size, expected)
			}
		}
	})
}

func TestGet_ClassicParametersOnlyInDisplayData(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.assertEqual(len(f.getJob(id, "SUMMARY").Environment.SdkPipelineOptions), 0)
		job := f.getJob(id, "DESCRIPTION")
		f.assertContains(string(job.Environment.SdkPipelineOptions), `"topic":null`)
		f.assertContains(string(job.Environment.SdkPipelineOptions), `"gs://example-templates-us-central1/orders"`)
		data := job.PipelineDescription.DisplayData
		f.assertEqual(data[len(data)-1], &dataflow.DisplayData{Key: "topic", StrValue: "sales"})
		f.assertEqual(job.Labels["goog-dataflow-provided-template-type"], "legacy")

		f.SetSparse(true)
		f.assertEqual(f.requireResponse("GET", regionalPath+"jobs/"+id+"?view=JOB_VIEW_ALL&fields=name,type,environment", ""),
			`{"name":"orders"}`)
	})
}

func TestGet_FlexOptionsUseSDKNamesAndTypes(t *testing.T) {
	for sdk, expected := range map[string]string{"JAVA": `"maxNumWorkers":4,"shards":3`, "PYTHON": `"max_num_workers":4,"shards":3`} {
		runSimulation(t, config{}, func(f fixture) {
			f.PutTemplate(flexTemplate, simulator.Template{Flex: true, SDK: sdk, NoMetadata: true})
			id := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{
				JobName: "a", Parameters: stringMap{"shards": "3"}, Environment: &flexEnv{MaxWorkers: 4},
			}))
			const fields = "environment/sdkPipelineOptions/options(shards,max_num_workers)"
			f.assertEqual(f.requireResponse("GET", regionalPath+"jobs/"+id+"?view=JOB_VIEW_DESCRIPTION&fields="+fields, ""),
				`{"environment":{"sdkPipelineOptions":{"options":{`+expected+`}}}}`)
		})
	}
}

func TestGet_IsScopedToRegion(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.assertAPIError(getError(f.api.Jobs.Get(project, "europe-west1", id).Do()), 404, id)
		f.requireNoError(getError(f.api.Jobs.Get(project, "unknown-region", id).Do()))
		f.assertContains(f.requireResponse("GET", "/v1b3/projects/"+project+"/jobs/"+id, ""), id)
	})
}

func TestList_PagesNewestFirstAndFilters(t *testing.T) {
	runSimulation(t, config{PageSize: 2}, func(f fixture) {
		f.assertEqual(f.requireResponse("GET", regionalPath+"jobs", ""), "{}")
		for i := range 4 {
			f.requireJobID(f.launchBatchJob(fmt.Sprint("done-", i)))
		}
		f.startStreamingJob()
		var pages [][]string
		f.requireNoError(f.api.Jobs.List(project, region).PageSize(50).Pages(f.Context(), func(page *dataflow.ListJobsResponse) error {
			var names []string
			for _, job := range page.Jobs {
				f.assertEqual([]any{job.Labels, job.Environment}, []any{stringMap(nil), (*dataflow.Environment)(nil)})
				names = append(names, job.Name)
			}
			pages = append(pages, names)
			return getError(f.launchBatchJob("concurrent"))
		}))
		f.assertEqual(pages, [][]string{{"orders", "done-3"}, {"done-2", "done-1"}, {"done-0"}})

		const names = "&fields=jobs(name),nextPageToken"
		f.assertEqual(f.requireResponse("GET", regionalPath+"jobs?filter=ACTIVE"+names, ""), `{"jobs":[{"name":"orders"}]}`)
		f.assertEqual(f.requireResponse("GET", regionalPath+"jobs?name=done-1"+names, ""), `{"jobs":[{"name":"done-1"}]}`)
		f.assertEqual(f.requireResponse("GET", "/v1b3/projects/"+project+"/jobs:aggregated?filter=ACTIVE&name=x"+names, ""),
			`{"jobs":[{"name":"orders"}]}`)
		f.SetPartialLists(true)
		f.assertEqual(f.requireResponse("GET", regionalPath+"jobs", ""), `{"failedLocation":[{"name":"us-central1"}]}`)
	})
}

func TestGet_ReportsScriptedSDKSupport(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.assertEqual(f.getJob(id, "SUMMARY").JobMetadata.SdkVersion.SdkSupportStatus, "SUPPORTED")
		f.ScriptJob(id, simulator.Script{
			SDKSupportStatus: "UNSUPPORTED", SDKBugs: []simulator.SDKBug{{Type: "DATALOSS", Severity: "SEVERE", URI: "u"}},
		})
		version := f.getJob(id, "SUMMARY").JobMetadata.SdkVersion
		f.assertEqual([]any{version.SdkSupportStatus, version.Bugs},
			[]any{"UNSUPPORTED", []*dataflow.SdkBug{{Type: "DATALOSS", Severity: "SEVERE", Uri: "u"}}})
	})
}
