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

// checkTaintedReplacement repeats, before record's job is stopped, the checks that a plan cannot make for a tainted resource.
func (l *PlannedLaunch) checkTaintedReplacement(record *job.Record, config *options.Resolved, creationFailed bool) []diagnostic.Diagnostic {
	causes := slices.Clone(l.ErrorSummaries)
	if record.RepeatsRestore(config) && !creationFailed {
		causes = append(causes, "The new job would go back to snapshot "+config.GetRestoreSource())
	}
	if len(causes) == 0 {
		return nil
	}
	return []diagnostic.Diagnostic{record.NewError("was not stopped", "The launch that replaces it fails these checks:\n- "+strings.Join(causes, "\n- "),
		"For the details, run `terraform untaint` on this resource, and plan with -replace.")}
}

// DeleteJob stops the resource's jobs as its options specify. next is nil unless the resource is being replaced.
// After an error the job must stay in state.
func (e *Executor) DeleteJob(ctx context.Context, record *job.Record, next *PlannedLaunch) Result {
	const advice = "The job stays in state."
	e.renames.reset()
	ctx, op := e.startOperation(ctx, record, nil, job.Timeout{})
	isSameLaunch := next != nil && next.JournalKey != "" && next.JournalKey == backend.ComputeJournalKey(record.Options)
	journal, err := op.readJournal(ctx, record.Options)
	token := ""
	if err == nil {
		token, err = op.findOwnJournalEntry(ctx, journal)
	}
	switch {
	case err != nil: // an entry that stayed open would make a later creation continue with this job
		return op.finish(ctx, "stop", err, advice)
	case isSameLaunch && token != "":
		op.logf(ctx, "keeping %s, with which the replacement continues", record.ID)
		return op.finish(ctx, "stop", nil, "")
	case journal.entries[record.Private.OpenLaunchToken]:
		op.warn("was not stopped", "The creation that launched the job failed, and a later creation has continued with it. That resource now manages the job.")
		return op.finish(ctx, "stop", nil, "")
	}

	if err := op.refreshBeforeDelete(ctx, next); err != nil {
		return op.finish(ctx, "stop", err, advice)
	}
	plan := job.BuildPlan(record, nil)
	violations := plan.CheckDeletionPolicy()
	if next != nil {
		config := options.Resolve(record.Options.Kind, next.Config)
		violations = append(violations, record.CheckAbandonedName(getRef(config))...)
		if plan.StopsCurrentJob() && record.IsActive() && !record.State.IsStopping() {
			violations = append(violations, next.checkTaintedReplacement(record, config, token != "")...)
		}
		err = e.checkTemplateDigest(ctx, config, next.TemplateDigest)
	}
	if violations != nil {
		op.close(ctx)
		return Result{Record: record, Diagnostics: violations}
	}
	if err == nil {
		err = op.runPlan(ctx, plan)
	}
	if err == nil {
		op.journal, op.journalToken = journal, token
		if !record.IsActive() {
			op.releaseSources(ctx, nil)
		}
	}
	return op.finish(ctx, "stop", err, advice)
}

// refreshBeforeDelete finds every job that the destroy must stop. It reads an abandoned job only if that may block next.
func (op *operation) refreshBeforeDelete(ctx context.Context, next *PlannedLaunch) error {
	if op.record.Options.Text(options.DeletionPolicy) == options.PolicyAbandon {
		if next == nil || op.record.CheckAbandonedName(getRef(options.Resolve(op.record.Options.Kind, next.Config))) == nil {
			return nil
		}
		if err := op.refreshRetiringJobs(ctx); err != nil || !op.record.IsActive() {
			return err
		}
		return op.readStatusWithRetry(ctx)
	}
	if op.record.IsFinished() && op.record.Private.PendingLaunch == nil {
		return nil
	}
	// A pending launch brings its own settings, but the plan has shown the stop with those of state.
	planned := options.Config{}
	for _, name := range []string{options.DeletionPolicy, options.OnDelete, options.SkipWaitOnTermination} {
		planned[name] = op.record.Options.Config()[name]
	}
	err := op.resumeBeforeStop(ctx)
	if op.record.Options = op.record.Options.With(planned); err != nil {
		return err
	}
	return op.refreshBeforeChange(ctx)
}
