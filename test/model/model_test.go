// Package model drives the provider through random sequences of changes, faults, interrupts and kills.
//
// The oracle, in the files oracle*_test.go, reads only the service's jobs and Terraform's plan and attributes. Each of its
// exemptions names a documented limit. knownFaults lists the violations that the provider still has.
//
// For a long run: go test ./test/model -run TestSequences -timeout 0 -rapid.checks 10000 -rapid.seed 0
package model

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == fakeProgramArgument {
		os.Exit(runFakeProgram(os.Args[2:]))
	}
	executable, err := os.Executable()
	// Each run is on another machine, so only the journal in Cloud Storage is shared.
	err = errors.Join(err, os.Setenv(executableVariable, executable), os.Setenv("XDG_CACHE_HOME", os.DevNull),
		// The command line is parsed later, and overrides these.
		flag.Set("rapid.checks", "200"), flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"))
	if err != nil {
		panic(err)
	}
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

func TestSequences_PreserveProperties(t *testing.T) {
	countByFault := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.Custom(drawSequence).Draw(t, "sequence")
		rapid.SyncTest(t, func(t *rapid.T) { countByFault[checkSequence(t, drawn)]++ })
	})
	t.Logf("sequences by the known fault that ended them: %v", countByFault)
}

// sequenceLog formats its entries only after a violation.
type sequenceLog []func() string

func (l *sequenceLog) addf(format string, args ...any) {
	*l = append(*l, func() string { return fmt.Sprintf(format, args...) })
}

func (l *sequenceLog) String() string {
	var lines []string
	for _, formatEntry := range *l {
		lines = append(lines, formatEntry())
	}
	return strings.Join(lines, "\n")
}

func (l *sequenceLog) describeViolation(violated *violation) string {
	return fmt.Sprintf("%s\nviolated %q: %s", l, violated.property, violated.message)
}

// checkSequence fails the test for a violation that no known fault explains. It returns the ID of the fault that does, or "none".
func checkSequence(t interface{ Fatal(...any) }, drawn sequence) string {
	var log sequenceLog
	log.addf("setup %+v", drawn.setup)
	w, violated := runSequence(drawn.setup, log.addf, drawn.run)
	if violated == nil {
		return "none"
	}
	id := findKnownFault(w, violated)
	if id == "" {
		t.Fatal(log.describeViolation(violated))
	}
	return id
}
