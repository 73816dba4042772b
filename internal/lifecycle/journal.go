package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// launchJournal is the journal of one launch configuration. The zero value has no entries and stores none.
type launchJournal struct {
	backend backend.Journal
	config  *options.Resolved
	// entries maps each token to whether its entry is complete.
	entries map[string]bool
}

func (op *operation) readJournal(ctx context.Context, config *options.Resolved) (launchJournal, error) {
	journal, ok := op.backend.(backend.Journal)
	if !ok {
		return launchJournal{}, nil
	}
	entries, err := journal.ListJournalEntries(ctx, config)
	if err != nil {
		return launchJournal{}, fmt.Errorf("reading the launch journal: %w", err)
	}
	return launchJournal{journal, config, entries}, nil
}

func (j launchJournal) listOpenTokens() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.entries)), func(token string) bool { return j.entries[token] })
}

// cliExitDelay is longer than the provider takes to exit after its CLI has. A CLI that exits without saving
// state cancels the context as an interrupt does, and the entry must then stay open.
const cliExitDelay = time.Second

// completeJournalEntry also runs after an interrupt. An entry that stays open only makes a later creation search for its job.
func (op *operation) completeJournalEntry(ctx context.Context, journal launchJournal, token string) {
	if journal.backend == nil || token == "" {
		return
	}
	if isInterrupted(ctx) {
		time.Sleep(cliExitDelay)
	}
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	if err := journal.backend.WriteJournalEntry(ctx, journal.config, token, true); err != nil {
		op.logf(ctx, "completing the launch journal entry: %s", op.formatCause(err))
	}
	if token == op.record.Private.OpenLaunchToken {
		op.record.Private.OpenLaunchToken = ""
	}
}

// isInterrupted reports whether Terraform cancelled ctx. A CLI that is killed does so too, and then stores no result.
func isInterrupted(ctx context.Context) bool {
	return errors.Is(wait.GetContextError(ctx), wait.ErrInterrupted)
}

// keepJournalEntryOpen moves the operation's entry into state, for a later operation to complete.
func (op *operation) keepJournalEntryOpen() {
	if op.journalToken != "" {
		op.record.Private.OpenLaunchToken, op.journalToken = op.journalToken, ""
	}
}

// resumeJournaledLaunch sets launch.JobID if an open journal entry has a job that has not stopped. Otherwise, for a
// creation, it makes sure that launch.Token has an open entry.
func (op *operation) resumeJournaledLaunch(ctx context.Context, launch *job.PendingLaunch) (err error) {
	if op.journal, err = op.readJournal(ctx, op.desired); err != nil || op.journal.backend == nil {
		return err
	}
	ref := getRef(op.desired)
	delays := longSearchDelays
	for _, token := range op.journal.listOpenTokens() {
		if _, claimed := op.executor.claimedTokens.LoadOrStore(token, true); claimed {
			continue // another resource has the same configuration
		}
		earlier := &job.PendingLaunch{Token: token}
		var status job.Status
		err := op.searchForJob(ctx, ref, earlier, delays)
		if ref.ID = earlier.JobID; err == nil && ref.ID != "" {
			err = op.poller.Until(ctx, func() (_ bool, err error) {
				status, err = op.backend.GetJobStatus(ctx, ref, backend.ReadOptions{IncludeDetails: true})
				return true, err
			})
		}
		if err != nil {
			// State keeps the token, so that a destroy finds the job.
			launch.Token, launch.Submitted, op.journalToken, op.record.Private.PendingLaunch = token, true, token, launch
			return fmt.Errorf("searching for the job of an earlier apply: %w", cmp.Or(wait.GetContextError(ctx), err))
		}
		if earlier.JobID == "" {
			// The earlier request could still take effect. With the same token, its job is found.
			launch.Token, launch.ExcludedJobIDs, launch.Submitted = token, earlier.ExcludedJobIDs, true
			op.journalToken, delays = token, []time.Duration{0}
			continue
		}
		if status.State.IsStopped() || status.State.IsStopping() || earlier.JobID == op.record.ID {
			op.completeJournalEntry(ctx, op.journal, token)
			continue
		}
		launch.Token, launch.JobID, launch.Submitted, op.journalToken = token, earlier.JobID, true, token
		op.adoptDefaultOptions(launch, status.Details)
		op.warnings = append(op.warnings, op.record.WithJob(status.ID, status.State).NewWarning("continues from an earlier apply",
			fmt.Sprintf("An earlier apply launched job %s with this configuration and did not complete, so no new job was launched. ", earlier.JobID)+
				"If that apply is still running elsewhere, both now manage the job."))
		return nil
	}
	if op.journalToken != "" || op.record.ID != "" {
		return nil // the token of a relaunch identifies its predecessor, so it needs no entry
	}
	op.journalToken = launch.Token
	op.executor.claimedTokens.Store(launch.Token, true)
	switch err := op.journal.backend.WriteJournalEntry(ctx, op.desired, launch.Token, false); {
	case errors.Is(err, backend.ErrJournalNotShared):
		op.warnAboutError("has its launch journal on this machine only", err,
			"After a killed launch, an apply on another machine cannot find the job. Grant storage.objects.list and storage.objects.create on the bucket.")
	case err != nil:
		advice := "If this apply is killed, the next one cannot find the job."
		if op.record.Platform.GetCapabilities().UsesLocation {
			advice += " Set temp_location, or make the user's cache directory writable."
		}
		op.warnAboutError("has no launch journal", err, advice)
	}
	return nil
}

// findOwnJournalEntry returns the open entry whose job is the record's, or "". For a record without a job,
// it sets the record's PendingLaunch to the launch of any open entry that has one.
func (op *operation) findOwnJournalEntry(ctx context.Context, journal launchJournal) (string, error) {
	record := op.record
	for _, token := range journal.listOpenTokens() {
		launch := &job.PendingLaunch{Token: token, Config: record.Options.Config()}
		err := op.backend.FindLaunchedJob(ctx, record.Ref(), launch)
		// An undecided job is queued, and so does not yet show its token.
		isUndecided := errors.Is(err, backend.ErrUndecided)
		if err != nil && !isUndecided {
			return "", err
		}
		if record.ID == "" && record.Private.PendingLaunch == nil && (launch.JobID != "" || isUndecided) {
			record.Private.PendingLaunch = launch
			return token, nil //nolint:nilerr // err can only be ErrUndecided
		}
		if launch.JobID == record.ID || isUndecided && record.State == job.Queued || token == record.Private.OpenLaunchToken {
			return token, nil
		}
	}
	return "", nil
}
