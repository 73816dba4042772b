package flink

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/options"
)

// The launch journal is empty jars, since the REST API stores nothing else. Every machine that can launch
// the job therefore finds it. The names are part of the state format.
var journalJarPattern = regexp.MustCompile(`^terraform-beam-launch-([0-9a-f]{16})-([0-9a-f]{32})-(.+)\.jar$`)

// journalJar is one object of the journal. name is a result of backend.FormatJournalEntry.
type journalJar struct{ id, key, name string }

func (b *jobBackend) listJournalJars(ctx context.Context, jobName string) (journalJars []journalJar, err error) {
	jars, err := b.ListJars(ctx)
	if responseErr, ok := errors.AsType[*rest.ResponseError](err); ok && responseErr.StatusCode == http.StatusNotFound {
		return nil, nil // web.submit.enable is false, but an imported job can still be stopped
	}
	for _, jar := range jars {
		if match := journalJarPattern.FindStringSubmatch(jar.Name); match != nil && match[1] == deriveLeaseHolder(jobName) {
			journalJars = append(journalJars, journalJar{jar.ID, match[2], match[3]})
		}
	}
	return journalJars, err
}

// ListJournalEntries implements backend.Journal.
func (b *jobBackend) ListJournalEntries(ctx context.Context, config *options.Resolved) (map[string]bool, error) {
	jars, err := b.listJournalJars(ctx, config.Text(options.Name))
	entries, key := map[string]bool{}, backend.ComputeJournalKey(config)
	for _, jar := range jars {
		if jar.key == key {
			backend.AddJournalEntry(entries, jar.name)
		}
	}
	return entries, err
}

// WriteJournalEntry implements backend.Journal. It deletes a completed entry, unless this creation has continued
// another one, whose tainted resource must learn that it no longer manages the job.
func (b *jobBackend) WriteJournalEntry(ctx context.Context, config *options.Resolved, token string, complete bool) error {
	jobName, key := config.Text(options.Name), backend.ComputeJournalKey(config)
	if !complete {
		b.openedToken = token
	}
	if !complete || b.isCreating && token != b.openedToken {
		name := fmt.Sprintf("terraform-beam-launch-%s-%s-%s.jar", deriveLeaseHolder(jobName), key, backend.FormatJournalEntry(token, complete))
		if err := b.jars.uploadEmptyJar(ctx, name); err != nil || !complete {
			return err
		}
	}
	return b.deleteJournalJars(ctx, jobName, func(jar journalJar) bool { return jar.name == backend.FormatJournalEntry(token, false) })
}

// deleteCompletedEntries deletes the completed entries of the jobs named jobName.
func (b *jobBackend) deleteCompletedEntries(ctx context.Context, jobName string) error {
	return b.deleteJournalJars(ctx, jobName, func(jar journalJar) bool {
		return strings.HasSuffix(jar.name, backend.FormatJournalEntry("", true))
	})
}

func (b *jobBackend) deleteJournalJars(ctx context.Context, jobName string, isDeleted func(journalJar) bool) error {
	jars, err := b.listJournalJars(ctx, jobName)
	for _, jar := range jars {
		if isDeleted(jar) {
			err = errors.Join(err, b.DeleteJar(ctx, jar.id))
		}
	}
	return err
}
