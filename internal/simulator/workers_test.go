package simulator_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// listMessages reads every page of call.
func (f fixture) listMessages(call *dataflow.ProjectsLocationsJobsMessagesListCall) (messages []*dataflow.JobMessage) {
	f.Helper()
	f.requireNoError(call.Pages(f.Context(), func(page *dataflow.ListJobMessagesResponse) error {
		messages = append(messages, page.JobMessages...)
		return nil
	}))
	return messages
}

func (f fixture) newMessagesCall(id, importance string) *dataflow.ProjectsLocationsJobsMessagesListCall {
	return f.api.Jobs.Messages.List(project, region, id).MinimumImportance("JOB_MESSAGE_" + importance)
}

func (f fixture) countMessages(id, importance, text string) int {
	f.Helper()
	return len(slices.DeleteFunc(f.listMessages(f.newMessagesCall(id, importance)), func(m *dataflow.JobMessage) bool {
		return !strings.Contains(m.MessageText, text)
	}))
}

// getMetric returns the first value of a metric, or -1 if the job does not report it.
func (f fixture) getMetric(id, name string) float64 {
	f.Helper()
	response, err := f.api.Jobs.GetMetrics(project, region, id).Do()
	f.requireNoError(err)
	for _, metric := range response.Metrics {
		if value, ok := metric.Scalar.(float64); ok && metric.Name.Name == name {
			return value
		}
	}
	return -1
}

// isProcessing reports whether the job's default counter grows within one second.
func (f fixture) isProcessing(id string) bool {
	f.Helper()
	before := f.getMetric(id, simulator.DefaultCounter)
	time.Sleep(time.Second)
	return f.getMetric(id, simulator.DefaultCounter) > before
}

func TestWorkers_BecomeReadyAfterRunning(t *testing.T) {
	runSimulation(t, config{WorkerStartup: 4 * time.Minute}, func(f fixture) {
		id := f.requireJobID(f.launchStreamingJob(false))
		f.assertState(id, "RUNNING")
		f.assertEqual(f.countMessages(id, "DETAILED", simulator.ReadinessMessage), 0)
		f.assertEqual(f.getMetric(id, "CurrentVcpuCount"), -1.0)
		time.Sleep(4 * time.Minute)
		f.assertEqual(f.countMessages(id, "BASIC", simulator.ReadinessMessage), 1)

		response, err := f.newMessagesCall(id, "ERROR").Do()
		f.requireNoError(err)
		lastEvent := response.AutoscalingEvents[len(response.AutoscalingEvents)-1]
		f.assertEqual([]any{len(response.JobMessages), lastEvent.EventType, lastEvent.CurrentNumWorkers},
			[]any{0, "CURRENT_NUM_WORKERS_CHANGED", int64(1)})
	})
}

func TestWorkers_ScriptsOnStreamingJob(t *testing.T) {
	type observation struct {
		State                      string
		Ready, Processing, Healthy bool
		ErrorCount                 int
	}
	for name, test := range map[string]struct {
		script   simulator.Script
		expected observation // 65 seconds after the launch
	}{
		"healthy":        {simulator.Script{}, observation{"RUNNING", true, true, true, 0}},
		"idle":           {simulator.Script{Idle: true}, observation{"RUNNING", true, false, true, 0}},
		"slow":           {simulator.Script{SlowWorkers: time.Hour}, observation{"RUNNING", false, false, false, 0}},
		"never start":    {simulator.Script{WorkersNeverStart: true}, observation{"RUNNING", false, false, false, 0}},
		"stockout":       {simulator.Script{WorkerPoolError: "QUOTA_EXCEEDED"}, observation{"FAILED", false, false, false, 1}},
		"throw":          {simulator.Script{WorkerError: "NPE"}, observation{"RUNNING", true, false, false, 7}},
		"throw later":    {simulator.Script{WorkerError: "NPE", WorkerErrorDelay: time.Minute}, observation{"RUNNING", true, false, false, 1}},
		"throw not yet":  {simulator.Script{WorkerError: "NPE", WorkerErrorDelay: time.Hour}, observation{"RUNNING", true, true, true, 0}},
		"late failure":   {simulator.Script{FailAfter: time.Minute}, observation{"FAILED", true, false, false, 1}},
		"no failure yet": {simulator.Script{FailAfter: time.Hour}, observation{"RUNNING", true, true, true, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			runSimulation(t, config{}, func(f fixture) {
				f.AddScript(test.script)
				id := f.requireJobID(f.launchStreamingJob(false))
				time.Sleep(65 * time.Second)
				job := f.inspectJob(id)
				f.assertEqual(observation{
					State: strings.TrimPrefix(job.State, "JOB_STATE_"), Healthy: job.Healthy, Processing: f.isProcessing(id),
					Ready: f.countMessages(id, "BASIC", simulator.ReadinessMessage) == 1, ErrorCount: f.countMessages(id, "ERROR", ""),
				}, test.expected)
			})
		})
	}
}

