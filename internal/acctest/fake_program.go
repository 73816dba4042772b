package acctest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/option"
)

// FakeProgram handles Args as a Beam program does, for a test binary that the provider runs as the program.
type FakeProgram struct{ Args []string }

// Flag returns the value of the first argument that matches one of aliases, or "" if none does.
func (s FakeProgram) Flag(aliases ...string) string {
	for _, argument := range s.Args {
		for _, name := range aliases {
			if argument == "--"+name {
				return "true"
			}
			if value, ok := strings.CutPrefix(argument, "--"+name+"="); ok {
				return value
			}
		}
	}
	return ""
}

// listValues returns the value of each occurrence of a flag.
func (s FakeProgram) listValues(name string) (values []string) {
	for _, argument := range s.Args {
		if value, ok := strings.CutPrefix(argument, "--"+name+"="); ok {
			values = append(values, strings.Split(value, ",")...)
		}
	}
	return values
}

// Submit creates a job and prints nothing. Like the Go SDK, it does not verify that the job in the response is
// the one that it sent.
func (s FakeProgram) Submit(ctx context.Context, credentials option.ClientOption) error {
	endpoint := s.Flag("dataflow_endpoint", "dataflowEndpoint")
	if endpoint == "" {
		return errors.New("neither --dataflow_endpoint nor --dataflowEndpoint is set")
	}
	service, err := dataflow.NewService(ctx, option.WithEndpoint(endpoint), credentials)
	if err != nil {
		return err
	}
	jobs, project, region := service.Projects.Locations.Jobs, s.Flag("project"), s.Flag("region")
	job, err := s.buildJob()
	if err != nil {
		return err
	}
	// Like the Python SDK, it polls for the job to update without a timeout.
	for ; s.Flag("update") != "" && job.ReplaceJobId == ""; time.Sleep(10 * time.Millisecond) {
		list, err := jobs.List(project, region).Do()
		if err != nil {
			return err
		}
		for _, listed := range list.Jobs {
			if listed.Name == job.Name && listed.CurrentState == "JOB_STATE_RUNNING" {
				job.ReplaceJobId = listed.Id
			}
		}
	}
	_, err = jobs.Create(project, region, job).Do()
	return err
}

func (s FakeProgram) buildJob() (*dataflow.Job, error) {
	pool := &dataflow.WorkerPool{Kind: "harness", AutoscalingSettings: &dataflow.AutoscalingSettings{}}
	_, _ = fmt.Sscan(s.Flag("max_num_workers", "maxNumWorkers"), &pool.AutoscalingSettings.MaxNumWorkers)
	job := &dataflow.Job{
		Name: s.Flag("job_name", "jobName"), Type: "JOB_TYPE_BATCH",
		CreatedFromSnapshotId: s.Flag("create_from_snapshot", "createFromSnapshot"),
		Environment: &dataflow.Environment{
			WorkerPools: []*dataflow.WorkerPool{pool}, ServiceAccountEmail: s.Flag("service_account_email"),
			ServiceOptions: s.listValues("dataflow_service_options"),
			UserAgent:      []byte(`{"name": "Apache Beam Python 3.12 SDK", "version": "2.79.0"}`),
		},
	}
	if s.Flag("streaming") != "" {
		job.Type, job.Environment.Experiments = "JOB_TYPE_STREAMING", []string{"enable_streaming_engine", "enable_windmill_service"}
	}
	job.Environment.SdkPipelineOptions, _ = json.Marshal(map[string]any{"options": map[string]string{"message": s.Flag("message")}})
	return job, json.Unmarshal([]byte(s.Flag("labels")), &job.Labels)
}
