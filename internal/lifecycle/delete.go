package lifecycle

import (
	"context"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// PlannedLaunch describes the creation that follows a destroy in a replacement. It is stored only in the plan.
type PlannedLaunch struct {
	// Config holds the new job's name, location, template path and snapshot, as far as they are known.
	Config options.Config `json:"config"`
	// JournalKey is set if the replaced resource may be tainted, and the new job's options are known.
	JournalKey     string `json:"journal_key,omitempty"`
	TemplateDigest string `json:"template_digest,omitempty"`
	// ErrorSummaries name the findings that fail a plan which stops a job. They omit the details, which can quote values.
	ErrorSummaries []string `json:"error_summaries,omitempty"`
}

// checkReplacement repeats, before destroy stops record's job, the checks that a plan cannot make for a tainted resource. l may be nil.
func (l *PlannedLaunch) checkReplacement(record *job.Record, destroy job.Plan, creationFailed bool) []diagnostic.Diagnostic {
	if l == nil {
		return nil
	}
	config, causes := options.Resolve(record.Options.Kind, l.Config), slices.Clone(l.ErrorSummaries)
	if record.RepeatsRestore(config) && !creationFailed {
		causes = append(causes, "The new job would go back to snapshot "+config.GetRestoreSource())
	}
	if len(causes) == 0 || !destroy.StopsCurrentJob() || !record.KeepsRunning() {
		return record.CheckAbandonedName(job.GetRef(config))
	}
	return record.NewErrors("was not stopped", "The launch that replaces it fails these checks:\n- "+strings.Join(causes, "\n- "),
		"For the details, run `terraform untaint` on this resource, and plan with -replace.")
}

// DeleteJob stops the resource's jobs as its options specify. next is nil unless the resource is being replaced.
// After an error the job must stay in state.
func (e *Executor) DeleteJob(ctx context.Context, record *job.Record, next *PlannedLaunch) Result {
	e.renames.reset()
	_, err := e.SelectDriver(record.Options).Open(record.Options, backend.Session{})
	if err != nil && !job.BuildPlan(record, nil).MayChangeJob() {
		return Result{Record: record} // a destroy that stops nothing needs no platform
	}
	return e.Run(ctx, Request{Record: record, Verb: "stop"}, func(ctx context.Context, op *Operation) error {
		return backend.WithAdvice(op.deleteJob(ctx, next), "The job stays in state.")
	})
}

func (op *Operation) deleteJob(ctx context.Context, next *PlannedLaunch) error {
	record, entry := op.Record, journalEntry{config: op.Record.Options}
	entries, err := op.readJournal(ctx, entry.config)
	if err == nil {
		entry.token, err = op.findOwnJournalEntry(ctx, entries)
	}
	switch {
	case err != nil: // an entry that stayed open would make a later creation continue with this job
		return err
	case entry.token != "" && next != nil && next.JournalKey != "" && next.JournalKey == backend.ComputeJournalKey(entry.config):
		op.logf(ctx, "keeping %s, with which the replacement continues", record.ID)
		return nil
	case entries[record.OpenLaunchToken]:
		op.Warn("was not stopped",
			"The creation that launched the job failed, and a later creation has continued with it. That resource now manages the job.")
		return nil
	}

	if err := op.refreshBeforeDelete(ctx, next); err != nil {
		return err
	}
	plan := job.BuildPlan(record, nil)
	if violations := append(plan.CheckDeletionPolicy(), next.checkReplacement(record, plan, entry.token != "")...); violations != nil {
		op.diagnostics = violations
		return nil
	}
	if next != nil && next.TemplateDigest != "" {
		err = op.executor.checkTemplateDigest(ctx, options.Resolve(record.Options.Kind, next.Config), next.TemplateDigest)
	}
	if err == nil {
		err = op.runPlan(ctx, plan)
	}
	if err == nil {
		op.entry = entry
		op.outcome = backend.Outcome{ReleasesUploads: !record.IsActive(), IsRemoved: true}
	}
	return err
}

// refreshBeforeDelete finds every job that the destroy must stop. It reads an abandoned job only if that may block next.
func (op *Operation) refreshBeforeDelete(ctx context.Context, next *PlannedLaunch) error {
	if op.Record.Options.Text(options.DeletionPolicy) == options.PolicyAbandon {
		if next == nil || op.Record.CheckAbandonedName(job.GetRef(options.Resolve(op.Record.Options.Kind, next.Config))) == nil {
			return nil
		}
		if err := op.refreshRetiringJobs(ctx); err != nil || !op.Record.IsActive() {
			return err
		}
		return op.ReadStatus(ctx)
	}
	if op.Record.Phase() == job.PhaseFinished {
		return nil
	}
	// A pending launch brings its own settings, but the plan has shown the stop with those of state.
	planned := op.Record.Options
	err := op.resumeBeforeStop(ctx)
	if op.Record.SetStopOptions(planned); err != nil {
		return err
	}
	return op.refreshBeforeChange(ctx)
}
