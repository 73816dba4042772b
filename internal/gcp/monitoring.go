package gcp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/redact"
)

const (
	messagePageSize = 500
	maxMessageCount = 5
	// MaxMessageLength limits the text of one job message, in bytes.
	MaxMessageLength = 2000

	// probePageCount is the number of pages that one step of the search for the newest messages reads.
	probePageCount = 3
	// maxProbeCount is enough to narrow a year to one second.
	maxProbeCount = 26
	// finalPageCount limits the read of the last second, which startTime cannot narrow further.
	finalPageCount = 100
)

type messagePage = dataflow.ListJobMessagesResponse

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
		page, err := callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*messagePage, error) {
			call := s.dataflow.Jobs.Messages.List(location.Project, location.Region, id).
				MinimumImportance(query.MinimumImportance).PageSize(messagePageSize).PageToken(token).Context(ctx)
			if !query.StartTime.IsZero() {
				call.StartTime(query.StartTime.UTC().Format(time.RFC3339Nano))
			}
			return call.Do()
		})
		if err != nil {
			return "", err
		}
		var messages []Message
		for _, message := range page.JobMessages {
			if message != nil {
				messageTime, _ := time.Parse(time.RFC3339Nano, message.Time)
				messages = append(messages, Message{message.Id, message.MessageImportance, message.MessageText, messageTime})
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
	response, err := callWithRetry(ctx, c, location.Project, func(ctx context.Context, s *services) (*dataflow.JobMetrics, error) {
		return s.dataflow.Jobs.GetMetrics(location.Project, location.Region, id).Context(ctx).Do()
	})
	if err != nil {
		return nil, err
	}
	return response.Metrics, nil
}

// ListErrorMessages reads a job's newest few distinct error messages, oldest first.
//
// The API lists the oldest first, and a job that has failed for days has too many pages to read. In that
// case a binary search on startTime finds the end of the list.
func (c *Client) ListErrorMessages(ctx context.Context, location Location, id string) ([]string, error) {
	var texts []string
	var newestTime time.Time
	// readFrom reads the messages at or after startTime, and reports whether there were any.
	readFrom := func(startTime time.Time, maxPageCount int) (found bool, err error) {
		query := MessageQuery{MinimumImportance: "JOB_MESSAGE_ERROR", StartTime: startTime, MaxPageCount: maxPageCount}
		err = c.ReadMessages(ctx, location, id, query, func(message Message) {
			found = true
			if message.Time.After(newestTime) {
				newestTime = message.Time
			}
			if text := redact.FromContext(ctx).Truncate(strings.TrimSpace(message.Text), MaxMessageLength); text != "" {
				texts = slices.DeleteFunc(texts, func(earlier string) bool { return earlier == text })
				texts = append(texts[max(0, len(texts)-maxMessageCount+1):], text)
			}
		})
		return found, err
	}
	_, err := readFrom(time.Time{}, probePageCount)
	upperBound := time.Now()
	for range maxProbeCount {
		interval := upperBound.Sub(newestTime)
		if !errors.Is(err, ErrTooManyPages) || newestTime.IsZero() || interval < time.Second {
			break
		}
		midpoint := newestTime.Add(interval / 2)
		found, probeErr := readFrom(midpoint, probePageCount)
		if found || probeErr != nil && !errors.Is(probeErr, ErrTooManyPages) {
			err = probeErr
		} else {
			upperBound = midpoint
		}
	}
	if errors.Is(err, ErrTooManyPages) {
		_, err = readFrom(newestTime, finalPageCount)
	}
	if errors.Is(err, ErrTooManyPages) {
		err = nil
	}
	return texts, err
}
