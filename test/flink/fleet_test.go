//go:build flink && linux

package flink_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// The configuration is the reference page's example, with count = 2 and this test's paths.
func TestFleet_SharesOneUploadAndOneRead(t *testing.T) {
	c := getCluster(t, bundledBeam)
	otherJarIDs := c.listJarIDs(t, nil)
	w := newCounterWorkspace(t, c)
	proxy := w.startRecordingProxy(t)
	jarPath := c.writeJarVariant(t, filepath.Join(w.Dir, "counter.jar"), 3)
	exampleDirectory := filepath.Join(acctest.GetRepositoryRoot(), "examples", "resources", "beam_flink_job")
	formatConfig := func(count int) string {
		return strings.NewReplacer(
			`"http://127.0.0.1:8081"`, w.provider["endpoint"]+"\n  count = "+strconv.Itoa(count), `= "counter"`, `= "counter-${count.index}"`,
			"target/counter.jar", jarPath, "parallelism         = 2", "parallelism = 1", "/var/flink", w.Dir+"/${count.index}",
		).Replace(strings.ReplaceAll(acctest.ReadFile(t, exampleDirectory, "resource.tf"), "/var/flink/output.txt",
			w.Dir+"/output-${count.index}.txt"))
	}
	countContentJars := func() int {
		return len(slices.DeleteFunc(c.listJarIDs(t, otherJarIDs), func(jarID string) bool { return strings.Contains(jarID, "-lease-") }))
	}

	w.Apply(t, formatConfig(2))
	acctest.AssertEqual(t, "uploaded jars", countContentJars(), 1)

	proxy.takeRequests()
	w.ExpectEmptyPlan(t)
	acctest.AssertEqual(t, "requests of a plan without changes", proxy.takeRequests(), []string{"GET /jobs/overview"})

	w.Apply(t, formatConfig(1))
	acctest.AssertEqual(t, "uploaded jars while one job remains", countContentJars(), 1)
	w.Run(t, "destroy", "-auto-approve")
	acctest.AssertEqual(t, "jars after the destroy", c.listJarIDs(t, otherJarIDs), nil)
}
