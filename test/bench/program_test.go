//go:build bench && linux

package bench_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// programVariable makes this binary act as a pipeline that takes no time to build. Its value is the SDK.
const programVariable = "BENCH_PROGRAM"

// formatProgramAttributes makes a beam_pipeline_job run this binary.
func formatProgramAttributes(sdk string) string {
	executable, _ := filepath.Abs(os.Args[0]) // the working directory exists
	return fmt.Sprintf("sdk = %q\n  command = [%q]\n  environment = { %s = %[1]q }", sdk, executable, programVariable)
}

// runProgram submits a streaming job or, on any other runner, writes the file that --output names.
func runProgram(args []string) error {
	if os.Getenv(programVariable) == "python" {
		return acctest.FakeProgram{Args: args}.Submit(context.Background(), option.WithoutAuthentication())
	}
	flags := map[string]string{}
	for _, arg := range args {
		name, value, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		flags[name] = value
	}
	if flags["runner"] != "dataflow" {
		return os.WriteFile(flags["output"], nil, 0o600)
	}
	endpoint := flags["dataflow_endpoint"]
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		return fmt.Errorf("the endpoint %q is not a simulator's", endpoint)
	}
	job, err := buildJob(flags)
	if err != nil {
		return err
	}
	client, err := dataflow.NewService(context.Background(), option.WithEndpoint(endpoint), option.WithoutAuthentication())
	if err != nil {
		return err
	}
	jobs := client.Projects.Locations.Jobs
	if flags["update"] == "true" {
		running, err := jobs.List(flags["project"], flags["region"]).Filter("ACTIVE").Name(job.Name).Do()
		if err != nil {
			return err
		}
		if len(running.Jobs) == 0 {
			return errors.New("there is no job to update")
		}
		job.ReplaceJobId = running.Jobs[0].Id
	}
	_, err = jobs.Create(flags["project"], flags["region"], job).Do()
	return err
}

func buildJob(flags map[string]string) (*dataflow.Job, error) {
	workers, workersErr := strconv.ParseInt(flags["max_num_workers"], 10, 64)
	options, optionsErr := json.Marshal(map[string]any{"options": flags})
	job := &dataflow.Job{Name: flags["job_name"], Type: "JOB_TYPE_STREAMING", Environment: &dataflow.Environment{
		UserAgent:          []byte(`{"name": "Apache Beam SDK for Go"}`),
		SdkPipelineOptions: options,
		WorkerPools:        []*dataflow.WorkerPool{{Kind: "harness", AutoscalingSettings: &dataflow.AutoscalingSettings{MaxNumWorkers: workers}}},
	}}
	return job, errors.Join(workersErr, optionsErr, json.Unmarshal([]byte(flags["labels"]), &job.Labels))
}
