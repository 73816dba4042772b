package dataflow

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
)

// journalDirectory is part of the state format.
const journalDirectory = "terraform-beam-journal"

// getJournalPrefix returns the gs:// prefix of the entries for config, or "" if it has no Cloud Storage location.
func getJournalPrefix(config *options.Resolved) string {
	location := cmp.Or(config.Text(options.TempLocation), config.Text(options.StagingLocation))
	if !strings.HasPrefix(location, "gs://") {
		return ""
	}
	return strings.TrimRight(location, "/") + "/" + journalDirectory + "/" + backend.ComputeJournalKey(config) + "/"
}

// getFileJournal returns the journal that holds the entries if Cloud Storage cannot.
func (b *jobBackend) getFileJournal() backend.FileJournal {
	return backend.FileJournal{ServiceURL: b.client.GetDataflowEndpoint(), Logf: b.session.Logf}
}

func (b *jobBackend) ListJournalEntries(ctx context.Context, config *options.Resolved) (map[string]bool, error) {
	var names []string
	if prefix := getJournalPrefix(config); prefix != "" {
		names, _ = retryAccessErrors(ctx, func() (names []string, _ error) {
			names, b.journalListErr = b.client.ListObjectNames(ctx, config.Text(options.Project), prefix)
			if gcp.HasCode(b.journalListErr, http.StatusForbidden) {
				return nil, nil // a role without access to the bucket is usual, and no new token changes it
			}
			return names, b.journalListErr
		})
		if err := b.journalListErr; gcp.IsTransient(err) || gcp.IsThrottled(err) || ctx.Err() != nil {
			return nil, classifyError(err)
		}
	}
	entries, err := b.getFileJournal().ListJournalEntries(ctx, config)
	for _, name := range names {
		backend.AddJournalEntry(entries, name)
	}
	return entries, err
}

// WriteJournalEntry writes to Cloud Storage only if ListJournalEntries could read from there.
func (b *jobBackend) WriteJournalEntry(ctx context.Context, config *options.Resolved, token string, complete bool) error {
	var bucketErr error
	if prefix := getJournalPrefix(config); prefix != "" {
		if bucketErr = b.journalListErr; bucketErr == nil {
			bucketErr = b.client.CreateEmptyObject(ctx, config.Text(options.Project), prefix+backend.FormatJournalEntry(token, complete))
		}
		if bucketErr == nil {
			return nil
		}
	}
	if err := b.getFileJournal().WriteJournalEntry(ctx, config, token, complete); err != nil {
		return backend.WithAdvice(err, "Set temp_location, or make the user's cache directory writable.")
	}
	return backend.WithAdvice(backend.Mark(bucketErr, backend.ErrJournalNotShared),
		"Grant storage.objects.list and storage.objects.create on the bucket.")
}
