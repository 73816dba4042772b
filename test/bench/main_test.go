//go:build bench && linux

// Package bench_test times the built provider against the simulator and prints Markdown tables.
// A case fails when a command did not do its work, never for the time that it took.
package bench_test

import (
	"flag"
	"log"
	"os"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

var (
	repeatsFlag = flag.Int("repeats", 0, "how many runs each median is of (0: the scenario's own number)")
	jobsFlag    = flag.Int("jobs", 0, "how many jobs a workspace has, in place of the number in the case's name")
	othersFlag  = flag.Int("others", 0, "how many unmanaged jobs the region has, in place of the case's own number")
	onlyFlag    = flag.String("only", "",
		"the providers in a plan case, separated by commas: beam, google, limit, floor, baseline, no-prefetch, no-fast-path (default: all)")
	baselineFlag = flag.String("baseline", "",
		"the absolute path of another build of this provider, to add to each plan case; with -only baseline, the other cases measure it")
	latencyFlag = flag.Duration("latency", 100*time.Millisecond, "what the service adds to each call of a measured command")
	keepFlag    = flag.Bool("keep", false, "after each case, keep its workspaces and simulators until Ctrl-C")
)

func TestMain(m *testing.M) {
	if os.Getenv(programVariable) == "" {
		acctest.Main(m)
	} else if err := runProgram(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
