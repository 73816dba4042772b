package gcp

import (
	"context"
	"slices"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const messagePageSize = 500

// Message is a job message. Time is zero if the response has no valid time.
type Message struct {
	ID, Importance, Text string
	Time                 time.Time
}

// MessageQuery selects job messages. StartTime is inclusive, and zero selects the job's creation.
type MessageQuery struct {
	MinimumImportance string
	StartTime         time.Time
	MaxPageCount      int
}

// ReadMessages calls visit with each message that query selects. It sorts each page by time, because the API
// documents no order.
func (c *Client) ReadMessages(ctx context.Context, location Location, id string, query MessageQuery, visit func(Message)) error {
	return readPages(query.MaxPageCount, func(token string) (string, error) {
		page, err := callWithRetry(ctx, c, location.Project, func(s callAttempt) (*dataflow.ListJobMessagesResponse, error) {
			call := setQuotaProjectHeader(s, s.dataflow.Jobs.Messages.List(location.Project, location.Region, id)).
				MinimumImportance(query.MinimumImportance).PageSize(messagePageSize).Context(ctx)
			if !query.StartTime.IsZero() {
				call.StartTime(query.StartTime.UTC().Format(time.RFC3339Nano))
			}
			if token != "" {
				call.PageToken(token)
			}
			return requireBody(call.Do())
		})
		if err != nil {
			return "", err
		}
		var messages []Message
		for _, message := range page.JobMessages {
			if message != nil {
				messageTime, _ := time.Parse(time.RFC3339Nano, message.Time)
				messages = append(messages, Message{ID: message.Id, Importance: message.MessageImportance, Text: message.MessageText, Time: messageTime})
			}
		}
		slices.SortStableFunc(messages, func(a, b Message) int { return a.Time.Compare(b.Time) })
		for _, message := range messages {
			visit(message)
		}
		return page.NextPageToken, nil
	})
}

// GetMetrics reads the latest values of a job's metrics.
func (c *Client) GetMetrics(ctx context.Context, location Location, id string) ([]*dataflow.MetricUpdate, error) {
	return callWithRetry(ctx, c, location.Project, func(s callAttempt) ([]*dataflow.MetricUpdate, error) {
		response, err := setQuotaProjectHeader(s, s.dataflow.Jobs.GetMetrics(location.Project, location.Region, id)).Context(ctx).Do()
		if err != nil || response == nil {
			return nil, err
		}
		return response.Metrics, nil
	})
}
