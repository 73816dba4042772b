package job_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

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
	parameter := config{"parameters": map[string]any{"version": "2"}}
	label := config{"labels": map[string]any{"team": "data"}}
	maxWorkers := config{"max_workers": 5.0}
	streaming, engine := buildRecord(), buildRecord((*job.Record).MarkStreamingEngine)
	batch, done := buildRecord(setBatch), buildRecord(setBatch, setState(job.Done))
	pendingScaling := buildRecord(func(r *job.Record) { r.PendingScalingOptions = []string{"min_workers"} })
	queued := buildRecord(func(r *job.Record) { r.State, r.Type = job.Queued, "" })
	failedBesideRetiring := buildRecord(setState(job.Failed), func(r *job.Record) {
		r.RetiringJobs = []job.RetiringJob{{ID: "0", Name: "orders", State: job.Running}}
	})
	imported := buildRecord(func(r *job.Record) { r.Imported = &observe.ObservedOptions{} })
	for name, c := range map[string]struct {
		current    *job.Record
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
		"pending job":                        {buildRecord(setState(job.Pending)), nil, waitOnly, ""},
		"pending scaling":                    {pendingScaling, nil, scale, ""},
		"pending launch":                     {buildRecord(setPendingLaunch(job.PendingLaunch{})), nil, "resume " + update, ""},
		"unknown type":                       {queued, parameter, update + " | prepare stop:cancel " + launch, ""},
		"failed job":                         {buildRecord(setState(job.Failed)), nil, launch, ""},
		"failed job, retiring job has name":  {failedBesideRetiring, nil, "prepare stop:drain " + launch + " stop:drain", ""},
		"draining job":                       {buildRecord(setState(job.Draining)), nil, launch, ""},
		"streaming job not found":            {buildRecord(setNotFound), nil, launch, ""},
		"running batch job, update option":   {batch, parameter, replace, "parameters"},
		"running batch job, label":           {batch, label, stateOnly, ""},
		"running batch job, wait_until done": {batch, config{"wait_until": "done"}, waitOnly, ""},
		"finished batch job":                 {done, nil, stateOnly, ""},
		"finished batch job, update option":  {done, parameter, "remove " + launch, "parameters"},
		"failed batch job, update option":    {buildRecord(setBatch, setState(job.Failed)), parameter, launch, ""},
		"batch job not found":                {buildRecord(setBatch, setNotFound), nil, stateOnly, ""},
		"finished streaming job, update":     {buildRecord(setState(job.Done)), parameter, launch, ""},
		"imported job, option that it hides": {imported, parameter, stateOnly, ""},
	} {
		plan := job.BuildPlan(c.current, c.current.Options.With(c.change))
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
