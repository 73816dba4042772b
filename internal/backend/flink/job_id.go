package flink

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
)

// A job ID is 32 hexadecimal digits: a lineage, which all jobs of one resource share, and a generation,
// which each launch increments. Flink accepts an ID once, so a job has at most one successor, and the
// job list shows what a killed apply launched.
const lineageLength = 24

var jobIDPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)

// deriveID returns 32 hexadecimal digits that depend only on parts.
func deriveID(parts ...string) string { return backend.HashStrings(parts...)[:32] }

// deriveInitialID returns the ID that precedes the first job of the launch with token.
func deriveInitialID(token string) string { return deriveID("job", token)[:lineageLength] + "00000000" }

func splitJobID(jobID string) (lineage string, generation uint32) {
	if !jobIDPattern.MatchString(jobID) {
		return deriveID(jobID)[:lineageLength], 0
	}
	parsed, _ := strconv.ParseUint(jobID[lineageLength:], 16, 32) // jobIDPattern has matched
	return jobID[:lineageLength], uint32(parsed)
}

// deriveNextID returns the ID of jobID's successor. The generation of an imported job can wrap around.
func deriveNextID(jobID string) string {
	lineage, generation := splitJobID(jobID)
	return fmt.Sprintf("%s%08x", lineage, generation+1)
}

func haveSameLineage(firstID, secondID string) bool {
	first, _ := splitJobID(firstID)
	second, _ := splitJobID(secondID)
	return first == second
}

// findLatestJob returns the last successor of jobID, or else the job itself. Only jobs that are named
// name count as successors, since jobs launched elsewhere can have consecutive IDs.
func findLatestJob(jobs []rest.JobSummary, jobID, name string) (latest rest.JobSummary, found bool) {
	_, first := splitJobID(jobID)
	var latestDistance uint32
	for _, candidate := range jobs {
		_, generation := splitJobID(candidate.ID)
		distance := generation - first
		isSuccessor := candidate.Name == name && haveSameLineage(candidate.ID, jobID) && distance <= math.MaxUint16
		if (candidate.ID == jobID || isSuccessor) && distance >= latestDistance {
			latest, latestDistance, found = candidate, distance, true
		}
	}
	return latest, found
}
