package job_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

type config = options.Config

func merge(configs ...config) config {
	merged := config{}
	for _, entries := range configs {
		maps.Copy(merged, entries)
	}
	return merged
}

func TestBuildPlan_ChoosesLeastDisruptiveSteps(t *testing.T) {
	base := config{"name": "orders", "project": "example-project", "region": "us-central1", "container_spec_gcs_path": "gs://example-bucket/orders.json"}
	parameter := config{"parameters": map[string]any{"version": "2"}}
	label := config{"labels": map[string]any{"team": "data"}}
	maxWorkers := config{"max_workers": 5.0}
	streaming := job.Record{ID: "1", State: job.Running, Type: job.Streaming}
	engine := job.Record{ID: "1", State: job.Running, Type: job.Streaming, PrivateState: job.PrivateState{Launch: job.Launch{StreamingEngine: true}}}
	batch, done := job.Record{ID: "1", State: job.Running, Type: job.Batch}, job.Record{ID: "1", State: job.Done, Type: job.Batch}
	for name, c := range map[string]struct {
		current    job.Record
		change     config
		expected   string
		replacedBy string
	}{
		"no change":                          {streaming, nil, stateOnly, ""},
		"state-only option":                  {streaming, config{"on_delete": "cancel"}, stateOnly, ""},
		"in-flight option":                   {engine, maxWorkers, scale, ""},
		"in-flight option, no engine":        {streaming, maxWorkers, update, ""},
		"option set after launch":            {streaming, config{"min_workers": 2.0}, scale, ""},
		"update option":                      {streaming, parameter, update, ""},
		"label":                              {streaming, label, update, ""},
		"replace option":                     {streaming, config{"worker_zone": "us-central1-a"}, replace, "worker_zone zone"},
		"engine that the job has":            {engine, config{"enable_streaming_engine": true}, stateOnly, ""},
		"engine that the job lacks":          {streaming, config{"enable_streaming_engine": true}, replace, "enable_streaming_engine"},
		"unknown parameters":                 {streaming, config{"parameters": options.Unknown{}}, update, ""},
		"unknown wait_until":                 {streaming, config{"wait_until": options.Unknown{}}, waitOnly, ""},
		"pending job":                        {job.Record{ID: "1", State: job.Pending, Type: job.Streaming}, nil, waitOnly, ""},
		"pending scaling":                    {job.Record{ID: "1", State: job.Running, Type: job.Streaming, PrivateState: job.PrivateState{Scaling: job.Scaling{PendingScalingOptions: []string{"min_workers"}}}}, nil, scale, ""},
		"pending launch":                     {job.Record{ID: "1", State: job.Running, Type: job.Streaming, PrivateState: job.PrivateState{Transition: job.Transition{PendingLaunch: &job.PendingLaunch{}}}}, nil, "resume " + update, ""},
		"unknown type":                       {job.Record{ID: "1", State: job.Queued}, parameter, update + " | prepare stop:cancel " + launch, ""},
		"failed job":                         {job.Record{ID: "1", State: job.Failed, Type: job.Streaming}, nil, launch, ""},
		"failed job, retiring job has name":  {job.Record{ID: "1", State: job.Failed, Type: job.Streaming, PrivateState: job.PrivateState{Transition: job.Transition{RetiringJobs: []job.RetiringJob{{ID: "0", Name: "orders", State: job.Running}}}}}, nil, "prepare stop:drain " + launch + " stop:drain", ""},
		"draining job":                       {job.Record{ID: "1", State: job.Draining, Type: job.Streaming}, nil, launch, ""},
		"streaming job not found":            {job.Record{ID: "1", State: job.Unknown, Type: job.Streaming, PrivateState: job.PrivateState{Observation: job.Observation{NotFound: true}}}, nil, launch, ""},
		"running batch job, update option":   {batch, parameter, replace, "parameters"},
		"running batch job, label":           {batch, label, stateOnly, ""},
		"running batch job, wait_until done": {batch, config{"wait_until": "done"}, waitOnly, ""},
		"finished batch job":                 {done, nil, stateOnly, ""},
		"finished batch job, update option":  {done, parameter, "remove " + launch, "parameters"},
		"failed batch job, update option":    {job.Record{ID: "1", State: job.Failed, Type: job.Batch}, parameter, launch, ""},
		"batch job not found":                {job.Record{ID: "1", State: job.Unknown, Type: job.Batch, PrivateState: job.PrivateState{Observation: job.Observation{NotFound: true}}}, nil, stateOnly, ""},
		"finished streaming job, update":     {job.Record{ID: "1", State: job.Done, Type: job.Streaming}, parameter, launch, ""},
		"imported job, option that it hides": {job.Record{ID: "1", State: job.Running, Type: job.Streaming, PrivateState: job.PrivateState{Origin: job.Origin{Imported: &observe.ObservedOptions{}}}}, parameter, stateOnly, ""},
	} {
		c.current.Platform, c.current.Options = &dataflow.Driver{}, options.Resolve(options.Flex, base)
		plan := job.BuildPlan(&c.current, options.Resolve(options.Flex, merge(base, c.change)))
		if actual := formatPlan(plan); actual != c.expected || strings.Join(plan.ReplaceAttributes, " ") != c.replacedBy {
			t.Errorf("%s: actual %q %v, expected %q %q", name, actual, plan.ReplaceAttributes, c.expected, c.replacedBy)
		}
	}
}

// The step sequences, as formatPlan writes them.
const (
	stateOnly = "record"
	waitOnly  = "record wait"
	scale     = "scale record wait"
	update    = "submit:update promote record scale wait"
	launch    = "submit:new promote record scale wait"
	replace   = "stop:drain remove " + launch
)

// formatPlan writes the steps, and then each fallback after a "|".
func formatPlan(plan job.Plan) string {
	sequences := []string{formatSteps(plan.Steps)}
	for _, condition := range slices.Sorted(maps.Keys(plan.Fallbacks)) {
		sequences = append(sequences, formatSteps(plan.Fallbacks[condition]))
	}
	return strings.Join(sequences, " | ")
}

func formatSteps(steps []job.Step) string {
	var names []string
	for _, step := range steps {
		name := strings.ToLower(strings.TrimSuffix(reflect.TypeOf(step).Name(), "Step"))
		switch step := step.(type) {
		case job.SubmitStep:
			name += ":" + []string{"new", "update", "snapshot", "path", "parallel", "service"}[step.Mode]
		case job.StopStep:
			name += ":" + step.Mode
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}
