package backend

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// A journal entry is an empty object KEY/TOKEN.open and, once it is complete, KEY/TOKEN.done. Nothing is
// overwritten or deleted, which roles/dataflow.admin does not permit. The names are part of the state format.
const (
	openSuffix     = ".open"
	completeSuffix = ".done"
)

// FormatJournalEntry returns the name of the object that opens or completes the entry of token.
func FormatJournalEntry(token string, complete bool) string {
	if complete {
		return token + completeSuffix
	}
	return token + openSuffix
}

// AddJournalEntry records in entries what the object name says of its token.
func AddJournalEntry(entries map[string]bool, name string) {
	if suffix := filepath.Ext(name); suffix == openSuffix || suffix == completeSuffix {
		token := strings.TrimSuffix(name, suffix)
		entries[token] = entries[token] || suffix == completeSuffix
	}
}

// FileJournal is a Journal in the user's cache directory, for the service at ServiceURL.
type FileJournal struct {
	ServiceURL string
	Logf       func(ctx context.Context, format string, args ...any)
}

func (j FileJournal) getDirectory(config *options.Resolved) (string, error) {
	cacheDirectory, err := os.UserCacheDir()
	return filepath.Join(cacheDirectory, "terraform-provider-beam", "journal", HashJobID(j.ServiceURL), ComputeJournalKey(config)), err
}

// ListJournalEntries implements Journal. A directory that cannot be read has no entries.
func (j FileJournal) ListJournalEntries(ctx context.Context, config *options.Resolved) (map[string]bool, error) {
	entries := map[string]bool{}
	if directory, err := j.getDirectory(config); err == nil {
		files, err := os.ReadDir(directory)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			j.Logf(ctx, "reading the launch journal: %v", err)
		}
		for _, file := range files {
			AddJournalEntry(entries, file.Name())
		}
	}
	return entries, nil
}

// WriteJournalEntry implements Journal.
func (j FileJournal) WriteJournalEntry(_ context.Context, config *options.Resolved, token string, complete bool) error {
	directory, err := j.getDirectory(config)
	if err == nil {
		err = os.MkdirAll(directory, 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(directory, FormatJournalEntry(token, complete)), nil, 0o600)
}

// NewToken returns a random launch token. If predecessorID is not empty, the token identifies its job as a
// successor of that job, so that a later run finds it without state.
func NewToken(predecessorID string) string {
	token := strings.ToLower(rand.Text())
	if predecessorID == "" {
		return token
	}
	return HashJobID(predecessorID) + "-" + token
}

// IsSuccessorToken reports whether token comes from NewToken(predecessorID).
func IsSuccessorToken(token, predecessorID string) bool {
	return strings.HasPrefix(token, HashJobID(predecessorID)+"-")
}

// HashJobID returns 16 hexadecimal digits that identify a job.
func HashJobID(jobID string) string { return HashStrings(jobID)[:16] }

// ComputeJournalKey identifies the launches with config. It is empty if an option is unknown. It omits the
// provider's defaults, so that a changed one launches no second job, except those that locate the journal.
func ComputeJournalKey(config *options.Resolved) string {
	hash, location := config.WithOnlyDefaults(options.TempLocation, options.StagingLocation).ComputeLaunchHash(), job.GetLocation(config)
	lacksLocation := options.Lookup(config.Kind, options.Project) != nil && (location.Project == "" || location.Region == "")
	if hash == "" || lacksLocation || config.IsUnknown(options.CreateFromSnapshot) || config.IsUnknown(options.RestoreFrom) {
		return ""
	}
	return HashStrings(location.Project, location.Region, string(hash), config.GetRestoreSource())[:32]
}

// HashStrings returns the SHA-256 of parts in hexadecimal.
func HashStrings(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
