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

// journalEntry identifies an entry of the launch journal.
type journalEntry struct {
	config *options.Resolved
	token  string
}

// readJournal maps the token of each launch with config to whether its entry is complete. It is nil without a backend.Journal.
func (op *Operation) readJournal(ctx context.Context, config *options.Resolved) (entries map[string]bool, err error) {
	if journal, ok := op.backend.(backend.Journal); ok {
		if entries, err = journal.ListJournalEntries(ctx, config); err != nil {
			return nil, fmt.Errorf("reading the launch journal: %w", err)
		}
	}
	return entries, nil
}

func listOpenTokens(entries map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(token string) bool { return entries[token] })
}

// claimOpenTokens returns the open entries of op.desired that no other operation of this process holds, which another
// resource with the same configuration can.
func (op *Operation) claimOpenTokens(ctx context.Context) ([]string, error) {
	entries, err := op.readJournal(ctx, op.desired)
	tokens := slices.DeleteFunc(listOpenTokens(entries), func(token string) bool {
		if op.Record.Platform.GetCapabilities().Synchronous { // an entry is not continued, and must block every operation
			_, isHeld := op.executor.claims.Load(token)
			return isHeld
		}
		return !op.claim(token)
	})
	if len(tokens) > 0 {
		entries, err = op.readJournal(ctx, op.desired) // an entry's holder may have completed and released it since
	}
	return slices.DeleteFunc(listOpenTokens(entries), func(token string) bool { return !slices.Contains(tokens, token) }), err
}

// cliExitDelay is longer than the provider takes to exit after its CLI has. A CLI that exits without saving
// state cancels the context as an interrupt does, and the entry must then stay open.
const cliExitDelay = time.Second

// completeJournalEntry also runs after an interrupt. An entry that stays open only makes a later creation search for its job.
func (op *Operation) completeJournalEntry(ctx context.Context, entry journalEntry) {
	journal, ok := op.backend.(backend.Journal)
	if !ok || entry.token == "" {
		return
	}
	if isInterrupted(ctx) {
		time.Sleep(cliExitDelay)
	}
	ctx, cancel := wait.WithGracePeriod(ctx)
	defer cancel()
	if err := journal.WriteJournalEntry(ctx, entry.config, entry.token, true); err != nil && !op.isJournalLocal {
		op.warnAboutError("has a launch journal entry that may still be open", err,
			"A later creation with the same options may continue with this job, and launch none. To launch one, change triggers.")
	}
	if entry.token == op.Record.OpenLaunchToken {
		op.Record.SetOpenLaunchToken("")
	}
}

// isInterrupted reports whether Terraform cancelled ctx. A CLI that is killed does so too, and then stores no result.
func isInterrupted(ctx context.Context) bool {
	return errors.Is(wait.GetContextError(ctx), wait.ErrInterrupted)
}

// keepJournalEntryOpen moves the operation's entry into state, for a later operation to complete.
func (op *Operation) keepJournalEntryOpen() {
	if op.entry.token != "" {
		op.Record.SetOpenLaunchToken(op.entry.token)
		op.entry.token = ""
	}
}

// resumeJournaledLaunch sets launch.JobID if an open journal entry has a job that has not stopped. Otherwise, for a
// creation, it makes sure that launch.Token has an open entry.
func (op *Operation) resumeJournaledLaunch(ctx context.Context, launch *job.PendingLaunch) error {
	journal, ok := op.backend.(backend.Journal)
	if !ok {
		return nil
	}
	tokens, err := op.claimOpenTokens(ctx)
	for _, token := range tokens {
		if err == nil && launch.JobID == "" {
			err = op.resumeJournalEntry(ctx, journalEntry{op.desired, token}, launch)
		}
	}
	// The token of a relaunch identifies its predecessor, so a job that can be found needs no entry.
	if err != nil || op.entry.token != "" || op.Record.ID != "" && !op.Record.Platform.GetCapabilities().Synchronous {
		return err
	}
	op.entry = journalEntry{op.desired, launch.Token}
	op.claim(launch.Token)
	switch err := journal.WriteJournalEntry(ctx, op.desired, launch.Token, false); {
	case errors.Is(err, backend.ErrJournalNotShared):
		op.isJournalLocal = true
		op.warnAboutError("has its launch journal on this machine only", err,
			"After a killed launch, an apply on another machine cannot find the job.")
	case err != nil:
		op.warnAboutError("has no launch journal", err, "If this apply is killed, the next one cannot find the job.")
	}
	return nil
}

// resumeJournalEntry makes launch continue the launch of entry, unless the job of that has stopped.
func (op *Operation) resumeJournalEntry(ctx context.Context, entry journalEntry, launch *job.PendingLaunch) error {
	ref, delays := job.GetRef(op.desired), longSearchDelays
	if op.entry.token != "" {
		delays = delays[:1] // the search for an earlier entry has waited for the job list
	}
	earlier, err := op.searchForJob(ctx, ref, job.PendingLaunch{Token: entry.token}, delays)
	var status job.Status
	if ref.ID = earlier.JobID; err == nil && ref.ID != "" {
		err = op.retry(ctx, func() (err error) {
			status, err = op.backend.GetJobStatus(ctx, ref, backend.ReadOptions{IncludeDetails: true})
			return err
		})
	}
	switch {
	case errors.Is(err, backend.ErrUntraceable):
		return err
	case err == nil && ref.ID != "" && (status.State.IsStopped() || status.State.IsStopping() || ref.ID == op.Record.ID):
		op.completeJournalEntry(ctx, entry)
		return nil
	}
	// If no job was found, the earlier request could still take effect. With the same token, its job is found.
	op.entry = entry
	launch.Token, launch.ExcludedJobIDs, launch.Submitted = entry.token, earlier.ExcludedJobIDs, true
	if err != nil {
		op.Record.SetPendingLaunch(*launch) // so that a destroy finds the job
		return fmt.Errorf("searching for the job of an earlier apply: %w", cmp.Or(wait.GetContextError(ctx), err))
	}
	if launch.JobID = ref.ID; ref.ID != "" {
		op.adoptDefaultOptions(launch, status.Details)
		op.diagnostics = append(op.diagnostics, op.Record.WithJob(status.ID, status.State).NewWarning("continues from an earlier apply",
			"An earlier apply launched job "+ref.ID+" with this configuration and did not complete, so no new job was launched. "+
				"If that apply is still running elsewhere, both now manage the job."))
	}
	return nil
}

// findOwnJournalEntry returns the open entry whose job is the record's, or "". For a record without a job,
// it sets the record's PendingLaunch to the launch of any open entry that has one.
func (op *Operation) findOwnJournalEntry(ctx context.Context, entries map[string]bool) (string, error) {
	record := op.Record
	for _, token := range listOpenTokens(entries) {
		launch, err := op.backend.FindLaunchedJob(ctx, record.Ref(), job.PendingLaunch{Token: token, Config: record.Options.Config()})
		// An undecided job is queued, and so does not yet show its token.
		switch isUndecided := errors.Is(err, backend.ErrUndecided); {
		case errors.Is(err, backend.ErrUntraceable) && token != record.OpenLaunchToken: // the entry keeps blocking its launch
		case err != nil && !isUndecided && !errors.Is(err, backend.ErrUntraceable):
			return "", err
		case record.Phase() == job.PhaseAbsent && (launch.JobID != "" || isUndecided):
			record.SetPendingLaunch(launch)
			return token, nil
		case launch.JobID == record.ID, isUndecided && record.State == job.Queued, token == record.OpenLaunchToken:
			return token, nil
		}
	}
	return "", nil
}
