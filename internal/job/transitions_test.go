package job_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// summarizeRecord returns the phase, the job, and the parts of the record that the transitions change.
func summarizeRecord(r *job.Record) string {
	parts := []string{string(r.Phase()), r.ID}
	add := func(isSet bool, format string, value any) {
		if isSet {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(r.JobName != "", "name=%s", r.JobName)
	add(r.Successor != nil, "%s", "successor")
	add(r.Scaled, "%s", "scaled")
	add(r.PendingScalingOptions != nil, "pending=%v", r.PendingScalingOptions)
	add(r.Options.Has("max_workers"), "max_workers=%s", r.Options.Text("max_workers"))
	add(r.Options.Text("on_delete") == "cancel", "%s", "cancels")
	add(r.OpenLaunchToken != "", "token=%s", r.OpenLaunchToken)
	for _, previous := range r.ListPreviousReleases() {
		add(true, "previous=%s", previous.JobID)
	}
	for _, retiring := range r.RetiringJobs {
		add(true, "retiring=%s", retiring.ID+":"+retiring.State.Describe())
	}
	return strings.Join(parts, " ")
}

func newStatus(id, name string, state job.State) job.Status {
	return job.Status{Ref: job.Ref{ID: id, Name: name}, State: state, Type: job.Streaming, Details: &job.Details{Hash: "hash"}}
}

func TestRecord_Transitions(t *testing.T) {
	applyStatus := func(status job.Status) edit { return func(r *job.Record) { r.ApplyStatus(status) } }
	adopt := func(status job.Status) edit { return func(r *job.Record) { r.AdoptLaunchedJob(status) } }
	applyRetiring := func(status job.Status) edit { return func(r *job.Record) { r.ApplyRetiringStatus("2", status) } }
	submit := func(mode job.SubmitMode) edit {
		return func(r *job.Record) {
			launch := r.BuildLaunch(job.SubmitStep{Mode: mode}, r.Options, job.Defaults{})
			launch.JobID = "3"
			r.SetPendingLaunch(launch)
		}
	}
	record := func(step job.RecordStep) edit { return func(r *job.Record) { r.SetAppliedOptions(r.Options, step) } }
	promote, markScaled := (*job.Record).PromotePendingLaunch, (*job.Record).MarkScaled
	openEntry := func(r *job.Record) { r.SetOpenLaunchToken("a") }
	saveState := func(r *job.Record) { r.SetRestorePoint("snapshot-1") }
	verify, parallel := record(job.RecordStep{StartsVerification: true}), adopt(newStatus("3", "orders-b", job.Running))
	cancel, notFound := applyStatus(newStatus("2", "", job.Cancelled)), applyStatus(job.Status{Ref: job.Ref{ID: "2"}, NotFound: true})
	scaleExternally := func(r *job.Record) {
		r.Options = r.Options.With(config{"max_workers": 3.0})
		r.ApplyScalingDrift(map[string]string{"max_workers": "9"})
	}
	owe := func(r *job.Record) { r.PendingScalingOptions = []string{"min_workers"} }
	completeScaling := func(r *job.Record) { r.CompleteScaling(r.Options, r.PendingScalingOptions) }
	discard := func(r *job.Record) { r.RecoverDiscardedState("orders-b", []any{"1"}) }
	selectCancel := func(r *job.Record) { r.SetStopOptions(r.Options.With(config{"on_delete": "cancel"})) }

	// Each case starts with the running streaming job 2.
	for name, c := range map[string]struct {
		transitions []edit
		expected    string
	}{
		"submit":                       {[]edit{submit(job.SubmitUpdate)}, "submitting 2"},
		"drop a launch":                {[]edit{submit(job.SubmitUpdate), (*job.Record).DropPendingLaunch}, "running 2"},
		"promote an update":            {[]edit{markScaled, openEntry, submit(job.SubmitUpdate), promote}, "running 3 scaled token=a"},
		"promote a relaunch":           {[]edit{markScaled, openEntry, cancel, submit(job.SubmitNew), promote}, "starting 3"},
		"promote a parallel job":       {[]edit{markScaled, submit(job.SubmitParallel), promote}, "starting 3 retiring=2:running"},
		"start a verification":         {[]edit{verify}, "verifying 2"},
		"record during a verification": {[]edit{verify, record(job.RecordStep{})}, "verifying 2"},
		"commit":                       {[]edit{verify, (*job.Record).EndRollout}, "running 2"},
		"save state":                   {[]edit{saveState}, "running 2 previous=2"},
		"save state and stop":          {[]edit{saveState, cancel}, "saved 2 previous=2"},
		"drain":                        {[]edit{applyStatus(newStatus("2", "", job.Draining))}, "stopping 2"},
		"cancel":                       {[]edit{cancel}, "stopped 2"},
		"finish":                       {[]edit{applyStatus(newStatus("2", "", job.Done))}, "finished 2"},
		"unreported state":             {[]edit{applyStatus(newStatus("2", "", job.Unknown))}, "running 2"},
		"not found":                    {[]edit{notFound}, "missing 2"},
		"not found after a savepoint":  {[]edit{moveToFlink, setState(job.Cancelled), setSavedState, notFound}, "saved 2"},
		"external update":              {[]edit{applyStatus(newStatus("3", "", job.Running))}, "running 3 successor previous=2"},
		"adopt a relaunch":             {[]edit{cancel, adopt(newStatus("3", "orders", job.Running))}, "running 3 successor"},
		"adopt a parallel job":         {[]edit{parallel}, "running 3 name=orders-b successor previous=2 retiring=2:running"},
		"adopt a draining job":         {[]edit{adopt(newStatus("3", "orders-b", job.Draining))}, "running 2 retiring=3:draining"},
		"adopt no failed job":          {[]edit{adopt(newStatus("3", "orders-b", job.Failed))}, "running 2"},
		"restore the previous job":     {[]edit{parallel, (*job.Record).RestorePrevious}, "running 2 retiring=3:running"},
		"retiring job ends": {
			[]edit{parallel, applyRetiring(newStatus("2", "orders", job.Drained))}, "running 3 name=orders-b successor previous=2",
		},
		"retiring job is updated": {
			[]edit{parallel, applyRetiring(newStatus("4", "orders", job.Running))},
			"running 3 name=orders-b successor previous=4 retiring=4:running",
		},
		"scaling drift":           {[]edit{scaleExternally}, "running 2 scaled max_workers=9"},
		"no drift while stopping": {[]edit{setState(job.Draining), scaleExternally}, "stopping 2 max_workers=3"},
		"complete scaling":        {[]edit{owe, completeScaling}, "running 2"},
		"discarded state":         {[]edit{discard}, "running 2 name=orders-b retiring=1:unknown"},
		"stop options":            {[]edit{selectCancel}, "running 2 cancels"},
	} {
		if actual := summarizeRecord(buildRecord(c.transitions...)); actual != c.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestRecord_Constructors(t *testing.T) {
	base := buildRecord()
	for expected, record := range map[string]*job.Record{
		"absent ":             job.NewRecord(base.Platform, base.Options),
		"running 1 successor": job.NewImportedRecord(base.Platform, base.Options, newStatus("1", "", job.Running), true),
		"starting 1":          job.NewMovedRecord(base.Platform, base.Options, job.Status{Ref: job.Ref{ID: "1"}, State: job.Running}, nil),
		"finished 1":          job.NewMovedRecord(base.Platform, base.Options, job.Status{Ref: job.Ref{ID: "1"}, State: job.Done}, nil),
	} {
		if actual := summarizeRecord(record); actual != expected || record.Options.Text(options.Name) != "orders" {
			t.Errorf("actual %q with name %q, expected %q", actual, record.Options.Text(options.Name), expected)
		}
	}
}
