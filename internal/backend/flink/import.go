package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// ImportJob reads the job that importID refers to: a name or an ID, optionally after ENDPOINT/.
func (d *Driver) ImportJob(ctx context.Context, importID string) (*job.Record, error) {
	if !d.defaults.CanCallService() {
		return nil, d.defaults.NewUnknownAttributesError()
	}
	config, key := options.Config{}, strings.TrimSpace(importID)
	if index := strings.LastIndex(key, "/"); index >= 0 {
		endpoint, err := options.EndpointRule.Normalize(key[:index])
		if err != nil || endpoint == "" {
			return nil, errors.New("the import ID must be NAME, JOB_ID, ENDPOINT/NAME or ENDPOINT/JOB_ID, such as http://127.0.0.1:8081/orders")
		}
		config[options.Endpoint], key = endpoint, key[index+1:]
	}
	target, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil {
		return nil, err
	}
	jobs, err := target.ListJobs(ctx)
	if err != nil {
		return nil, err
	}
	summary, err := selectJob(jobs, key)
	if err != nil {
		return nil, err
	}
	config[options.Name] = summary.Name
	record := &job.Record{Platform: d, Options: options.Resolve(options.FlinkJar, config), ID: summary.ID, State: job.Unknown, Private: job.PrivateState{NoSecrets: true}}
	reader := &jobBackend{cluster: target, session: backend.Session{Poller: wait.Poller{IsRetryable: func(error) bool { return false }}}}
	status, err := reader.describeJob(ctx, record.Ref(), summary.State, "")
	if err != nil {
		return nil, err
	}
	record.ApplyStatus(status)
	return record, target.readImportedOptions(ctx, record)
}

// readImportedOptions records what the cluster shows of the launch of record's job.
func (c *cluster) readImportedOptions(ctx context.Context, record *job.Record) error {
	pipelineOptions, optionsErr := c.GetPipelineOptions(ctx, record.ID)
	checkpointConfig, checkpointErr := c.GetCheckpointConfig(ctx, record.ID)
	settings, err := c.readConfig(ctx)
	if err := cmp.Or(optionsErr, checkpointErr, err); err != nil {
		return err
	}
	pipelineOptions = addCheckpointOptions(pipelineOptions, checkpointConfig, settings)
	record.Private.Imported = new(observe.ReadFlinkJob(pipelineOptions))
	record.Private.UnmanagedOptions = listUnmanagedOptions(pipelineOptions, checkpointConfig, settings)
	record.SetImportedHash(parseLaunchHash(pipelineOptions))
	return nil
}

// selectJob returns the job with the ID key or its last successor, else the one active job named key, else the last one named key.
func selectJob(jobs []rest.JobSummary, key string) (rest.JobSummary, error) {
	var named, active []rest.JobSummary
	var activeIDs []string
	for _, candidate := range jobs {
		if strings.EqualFold(candidate.ID, key) {
			latest, _ := findLatestJob(jobs, candidate.ID, candidate.Name)
			return latest, nil
		}
		if candidate.Name != key {
			continue
		}
		if named = append(named, candidate); !candidate.State.IsTerminal() {
			active, activeIDs = append(active, candidate), append(activeIDs, candidate.ID)
		}
	}
	switch {
	case len(active) > 1:
		return rest.JobSummary{}, fmt.Errorf("%d active jobs are named %q. Import one of them by its ID: %s", len(active), key, strings.Join(activeIDs, ", "))
	case len(active) == 1:
		return active[0], nil
	case len(named) == 0:
		return rest.JobSummary{}, fmt.Errorf("the cluster has no job with the name or ID %q", key)
	}
	return slices.MaxFunc(named, func(a, b rest.JobSummary) int { return cmp.Compare(a.StartTimeMillis, b.StartTimeMillis) }), nil
}
