package dataflow

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// The quota and the limiter are scaled down alike, so that few jobs exceed them.
func TestDiscoverJobs_StaysWithinMonitoringQuota(t *testing.T) {
	const scale, jobCount = 100, 400
	synctest.Test(t, func(t *testing.T) {
		location := job.Location{Project: "example-project", Region: "us-central1"}
		sim := simulator.New(simulator.Config{MonitoringQuota: 15000 / scale, Latency: 100 * time.Millisecond})
		for i := range jobCount {
			launch := simulator.ExternalLaunch{Project: location.Project, Region: location.Region, Name: fmt.Sprint("job-", i)}
			if _, err := sim.LaunchExternalJob(launch); err != nil {
				t.Fatal(err)
			}
		}
		driver := NewDriver(gcp.New(gcp.Config{AccessToken: "simulated", DataflowEndpoint: "http://127.0.0.1/v1b3/",
			Transport: sim.Transport()}), job.Defaults{})
		driver.readLimiter.SetLimit(driver.readLimiter.Limit() / scale)
		driver.readLimiter.SetBurst(driver.readLimiter.Burst() / scale)
		results, err := driver.DiscoverJobs(t.Context(), options.Classic, Query{Location: location}, 0, true)
		if err != nil {
			t.Fatal(err)
		}
		foundCount := 0
		for result := range results {
			if foundCount++; result.Record == nil {
				t.Fatal(result.Diagnostics)
			}
			if callCount := len(sim.Calls()); foundCount == 1 && callCount >= jobCount {
				t.Errorf("the first result came after %d calls", callCount)
			}
		}
		for _, call := range sim.Calls() {
			if call.Status == http.StatusTooManyRequests {
				t.Fatal("a call exceeded the quota")
			}
		}
		if foundCount != jobCount {
			t.Errorf("%d jobs were found, expected %d", foundCount, jobCount)
		}
	})
}
