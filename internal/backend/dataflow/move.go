package dataflow

import (
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// NewMovedRecord returns the record of a job from another provider's state. The first refresh completes it.
func NewMovedRecord(kind options.Kind, config options.Config, status job.Status, labels map[string]string) *job.Record {
	record := &job.Record{
		Platform: &Driver{}, // Terraform moves state before it configures the provider
		Options:  options.Resolve(kind, config), State: job.Unknown, Labels: filterUserLabels(labels),
		Private: job.PrivateState{Imported: &observe.ObservedOptions{}, Moved: true, NoSecrets: true},
	}
	// Any other state is read again: the job may have been replaced, or stored before it ran.
	if status.State != job.Done {
		status.State = job.Unknown
	}
	record.ApplyStatus(status)
	job.Defaults{}.SetMovedLocation(record, nil)
	return record
}
