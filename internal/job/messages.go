package job

import (
	"fmt"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// ConsoleURL returns the job's page, or "" if it has none.
func (r *Record) ConsoleURL() string {
	if r.ID == "" {
		return ""
	}
	return r.Platform.FormatConsoleURL(r.Ref())
}

// NewWarning returns a warning whose summary starts with the job's name, and whose detail ends with its ID and URL.
func (r *Record) NewWarning(predicate string, paragraphs ...string) diagnostic.Diagnostic {
	return diagnostic.NewWarning(fmt.Sprintf("Job %q %s", r.Name(), predicate), append(paragraphs, r.FormatReference())...)
}

// NewErrors is NewWarning for an error, as the result of a check.
func (r *Record) NewErrors(predicate string, paragraphs ...string) []diagnostic.Diagnostic {
	return []diagnostic.Diagnostic{r.NewWarning(predicate, paragraphs...).AsError()}
}

// FormatReference returns the job's ID, state and URL, indented so that the CLI does not wrap the lines.
func (r *Record) FormatReference() string {
	if r.ConsoleURL() == "" {
		return ""
	}
	return fmt.Sprintf("  Job:     %s (%s)\n  Console: %s", r.ID, r.State.Describe(), r.ConsoleURL())
}

// FormatMessages returns a job's error messages as a list, or "" if there are none.
func (r *Record) FormatMessages(messages []string) string {
	if len(messages) == 0 {
		return ""
	}
	return r.Platform.GetCapabilities().Name + " reports:\n- " + strings.Join(messages, "\n- ")
}

// FormatAdvice returns the platform's instructions for the job.
func (r *Record) FormatAdvice(topic Advice) string { return r.Platform.FormatAdvice(r.Ref(), topic) }

// DescribeJobs returns a sentence for each job that the record holds.
func (r *Record) DescribeJobs() string {
	if r.ID == "" {
		return ""
	}
	sentences := []string{fmt.Sprintf("State holds job %s, which is %s.", r.ID, r.State.Describe())}
	for _, retiring := range r.RetiringJobs {
		sentences = append(sentences, fmt.Sprintf("It also tracks job %s, which is %s.", retiring.ID, retiring.State.Describe()))
	}
	if path := r.GetSavepointPath(); path != "" && r.NeedsRelaunch() {
		sentences = append(sentences, fmt.Sprintf("The pipeline's state is in %s.", path))
	} else if id := r.Rollout.RestorePointID; id != "" && r.NeedsRelaunch() {
		sentences = append(sentences, fmt.Sprintf("The next apply restores snapshot %s.", id))
	}
	return strings.Join(sentences, " ")
}

// DescribeStop returns a warning if the completed step has left state, or has not ended as it should.
func (r *Record) DescribeStop(step StopStep) []diagnostic.Diagnostic {
	warn := func(predicate, detail string) []diagnostic.Diagnostic {
		return []diagnostic.Diagnostic{r.NewWarning(predicate, detail)}
	}
	switch path := r.GetSavepointPath(); {
	case !r.SavesStateOnStop() && r.State == Failed && step.Mode != options.Cancel && r.IsStreaming():
		return warn("failed instead of draining", "It no longer runs, but may not have processed the data that it held.")
	case !r.SavesStateOnStop(), step.Target == CandidateJob, r.IsBatch():
	case r.NotFound:
		return warn("was not found", "The cluster does not know the job, so no savepoint was taken.")
	case r.State == Drained:
		return warn("was drained", "Its final savepoint, which must not be restored, is "+path+".")
	case path != "":
		return warn("was stopped", "Its state is in "+path+".")
	}
	return nil
}

func (r *Record) describeTerminalState() string {
	switch {
	case r.ID == "":
		return "No job has been launched."
	case r.NotFound:
		return r.Platform.GetCapabilities().Name + " no longer has the job. It deletes the records of terminated jobs after a retention period."
	case r.State.IsStopping():
		return fmt.Sprintf("The job is %s. A new one starts when it has stopped.", r.State.Describe())
	case r.State == Failed:
		return "The job failed."
	case r.State == Done:
		return "The job is done, and its options have changed."
	}
	return fmt.Sprintf("The job was %s.", r.State.Describe())
}
