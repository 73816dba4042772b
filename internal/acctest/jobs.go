package acctest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// ListActiveJobs returns the jobs that are not in a terminal state, oldest first.
func (s *Service) ListActiveJobs() []simulator.Job {
	return slices.DeleteFunc(s.Jobs(), func(job simulator.Job) bool { return !job.Active() })
}

// FormatState returns the job's state without the JOB_STATE_ prefix, such as RUNNING.
func FormatState(job simulator.Job) string { return strings.TrimPrefix(job.State, "JOB_STATE_") }

// ListJobsNamed returns the jobs of one name, oldest first.
func (s *Service) ListJobsNamed(name string) []simulator.Job {
	return slices.DeleteFunc(s.Jobs(), func(job simulator.Job) bool { return job.Name != name })
}

// ListJobStates returns the FormatState of each job, oldest first.
func (s *Service) ListJobStates() (states []string) {
	for _, job := range s.Jobs() {
		states = append(states, FormatState(job))
	}
	return states
}

// GetNewestJob returns the job that was launched last. There must be one.
func (s *Service) GetNewestJob() simulator.Job {
	jobs := s.Jobs()
	return jobs[len(jobs)-1]
}

// ScriptNextJob applies script to the next job that it matches.
func (s *Service) ScriptNextJob(script simulator.Script) {
	script.Times = 1
	s.AddScript(script)
}

// ReleaseJobsAfter ends every hold after delay, also during an apply.
func (s *Service) ReleaseJobsAfter(tb testing.TB, delay time.Duration) {
	timer := time.AfterFunc(delay, func() { s.ReleaseJob("") })
	tb.Cleanup(func() { timer.Stop() })
}

// StartExternalJob launches a job without Terraform, by default in Project, runs the pending events and returns its ID.
func (s *Service) StartExternalJob(tb testing.TB, launch simulator.ExternalLaunch) string {
	tb.Helper()
	launch.Project = cmp.Or(launch.Project, Project)
	id, err := s.LaunchExternalJob(launch)
	RequireNoError(tb, err)
	s.RunPendingEvents()
	return id
}

// SummarizeState returns the job's state in lower case, or "starting" if it is queued or pending.
func SummarizeState(job simulator.Job) string {
	state := strings.ToLower(FormatState(job))
	if state == "queued" || state == "pending" {
		return "starting"
	}
	return state
}

// FormatJobs joins the formatJob of each job with spaces. The job whose ID is stateJobID has the prefix "*".
func FormatJobs(jobs []simulator.Job, stateJobID any, formatJob func(simulator.Job) string) string {
	texts := make([]string, len(jobs))
	for i, job := range jobs {
		if texts[i] = formatJob(job); job.ID == stateJobID {
			texts[i] = "*" + texts[i]
		}
	}
	return strings.Join(texts, " ")
}

// ExpectJobs ends the test unless the jobs are in these states, oldest first, and returns the newest.
func (s *Service) ExpectJobs(tb testing.TB, states ...string) simulator.Job {
	tb.Helper()
	return expectStates(tb, "the jobs", s.Jobs(), states)
}

// ExpectJobsNamed is ExpectJobs for the jobs of one name.
func (s *Service) ExpectJobsNamed(tb testing.TB, name string, states ...string) simulator.Job {
	tb.Helper()
	return expectStates(tb, "the jobs named "+name, s.ListJobsNamed(name), states)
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
