//go:build flink && linux

package flink_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/flink"
)

// measurePause waits for the first record of release, and returns the seconds since the record before it.
func measurePause(b *testing.B, outputPath, release string) float64 {
	b.Helper()
	var records []record
	index := -1
	acctest.WaitUntil(b, "release "+release+" writes 20 records", func() bool {
		records = readRecords(b, outputPath)
		index = slices.IndexFunc(records, func(r record) bool { return r.release == release })
		return index >= 0 && len(records) >= index+20
	})
	if index == 0 {
		return 0
	}
	return float64(records[index].timeMillis-records[index-1].timeMillis) / 1000
}

func computeMedian(samples []float64) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// BenchmarkUpdatePause updates two equal jobs on one cluster in turn: one with the provider, and one
// with Flink's CLI (stop, then run -s). It reports the median gap in each job's output.
func BenchmarkUpdatePause(b *testing.B) {
	for _, layout := range []jarLayout{providedBeam, bundledBeam} {
		b.Run(string(layout), func(b *testing.B) { compareUpdatePauses(b, getCluster(b, layout)) })
	}
}

func compareUpdatePauses(b *testing.B, c *cluster) {
	b.Helper()
	w := newCounterWorkspace(b, c)
	w.applyAndVerify(b)

	cliOutputPath := filepath.Join(b.TempDir(), "output.txt")
	runCLI := func(resultPattern string, arguments ...string) string {
		output := acctest.Program{Path: "nice"}.Run(b, append([]string{"-n", "5", flinkScript, "cli", c.directory}, arguments...)...)
		match := regexp.MustCompile(resultPattern).FindStringSubmatch(output)
		if match == nil {
			b.Fatalf("the output of flink %v does not match %q:\n%s", arguments, resultPattern, output)
		}
		return match[1]
	}
	runWithCLI := func(release string, flags ...string) string {
		return runCLI(`submitted with JobID (\w+)`, slices.Concat([]string{"run", "-d"}, flags, []string{
			c.jarPath, "--runner=FlinkRunner", "--attachedMode=false", "--checkpointingInterval=1000", "--maxParallelism=4",
			"--output=" + cliOutputPath, "--release=" + release,
		})...)
	}
	cliJobID := runWithCLI("v1")
	measurePause(b, cliOutputPath, "v1")

	var providerPauses, cliPauses []float64
	for b.Loop() {
		release := fmt.Sprint("v", len(cliPauses)+2)
		w.parameters["release"] = strconv.Quote(release)
		w.applyAndVerify(b)
		providerPauses = append(providerPauses, measurePause(b, w.outputPath, release))

		savepointPath := runCLI(`Savepoint completed. Path: (\S+)`, "stop", "-p", "file://"+w.Dir+"/savepoints", cliJobID)
		cliJobID = runWithCLI(release, "-s", savepointPath)
		cliPauses = append(cliPauses, measurePause(b, cliOutputPath, release))
	}
	// A running job would write to the temporary directories while they are removed.
	acctest.RequireNoError(b, c.CancelJob(b.Context(), cliJobID))
	c.waitUntilState(b, cliJobID, flink.StateCanceled)
	w.destroyAndVerify(b)
	acctest.RequireNoError(b, checkRecords(readRecords(b, cliOutputPath), 0))
	b.Logf("pauses in seconds: provider %v, CLI %v", providerPauses, cliPauses)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(computeMedian(providerPauses), "provider-pause-s")
	b.ReportMetric(computeMedian(cliPauses), "cli-pause-s")
	b.ReportMetric(computeMedian(providerPauses)/computeMedian(cliPauses), "ratio")
}

// BenchmarkLargeJar reports the provider's peak resident memory once it has uploaded and run a 500 MB jar.
func BenchmarkLargeJar(b *testing.B) {
	w := newCounterWorkspace(b, getCluster(b, bundledBeam))
	proxy := w.startRecordingProxy(b)
	information, err := os.Stat(counterJar)
	acctest.RequireNoError(b, err)
	w.attributes["jar"] = strconv.Quote(w.cluster.writeJarVariant(b, filepath.Join(w.Dir, "large.jar"), 500e6-int(information.Size())))

	peakKilobytes := make(chan int, 1)
	maximum := 0
	for b.Loop() {
		proxy.setBreakpoint(&breakpoint{regexp.MustCompile("GET .*/checkpoints"), true, func() {
			peakKilobytes <- readProviderPeakMemory(w.Dir)
		}})
		w.applyAndVerify(b)
		maximum = max(maximum, <-peakKilobytes)
		w.destroyAndVerify(b)
		acctest.RequireNoError(b, os.Remove(w.outputPath))
	}
	if maximum == 0 {
		b.Fatal("found no provider process")
	}
	b.ReportMetric(float64(maximum)*1024/1e6, "peak-MB")
}

// readProviderPeakMemory returns VmHWM, in kilobytes, of the provider that runs in directory, or 0.
func readProviderPeakMemory(directory string) (kilobytes int) {
	processDirectories, _ := filepath.Glob("/proc/[0-9]*")
	pattern := regexp.MustCompile(`(?s)^Name:\tterraform-provi.*VmHWM:\s+(\d+)`)
	for _, processDirectory := range processDirectories {
		if workingDirectory, _ := os.Readlink(processDirectory + "/cwd"); workingDirectory == directory {
			status, _ := os.ReadFile(processDirectory + "/status")
			if match := pattern.FindSubmatch(status); match != nil {
				kilobytes, _ = strconv.Atoi(string(match[1]))
			}
		}
	}
	return kilobytes
}
