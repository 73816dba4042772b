package promise_test

import (
	"archive/zip"
	"bytes"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

func TestFlinkResourceWithoutJob_NeedsNoEndpoint(t *testing.T) {
	var content bytes.Buffer
	acctest.RequireNoError(t, zip.NewWriter(&content).Close())
	jar := filepath.Join(t.TempDir(), "orders.jar")
	acctest.WriteFile(t, jar, content.String())
	protocol.Simulate(t, "beam_flink_job", simulator.Config{}, func(f *protocol.Fixture) {
		stopped := config{"name": "orders", "jar": jar, "desired_state": "stopped"}
		f.Apply(stopped)
		f.Apply(mergeConfigs(stopped, config{"parallelism": 2}))
		f.ExpectPlanError(config{"name": "orders", "jar": jar}, "Missing endpoint")
		f.Apply(nil)
	})
}
