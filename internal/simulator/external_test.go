package simulator_test

import (
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestUpdateJobExternally_ChangesOnlyEditedFields(t *testing.T) {
	for kind, launch := range map[string]func(fixture) string{
		"flex": func(f fixture) string {
			return f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{
				JobName: "orders", Parameters: stringMap{"topic": "sales", "shards": "2", "maxNumWorkers": "4"},
				Environment: &flexEnv{Subnetwork: "old", MachineType: "n2", AdditionalUserLabels: stringMap{"team": "data", "hash": "a"}},
			}))
		},
		"program": func(f fixture) string {
			job, err := f.api.Jobs.Create(project, region, &dataflow.Job{
				Name: "orders", Type: "JOB_TYPE_STREAMING", Labels: stringMap{"team": "data", "hash": "a"},
				Environment: &dataflow.Environment{
					SdkPipelineOptions: []byte(`{"options": {"topic": "sales", "shards": 2, "maxNumWorkers": 4}}`),
					WorkerPools:        []*dataflow.WorkerPool{{Subnetwork: "old", MachineType: "n2"}},
				},
			}).Do()
			f.requireNoError(err)
			return job.Id
		},
	} {
		t.Run(kind, func(t *testing.T) {
			runSimulation(t, config{}, func(f fixture) {
				old := launch(f)
				id := f.requireJobID(f.UpdateJobExternally(old, func(request *simulator.ExternalLaunch) {
					delete(request.Parameters, "topic")
					delete(request.Labels, "hash")
					request.Environment.Subnetwork, request.Environment.ServiceAccountEmail = "", "ci@example.com"
				}))
				f.assertState(old, "UPDATED")
				job := f.inspectJob(id)
				f.assertEqual([]stringMap{job.Parameters, job.Labels}, []stringMap{{"shards": "2", "maxNumWorkers": "4"}, {"team": "data"}})
				env := f.getJob(id, "DESCRIPTION").Environment
				f.assertEqual([]string{env.WorkerPools[0].Subnetwork, env.WorkerPools[0].MachineType, env.ServiceAccountEmail},
					[]string{"", "n2", "ci@example.com"})
				f.assertContains(string(env.SdkPipelineOptions), `"shards":2`)
				f.assertEqual(f.getJob(old, "DESCRIPTION").Environment.WorkerPools[0].Subnetwork, "old")
			})
		})
	}
}

func TestUnknownState_PersistsUntilReleased(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		old := f.startStreamingJob()
		f.AddScript(simulator.Script{HoldInState: "WARMING"})
		id := f.requireJobID(f.launchStreamingJob(true))
		time.Sleep(time.Hour)
		f.assertState(id, "WARMING")
		f.assertState(old, "RUNNING")
		f.ReleaseJob(id)
		f.assertState(id, "RUNNING")
		f.assertState(old, "UPDATED")
		f.SetState(id, "MIGRATING")
		time.Sleep(time.Hour)
		f.assertState(id, "MIGRATING")
	})
}

func TestSetJobHidden_OmitsRunningJobFromAPI(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		id := f.startStreamingJob()
		f.SetJobHidden(id, true)
		f.assertAPIError(getError(f.api.Jobs.Get(project, region, id).Do()), 404, id)
		f.assertEqual(f.requireResponse("GET", regionalPath+"jobs", ""), "{}")
		f.SetJobHidden(id, false)
		f.assertState(id, "RUNNING")
	})
}

func TestExternalChanges_MakeNoAPICalls(t *testing.T) {
	runSimulation(t, config{}, func(f fixture) {
		f.AddScript(simulator.Script{FailStart: "Only for the API."})
		old := f.requireJobID(f.LaunchExternalJob(simulator.ExternalLaunch{Project: project, Name: "orders", Template: flexTemplate}))
		id := f.requireJobID(f.LaunchExternalJob(simulator.ExternalLaunch{Project: project, Name: "orders", Update: true}))
		f.ScaleJob(id, 7)
		f.assertEqual(f.inspectJob(old).ReplacedBy, id)
		f.assertEqual(f.inspectJob(id).MaxWorkers, int64(7))
		f.SetState(id, "JOB_STATE_FAILED")
		f.PurgeJob(old)
		f.assertEqual(len(f.Calls()), 0)
		f.assertEqual(f.getErrorMessage(id), "Workflow failed.")
		f.assertAPIError(getError(f.api.Jobs.Get(project, region, old).Do()), 404, old)
	})
}
