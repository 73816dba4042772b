package simulator_test

import (
	"strings"
	"testing"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestSwitch_InvertsAssumedBehaviour(t *testing.T) {
	acceptsLaunch := func(parameters, labels stringMap) func(fixture) bool {
		return func(f fixture) bool {
			env := &dataflow.RuntimeEnvironment{AdditionalUserLabels: labels}
			return getError(f.launchClassic(streamingTemplate, dataflow.LaunchTemplateParameters{
				JobName: "a", Parameters: parameters, Environment: env,
			})) == nil
		}
	}
	describesFailedStart := func(f fixture) bool {
		f.AddScript(simulator.Script{FailStart: "No."})
		return getError(f.api.Jobs.Get(project, region, f.startStreamingJob()).View("JOB_VIEW_DESCRIPTION").Fields("id").Do()) == nil
	}
	isListed := func(name string) func(fixture) bool {
		return func(f fixture) bool {
			f.startStreamingJob()
			return f.requireResponse("GET", regionalPath+"jobs?name="+name, "") != "{}"
		}
	}
	flexUpdate := dataflow.LaunchFlexTemplateParameter{JobName: "orders", Update: true}
	getQueuedJob := func(f fixture) *dataflow.Job {
		f.AddScript(simulator.Script{HoldStart: true})
		env := &flexEnv{AdditionalUserLabels: stringMap{"team": "data"}}
		return f.getJob(f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "a", Environment: env})), "SUMMARY")
	}
	launchWithOption := func(f fixture, item string) (string, error) {
		env := &dataflow.RuntimeEnvironment{AdditionalPipelineOptions: []string{item}}
		return f.launchClassic(batchTemplate, dataflow.LaunchTemplateParameters{JobName: "a", Environment: env})
	}
	updateWith := func(f fixture, options string) string {
		f.startParallelTarget()
		return f.requireJobID(f.launchParallelUpdate("orders", options))
	}
	logsReadiness := func(f fixture) bool {
		return f.countMessages(updateWith(f, ""), "BASIC", simulator.ReadinessMessage) == 1
	}
	startScheduledJob := func(f fixture) string {
		id := f.startStreamingJob()
		f.requireNoError(f.setSchedules(id, newSchedule("a", 3)))
		return id
	}

	for name, test := range map[string]struct {
		switched        config
		probe           func(fixture) bool
		expectedDefault bool
	}{
		"undeclared":     {config{AcceptUndeclaredParameters: true}, acceptsLaunch(stringMap{"other": "x"}, nil), false},
		"unlisted":       {config{RefuseUnlistedParameters: true}, acceptsLaunch(stringMap{"hidden": "x"}, nil), true},
		"partial match":  {config{RegexesMatchAnywhere: true}, acceptsLaunch(stringMap{"topic": "a1"}, nil), false},
		"label key":      {config{AnyLabelKeyStart: true}, acceptsLaunch(nil, stringMap{"1st": "x"}), false},
		"description":    {config{DescribeFailedStart: true}, describesFailedStart, false},
		"fields":         {config{FieldsAvoidFailedStart: true}, describesFailedStart, false},
		"list name":      {config{ListIgnoresName: true}, isListed("other"), false},
		"list lag":       {config{ListLag: time.Second}, isListed("orders"), true},
		"no flex target": {config{FlexUpdateFailsLate: true}, func(f fixture) bool { return getError(f.launchFlex(flexUpdate)) == nil }, false},
		"queued link": {config{LinkQueuedReplacement: true}, func(f fixture) bool {
			old := f.startStreamingJob()
			f.AddScript(simulator.Script{HoldStart: true})
			return f.getJob(f.requireJobID(f.launchFlex(flexUpdate)), "SUMMARY").ReplaceJobId == old
		}, false},
		"early drain": {config{DrainWhileStarting: true}, func(f fixture) bool {
			f.AddScript(simulator.Script{SlowStart: time.Hour})
			id := f.requireJobID(f.launchStreamingJob(false))
			accepted := f.requestState(id, "DRAINED") == nil
			f.RunPendingEvents()
			return accepted && !f.inspectJob(id).Active()
		}, false},
		"empty value": {config{RefuseEmptyInFlightValues: true}, func(f fixture) bool {
			return f.scaleJob(f.startStreamingJob(), "min_num_workers", dataflow.RuntimeUpdatableParams{}) == nil
		}, true},
		"worker pool": {config{InFlightRewritesEnvironment: true}, func(f fixture) bool {
			id := f.startStreamingJob()
			f.ScaleJob(id, 9)
			return f.getJob(id, "ALL").Environment.WorkerPools[0].AutoscalingSettings.MaxNumWorkers == 9
		}, false},
		"template status": {config{TemplateGetFailsOverHTTP: true}, func(f fixture) bool {
			return getError(f.api.Templates.Get(project, region).GcsPath("gs://b/absent").Do()) == nil
		}, true},
		"scaling omitted": {config{ScalingOmittedUntilUpdate: true}, func(f fixture) bool {
			return f.getJob(f.startStreamingJob(), "SUMMARY").RuntimeUpdatableParams == nil
		}, false},
		"scaling defaults": {config{ScalingIgnoresLaunchValues: true}, func(f fixture) bool {
			return f.getJob(f.startStreamingJob(), "SUMMARY").RuntimeUpdatableParams.MaxNumWorkers == 100
		}, false},
		"hyphenated tier": {config{AcceptHyphenatedLatencyTier: true}, func(f fixture) bool {
			return f.scaleJob(f.startStreamingJob(), "latency_tier", dataflow.RuntimeUpdatableParams{LatencyTier: "low-latency"}) == nil
		}, false},
		"snapshot defaults": {config{AcceptSnapshotDefaults: true}, func(f fixture) bool {
			return getError(f.api.Jobs.Snapshot(project, region, f.startStreamingJob(), &dataflow.SnapshotJobRequest{}).Do()) == nil
		}, false},
		"any regex": {config{AnyRegexSuffices: true}, func(f fixture) bool {
			f.PutTemplate(streamingTemplate, simulator.Template{Parameters: []simulator.Parameter{{Name: "topic", Regexes: []string{"a", "b"}}}})
			return acceptsLaunch(stringMap{"topic": "a"}, nil)(f)
		}, false},
		"bare option": {
			config{RejectBarePipelineOptions: true}, func(f fixture) bool { return getError(launchWithOption(f, "verbose")) == nil }, true,
		},
		"classic option": {config{ClassicIgnoresPipelineOptions: true}, func(f fixture) bool {
			return f.inspectJob(f.requireJobID(launchWithOption(f, "maxNumWorkers=4"))).MaxWorkers == 4
		}, true},
		"queued labels": {config{QueuedHidesUserLabels: true}, func(f fixture) bool { return getQueuedJob(f).Labels["team"] == "data" }, true},
		"queued type":   {config{QueuedReportsBatch: true}, func(f fixture) bool { return getQueuedJob(f).Type == "JOB_TYPE_BATCH" }, false},
		"update maximum": {config{UpdateOverridesMaxWorkers: true}, func(f fixture) bool {
			f.ScaleJob(f.startStreamingJob(), 9)
			return f.inspectJob(f.requireJobID(f.launchStreamingJob(true))).MaxWorkers == 9
		}, true},
		"validation link": {config{ValidationOmitsReplaceJobID: true}, func(f fixture) bool {
			return f.getJob(updateWith(f, "graph_validate_only"), "SUMMARY").ReplaceJobId != ""
		}, true},
		"validation listed": {config{ValidationJobsUnlisted: true}, func(f fixture) bool {
			id := updateWith(f, "graph_validate_only")
			return strings.Contains(f.requireResponse("GET", regionalPath+"jobs", ""), id)
		}, true},
		"parallel flex rejection": {config{FlexParallelUpdateFailsEarly: true}, func(f fixture) bool {
			env := &flexEnv{AdditionalExperiments: []string{"parallel_replace_job_name=absent"}}
			return getError(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "a", Environment: env})) == nil
		}, true},
		"parallel link": {config{ParallelUpdateLinksJobs: true}, func(f fixture) bool {
			job, old := f.getJob(updateWith(f, "STRATEGY OVERLAP=0s"), "SUMMARY"), f.Jobs()[0]
			return job.ReplaceJobId == old.ID && old.ReplacedBy == job.Id && old.State == "JOB_STATE_UPDATED"
		}, false},
		"parallel first launch": {config{ParallelOptionsRequireTarget: true}, func(f fixture) bool {
			return getError(f.launchParallelUpdate("a", "STRATEGY OVERLAP=0s")) == nil
		}, true},
		"parallel early": {config{AllowEarlyParallelUpdate: true}, func(f fixture) bool {
			f.startStreamingJob()
			return getError(f.launchParallelUpdate("orders", "STRATEGY OVERLAP=0s")) == nil
		}, false},
		"schedule merge": {config{SchedulesReplaceList: true}, func(f fixture) bool {
			id := startScheduledJob(f)
			f.requireNoError(f.setSchedules(id, newSchedule("b", 1)))
			return len(f.inspectJob(id).Schedules) == 2
		}, true},
		"schedule carry-over": {config{SchedulesCarryOver: true}, func(f fixture) bool {
			startScheduledJob(f)
			return len(f.inspectJob(f.requireJobID(f.launchStreamingJob(true))).Schedules) == 1
		}, false},
		"schedule view": {config{SchedulesInEveryView: true}, func(f fixture) bool {
			return len(f.getScheduledMinWorkers(startScheduledJob(f), "SUMMARY")) == 1
		}, false},
		"schedule while starting": {config{SchedulesWhileStarting: true}, func(f fixture) bool {
			f.AddScript(simulator.Script{HoldStart: true})
			return f.setSchedules(f.startStreamingJob(), newSchedule("a", 1)) == nil
		}, false},
		"active schedule": {config{ActiveScheduleChangesScaling: true}, func(f fixture) bool {
			return f.getJob(startScheduledJob(f), "ALL").RuntimeUpdatableParams.MinNumWorkers == 3
		}, false},
		"readiness":              {config{OmitReadinessMessage: true}, logsReadiness, true},
		"readiness after update": {config{OmitReadinessAfterUpdate: true}, logsReadiness, true},
		"readiness importance":   {config{ReadinessIsDetailed: true}, logsReadiness, true},
		"worker error importance": {config{WorkerErrorsAreWarnings: true}, func(f fixture) bool {
			f.AddScript(simulator.Script{WorkerError: "NPE"})
			return f.countMessages(f.startStreamingJob(), "ERROR", "NPE") == 1
		}, true},
		"early force cancel": {
			config{AcceptEarlyForceCancel: true}, func(f fixture) bool { return f.forceCancelJob(f.startStreamingJob()) == nil }, false,
		},
		"short ttl": {config{RejectShortSnapshotTTL: true}, func(f fixture) bool {
			return getError(f.createSnapshot(f.startStreamingJob(), "60s")) == nil
		}, true},
		"flex restore": {config{FlexRestoresSnapshot: true}, func(f fixture) bool {
			snapshot, err := f.createSnapshot(f.startStreamingJob(), "3600s")
			f.requireNoError(err)
			env := &flexEnv{EnableStreamingEngine: true, AdditionalPipelineOptions: []string{"createFromSnapshot=" + snapshot.Id}}
			id := f.requireJobID(f.launchFlex(dataflow.LaunchFlexTemplateParameter{JobName: "a", Environment: env}))
			return f.inspectJob(id).FromSnapshot == snapshot.Id
		}, false},
		"storage check order": {config{PermissionBeforePrecondition: true}, func(f fixture) bool {
			f.PutObject("gs://b/a", nil)
			f.SetStorageAccess(simulator.StorageCreateOnly)
			return strings.Contains(getError(f.uploadObject("a").IfGenerationMatch(0).Do()).Error(), "412")
		}, true},
		"template labels": {config{LabelOnlyGoogleTemplates: true}, func(f fixture) bool {
			return len(f.getJob(f.startStreamingJob(), "SUMMARY").Labels) > 0
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			runSimulation(t, config{}, func(f fixture) { f.assertEqual(test.probe(f), test.expectedDefault) })
			runSimulation(t, test.switched, func(f fixture) { f.assertEqual(test.probe(f), !test.expectedDefault) })
		})
	}
}
