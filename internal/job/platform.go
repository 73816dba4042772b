package job

import "terraform.local/terraform-provider-beam/internal/options"

// Platform is the part of a backend that does no I/O, so that a plan needs no credentials.
type Platform interface {
	// GetName returns the platform's name as messages write it, such as "Dataflow".
	GetName() string
	GetCapabilities() Capabilities
	// ClassifyChange returns the least disruptive way in which change reaches the current job.
	ClassifyChange(current *Record, desired *options.Resolved, change options.Change) options.ChangeClass
	// FormatConsoleURL returns the job's page, or "" if the platform has none.
	FormatConsoleURL(ref Ref) string
	// FormatCancelCommand returns a shell command that cancels the job.
	FormatCancelCommand(ref Ref) string
	// FormatStateAdvice returns how to move a job out of a state in which it can stay indefinitely, or "".
	FormatStateAdvice(ref Ref, state State) string
}

// Capabilities are the properties of a platform on which the planner and the executor branch.
type Capabilities struct {
	// Synchronous is true if a submission returns only once the job is done, and no service tracks the job.
	Synchronous bool
	// UsesLocation is true if a job has a project and a region.
	UsesLocation bool
	// RequiresUniqueName is true if two active jobs in one location cannot have the same name.
	RequiresUniqueName bool
	// UsesDefaultLabels is true if a job gets the provider's default_labels.
	UsesDefaultLabels bool
	// SavesStateOnStop is true if a stop saves a streaming job's pipeline state, from which every later job continues.
	SavesStateOnStop bool
}
