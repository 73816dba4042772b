//go:build conformance

package conformance_test

import (
	"cmp"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/simulator"
)

// submission is part of the job that an SDK sends. The API's own type cannot hold Python's, whose enums are numbers.
type submission struct {
	TransformNameMapping map[string]string
	Environment          struct {
		WorkerZone, WorkerRegion, ServiceAccountEmail, ServiceKmsKeyName string
		FlexResourceSchedulingGoal                                       any
		Experiments                                                      []string
		WorkerPools                                                      []struct {
			MachineType, DiskType, Network, Subnetwork string
			NumWorkers, DiskSizeGb                     int64
			IPConfiguration                            any
			AutoscalingSettings                        struct{ Algorithm any }
		}
		SDKPipelineOptions struct {
			Go struct{ Options map[string]string } `json:"beam:option:go_options:v1"`
		}
	}
}

func isEnum(value any, name string, number float64) bool { return value == name || value == number }

// getParameter is one of the pipeline's own options, which Go lists apart from Beam's.
func getParameter(t *testing.T, job simulator.Job, name string) string {
	t.Helper()
	return cmp.Or(job.Parameters[name], acctest.Decode[submission](t, job.Request).Environment.SDKPipelineOptions.Go.Options[name])
}