func TestWorkers_BatchJobFailsWithoutWorkingWorkers(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{JobName: "stuck", WorkersNeverStart: true})
		f.AddScript(simulator.Script{JobName: "throwing", WorkerError: "NPE"})
		stuck, throwing := f.requireJobID(f.launchBatchJob("stuck")), f.requireJobID(f.launchBatchJob("throwing"))
		f.assertState(throwing, "FAILED")
		f.assertEqual(f.countMessages(throwing, "ERROR", "Error message from worker: NPE"), 4)
		f.assertState(stuck, "RUNNING")
		time.Sleep(time.Hour)
		f.assertContains(f.getErrorMessage(stuck), "appears to be stuck")
	})
}

func TestScriptJob_AffectsRunningJobUntilItEnds(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		time.Sleep(time.Hour)
		f.ScriptJob(id, simulator.Script{WorkerError: "NPE", FailAfter: 25 * time.Second})
		time.Sleep(time.Hour)
		f.assertState(id, "FAILED")
		f.assertEqual(f.countMessages(id, "ERROR", "NPE"), 3)
		f.assertEqual(f.getMetric(id, "ElementCount"), float64(time.Hour.Milliseconds()))
	})
}

func TestMetrics_HaveTentativeDuplicatesAndHonourStartTime(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{Counters: []string{"rows"}, Idle: true})
		id := f.startStreamingJob()
		time.Sleep(time.Minute)
		listTentative := func(startTime time.Time) (values []string) {
			response, err := f.api.Jobs.GetMetrics(project, region, id).StartTime(startTime.Format(time.RFC3339)).Do()
			f.requireNoError(err)
			for _, metric := range response.Metrics {
				if metric.Name.Origin == "user" && metric.Name.Name == "rows" {
					values = append(values, metric.Name.Context["tentative"])
				}
			}
			return values
		}
		f.assertEqual(listTentative(time.Now().Add(-time.Minute)), []string{"", "true"})
		f.assertEqual(listTentative(time.Now()), []string(nil))
	})
}

func TestMessages_MergeStoredAndRepeatedErrorsAcrossPages(t *testing.T) {
	runSimulation(t, config{PageSize: 2}, func(f fixture) {
		f.AddScript(simulator.Script{WorkerError: "NPE"})
		id, start := f.startStreamingJob(), time.Now()
		time.Sleep(15 * time.Second)
		f.AddJobMessages(id, "ERROR", "a", "b")
		f.AddJobMessages(id, "WARNING", "filtered")
		time.Sleep(365 * 24 * time.Hour)

		listRange := func(from, to time.Duration) (texts []string) {
			seenIDs := map[string]bool{}
			call := f.newMessagesCall(id, "ERROR").StartTime(start.Add(from).Format(time.RFC3339)).EndTime(start.Add(to).Format(time.RFC3339))
			for _, m := range f.listMessages(call) {
				texts, seenIDs[m.Id] = append(texts, strings.TrimPrefix(m.MessageText, "Error message from worker: ")), true
			}
			f.assertEqual(len(seenIDs), len(texts))
			return texts
		}
		f.assertEqual(listRange(10*time.Second, 40*time.Second), []string{"NPE", "a", "b", "NPE", "NPE"})
		f.assertEqual(listRange(time.Since(start)-20*time.Second, time.Since(start)+time.Hour), []string{"NPE", "NPE"})
		f.assertAPIError(getError(f.newMessagesCall(id, "ERROR").PageToken("-1-0").Do()), 400, "pageToken")
	})
}

func TestSetEndlessPages_NeverRepeatsOrOmitsToken(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.SetEndlessPages(true)
		var jobsToken, messagesToken string
		for pageIndex := range 3 {
			jobs, err := f.api.Jobs.List(project, region).PageToken(jobsToken).Do()
			f.requireNoError(err)
			messages, err := f.newMessagesCall(id, "BASIC").PageToken(messagesToken).Do()
			f.requireNoError(err)
			f.assertEqual([]bool{len(jobs.Jobs) > 0, len(messages.JobMessages) > 0}, []bool{pageIndex == 0, pageIndex == 0})
			f.assertEqual(slices.Contains([]string{"", jobsToken}, jobs.NextPageToken), false)
			f.assertEqual(slices.Contains([]string{"", messagesToken}, messages.NextPageToken), false)
			jobsToken, messagesToken = jobs.NextPageToken, messages.NextPageToken
		}
	})
}
