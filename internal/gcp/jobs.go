package gcp

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/googleapi"
)

// Location is a project and a Dataflow region.
type Location struct{ Project, Region string }

// ConsoleURL is a job's page in the Google Cloud console.
func (p Location) ConsoleURL(id string) string {
	return fmt.Sprintf("https://console.cloud.google.com/dataflow/jobs/%s/%s?project=%s", url.PathEscape(p.Region), url.PathEscape(id), url.QueryEscape(p.Project))
}

// Field masks. They omit the stages and the graph, which are most of a job's size.
const (
	listedFields    = "id,name,location,type,currentState,createTime,currentStateTime,jobMetadata/sdkVersion"
	stateFields     = "id,name,location,type,currentState,createTime,replaceJobId,replacedByJobId,runtimeUpdatableParams,jobMetadata/sdkVersion"
	summaryFields   = stateFields + ",labels,requestedState,currentStateTime"
	describedFields = summaryFields + ",environment,pipelineDescription/displayData"
	originFields    = "id,labels,environment/sdkPipelineOptions,pipelineDescription/displayData(key,strValue)"
	listPageSize    = 1000
)

// GetJob reads a job in the default view, which is available in every job state.
func (c *Client) GetJob(ctx context.Context, location Location, id string) (*dataflow.Job, error) {
	return c.getJob(ctx, location, id, "", summaryFields)
}

// GetJobState is GetJob without labels, at less than half the size.
func (c *Client) GetJobState(ctx context.Context, location Location, id string) (*dataflow.Job, error) {
	return c.getJob(ctx, location, id, "", stateFields)
}

// GetJobSchedules reads a job's runtimeUpdatableParams in the only view that is known to include its schedules.
func (c *Client) GetJobSchedules(ctx context.Context, location Location, id string) (*dataflow.Job, error) {
	return c.getJob(ctx, location, id, "JOB_VIEW_ALL", "id,runtimeUpdatableParams")
}

// DescribeJob reads a job with its options, or without them if it failed to start and so has none.
func (c *Client) DescribeJob(ctx context.Context, location Location, id string) (*dataflow.Job, error) {
	return c.describeJob(ctx, location, id, describedFields)
}

// DescribeJobOrigin is DescribeJob with only the fields that show how the job was launched.
func (c *Client) DescribeJobOrigin(ctx context.Context, location Location, id string) (*dataflow.Job, error) {
	return c.describeJob(ctx, location, id, originFields)
}

func (c *Client) describeJob(ctx context.Context, location Location, id string, fields googleapi.Field) (*dataflow.Job, error) {
	job, err := c.getJob(ctx, location, id, "JOB_VIEW_DESCRIPTION", fields)
	if HasCode(err, http.StatusBadRequest) {
		return c.GetJob(ctx, location, id)
	}
	return job, err
}

func (c *Client) getJob(ctx context.Context, location Location, id, view string, fields googleapi.Field) (*dataflow.Job, error) {
	return callWithRetry(ctx, c, location.Project, func(s callAttempt) (*dataflow.Job, error) {
		call := setQuotaProjectHeader(s, s.dataflow.Jobs.Get(location.Project, location.Region, id)).Fields(fields).Context(ctx)
		if view != "" {
			call.View(view)
		}
		job, err := call.Do()
		if err == nil && job == nil {
			return nil, ErrIncomplete
		}
		if err == nil {
			job.Id = id
		}
		return job, err
	})
}

// RequestState requests a drain, a cancel or a resume. The response contains no job state.
func (c *Client) RequestState(ctx context.Context, location Location, id, state string) error {
	return c.updateJob(ctx, location, id, &dataflow.Job{RequestedState: state}, "")
}

// ForceCancel requests a force cancel, which Dataflow accepts 30 minutes after a cancel.
func (c *Client) ForceCancel(ctx context.Context, location Location, id string) error {
	return c.updateJob(ctx, location, id, &dataflow.Job{RequestedState: "JOB_STATE_CANCELLED", Labels: map[string]string{"force_cancel_job": "true"}}, "")
}

// UpdateInFlight sets the masked parameters of a running job.
func (c *Client) UpdateInFlight(ctx context.Context, location Location, id string, params *dataflow.RuntimeUpdatableParams, mask string) error {
	return c.updateJob(ctx, location, id, &dataflow.Job{RuntimeUpdatableParams: params}, mask)
}

func (c *Client) updateJob(ctx context.Context, location Location, id string, job *dataflow.Job, mask string) error {
	_, err := callWithRetry(ctx, c, location.Project, func(s callAttempt) (*dataflow.Job, error) {
		call := setQuotaProjectHeader(s, s.dataflow.Jobs.Update(location.Project, location.Region, id, job)).Context(ctx)
		if mask != "" {
			call.UpdateMask(mask)
		}
		return call.Do()
	})
	return err
}
