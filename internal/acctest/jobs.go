package acctest

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// ListActiveJobs returns the jobs that are not in a terminal state, oldest first.
func (s *Service) ListActiveJobs() []simulator.Job {
	return slices.DeleteFunc(s.Jobs(), func(job simulator.Job) bool { return !job.Active() })
}

// FormatState returns the job's state without the JOB_STATE_ prefix, such as RUNNING.
func FormatState(job simulator.Job) string { return strings.TrimPrefix(job.State, "JOB_STATE_") }

// ExpectJobs ends the test unless the jobs are in these states, oldest first, and returns the newest.
func (s *Service) ExpectJobs(tb testing.TB, states ...string) simulator.Job {
	tb.Helper()
	return expectStates(tb, "the jobs", s.Jobs(), states)
}

// ExpectJobsNamed is ExpectJobs for the jobs of one name.
func (s *Service) ExpectJobsNamed(tb testing.TB, name string, states ...string) simulator.Job {
	tb.Helper()
	jobs := slices.DeleteFunc(s.Jobs(), func(job simulator.Job) bool { return job.Name != name })
	return expectStates(tb, "the jobs named "+name, jobs, states)
}

func expectStates(tb testing.TB, description string, jobs []simulator.Job, expected []string) (newest simulator.Job) {
	tb.Helper()
	var actual []string
	for _, newest = range jobs {
		actual = append(actual, FormatState(newest))
	}
	if !slices.Equal(actual, expected) {
		tb.Fatalf("%s are %v, expected %v", description, actual, expected)
	}
	return newest
}
