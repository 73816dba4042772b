package gcp

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	dataflow "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/googleapi"
)

// Location is a project and a Dataflow region.
type Location struct{ Project, Region string }

// ConsoleURL is a job's page in the Google Cloud console.
func (p Location) ConsoleURL(id string) string {
	return fmt.Sprintf("https://console.cloud.google.com/dataflow/jobs/%s/%s?project=%s",
		url.PathEscape(p.Region), url.PathEscape(id), url.QueryEscape(p.Project))
}

// Field masks. They omit the stages and the graph, which are most of a job's size.
const (
	commonFields    = "id,name,location,type,currentState,createTime"
	listedFields    = commonFields + ",currentStateTime,jobMetadata/sdkVersion"
	stateFields     = commonFields + ",replaceJobId,replacedByJobId,runtimeUpdatableParams,jobMetadata/sdkVersion"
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
	job, err := callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.Job, error) {
		call := s.dataflow.Jobs.Get(location.Project, location.Region, id).Fields(fields).Context(ctx)
		if view != "" {
			call.View(view)
		}
		return call.Do()
	})
	if err == nil {
		job.Id = id
	}
	return job, err
}

// RequestState requests a drain, a cancel or a resume. The response contains no job state.
func (c *Client) RequestState(ctx context.Context, location Location, id, state string) error {
	return c.updateJob(ctx, location, id, &dataflow.Job{RequestedState: state}, "")
}

// ForceCancel requests a force cancel, which Dataflow accepts 30 minutes after a cancel.
func (c *Client) ForceCancel(ctx context.Context, location Location, id string) error {
	job := &dataflow.Job{RequestedState: "JOB_STATE_CANCELLED", Labels: map[string]string{"force_cancel_job": "true"}}
	return c.updateJob(ctx, location, id, job, "")
}

// UpdateInFlight sets the masked parameters of a running job.
func (c *Client) UpdateInFlight(
	ctx context.Context, location Location, id string, params *dataflow.RuntimeUpdatableParams, mask string,
) error {
	return c.updateJob(ctx, location, id, &dataflow.Job{RuntimeUpdatableParams: params}, mask)
}

func (c *Client) updateJob(ctx context.Context, location Location, id string, job *dataflow.Job, mask string) error {
	_, err := callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.Job, error) {
		call := s.dataflow.Jobs.Update(location.Project, location.Region, id, job).Context(ctx)
		if mask != "" {
			call.UpdateMask(mask)
		}
		return call.Do()
	})
	return err
}

// Filter selects jobs by whether they have ended.
type Filter string

// The filters of jobs.list.
const (
	ActiveJobs Filter = "ACTIVE"
	EndedJobs  Filter = "TERMINATED"
	AllJobs    Filter = "ALL"
)

// ListJobs reads every page of a region's jobs, of one name unless that is empty. Listed jobs
// have no labels, options or links to their replacements.
func (c *Client) ListJobs(ctx context.Context, location Location, filter Filter, name string) ([]*dataflow.Job, error) {
	var jobs []*dataflow.Job
	seen := map[string]bool{}
	err := readPages(MaxPageCount, func(token string) (string, error) {
		page, err := c.listPage(ctx, location, filter, name, token, listedFields)
		if err != nil {
			return "", err
		}
		for _, job := range page.Jobs {
			// A job that ends between two page requests appears on both pages.
			if !seen[job.Id] && (name == "" || job.Name == name) {
				seen[job.Id], jobs = true, append(jobs, job)
			}
		}
		return page.NextPageToken, nil
	})
	if err != nil {
		return nil, err
	}
	return jobs, nil
}

// ListActiveJobsPage reads one page of a region's active jobs, with only their IDs and names.
func (c *Client) ListActiveJobsPage(ctx context.Context, location Location, token string) (jobs []*dataflow.Job, next string, err error) {
	page, err := c.listPage(ctx, location, ActiveJobs, "", token, "id,name")
	if err != nil {
		return nil, "", err
	}
	return page.Jobs, page.NextPageToken, nil
}

func (c *Client) listPage(
	ctx context.Context, location Location, filter Filter, name, token string, fields googleapi.Field,
) (*dataflow.ListJobsResponse, error) {
	return callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.ListJobsResponse, error) {
		page, err := s.dataflow.Jobs.List(location.Project, location.Region).Filter(string(filter)).Name(name).PageToken(token).
			PageSize(listPageSize).Fields("nextPageToken,failedLocation,jobs(" + fields + ")").Context(ctx).Do()
		switch {
		case err != nil:
			return nil, err
		case page == nil, page.HTTPStatusCode != http.StatusOK, len(page.FailedLocation) > 0, token != "" && page.NextPageToken == token:
			return nil, fmt.Errorf("listing the jobs in %s: %w", location.Region, ErrIncomplete)
		}
		page.Jobs = slices.DeleteFunc(page.Jobs, func(job *dataflow.Job) bool { return job == nil || job.Id == "" })
		return page, nil
	})
}

// LaunchClassic launches a classic template. It is not retried, since a retry could start a second job.
func (c *Client) LaunchClassic(
	ctx context.Context, location Location, path string, launch *dataflow.LaunchTemplateParameters,
) (*dataflow.Job, error) {
	return callWithoutRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.Job, error) {
		response, err := s.dataflow.Templates.Launch(location.Project, location.Region, launch).GcsPath(path).Context(ctx).Do()
		return requireJobID(cmp.Or(response, &dataflow.LaunchTemplateResponse{}).Job, err)
	})
}

// LaunchFlex launches a Flex template. It is not retried, since a retry could start a second job.
func (c *Client) LaunchFlex(ctx context.Context, location Location, launch *dataflow.LaunchFlexTemplateParameter) (*dataflow.Job, error) {
	return callWithoutRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.Job, error) {
		request := &dataflow.LaunchFlexTemplateRequest{LaunchParameter: launch}
		response, err := s.dataflow.FlexTemplates.Launch(location.Project, location.Region, request).Context(ctx).Do()
		return requireJobID(cmp.Or(response, &dataflow.LaunchFlexTemplateResponse{}).Job, err)
	})
}

func requireJobID(job *dataflow.Job, err error) (*dataflow.Job, error) {
	if err == nil && (job == nil || job.Id == "") {
		return nil, fmt.Errorf("%w: the launch response has no job ID", ErrIncomplete)
	}
	return job, err
}

// FormatClassicLaunchURL returns the URL that LaunchClassic calls.
func (c *Client) FormatClassicLaunchURL(location Location, path string) string {
	return c.formatLocationURL(location) + "/templates:launch?gcsPath=" + url.QueryEscape(path)
}

// FormatFlexLaunchURL returns the URL that LaunchFlex calls.
func (c *Client) FormatFlexLaunchURL(location Location) string {
	return c.formatLocationURL(location) + "/flexTemplates:launch"
}

func (c *Client) formatLocationURL(location Location) string {
	return c.config.getDataflowEndpoint() + "projects/" + url.PathEscape(location.Project) + "/locations/" + url.PathEscape(location.Region)
}
