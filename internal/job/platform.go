package job

import "terraform.local/terraform-provider-beam/internal/options"

// Platform is the part of a backend that does no I/O, so that a plan needs no credentials.
type Platform interface {
	GetCapabilities() Capabilities
	// ClassifyChange returns the least disruptive way in which change reaches the current job.
	ClassifyChange(current Record, desired *options.Resolved, change options.Change) options.ChangeClass
	// FormatConsoleURL returns the job's page, or "" if the platform has none.
	FormatConsoleURL(ref Ref) string
	// FormatAdvice returns the platform's instructions on a topic, or "".
	FormatAdvice(ref Ref, topic Advice) string
}

// Advice is a topic of Platform.FormatAdvice.
type Advice uint8

// The topics.
const (
	// AdviceCancel is a shell command that cancels the job.
	AdviceCancel Advice = iota
	// AdviceForceCancel says how to end a cancel that does not complete.
	AdviceForceCancel
	// AdviceResume says how to resume a paused job.
	AdviceResume
	// AdviceRestore says how to continue after the job's state was not found.
	AdviceRestore
)

// Capabilities are the properties of a platform on which the planner and the executor branch.
type Capabilities struct {
	// Name is the platform's name as messages write it.
	Name string
	// Synchronous is true if a submission returns only once the job is done, and no service tracks the job.
	Synchronous bool
	// UsesLocation is true if a job has a project and a region.
	UsesLocation bool
	// RequiresUniqueName is true if two active jobs in one location cannot have the same name.
	RequiresUniqueName bool
	// UsesDefaultLabels is true if a job gets the provider's default_labels.
	UsesDefaultLabels bool
	// ShowsDefaultParameters is true if an import also reads the parameters that have the pipeline's default value.
	ShowsDefaultParameters bool
	// SavesStateOnStop is true if a stop saves a streaming job's pipeline state, from which every later job continues.
	SavesStateOnStop bool
}
