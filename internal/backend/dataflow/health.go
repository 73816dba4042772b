package dataflow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
)

// These texts are not part of the API, so a growing element count also shows that workers are ready.
const (
	readinessPrefix   = "All workers have finished the startup processes"
	workerErrorPrefix = "Error message from worker"
)

const (
	errorImportance    = "JOB_MESSAGE_ERROR"
	warningImportance  = "JOB_MESSAGE_WARNING"
	detailedImportance = "JOB_MESSAGE_DETAILED"
	elementCountMetric = "ElementCount"
	maxHealthErrors    = 5
	// messageLookback is how far each read overlaps the previous one. The API does not promise that messages
	// become visible in the order of their times.
	messageLookback = time.Minute
)

// healthMonitor accumulates one job's messages and metrics.
type healthMonitor struct {
	jobID  string
	health job.Health
	// newestTime is the greatest time of any message. seenMessages holds those that the next read can repeat.
	newestTime   time.Time
	seenMessages map[gcp.Message]bool
	// elementCount is nil until metrics have been read.
	elementCount *float64
}

func (b *jobBackend) GetJobHealth(ctx context.Context, ref job.Ref, metric string) (job.Health, error) {
	return retryAccessErrors(ctx, func() (job.Health, error) { return b.readHealth(ctx, ref, metric) })
}

func (b *jobBackend) readHealth(ctx context.Context, ref job.Ref, metric string) (job.Health, error) {
	if b.monitor.jobID != ref.ID {
		b.monitor = healthMonitor{jobID: ref.ID, seenMessages: map[gcp.Message]bool{}}
	}
	monitor := &b.monitor
	if err := b.readNewMessages(ctx, ref); err != nil || monitor.health.Ready && metric == "" {
		return monitor.health, err
	}
	metrics, err := b.client.GetMetrics(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil {
		if metric == "" && isAccessDenied(err) {
			err = nil // the readiness message needs no dataflow.metrics.get
		}
		return monitor.health, err
	}
	elementCount, _ := sumMetric(metrics, elementCountMetric)
	monitor.health.Ready = monitor.health.Ready || monitor.elementCount != nil && elementCount > *monitor.elementCount
	monitor.elementCount = &elementCount
	monitor.health.MetricValue, monitor.health.HasMetric = sumMetric(metrics, metric)
	return monitor.health, nil
}

func (b *jobBackend) readNewMessages(ctx context.Context, ref job.Ref) error {
	monitor, query := &b.monitor, gcp.MessageQuery{MinimumImportance: detailedImportance, MaxPageCount: gcp.MaxPageCount}
	if monitor.health.Ready {
		query.MinimumImportance = warningImportance
	}
	if !monitor.newestTime.IsZero() {
		query.StartTime = monitor.newestTime.Add(-messageLookback)
	}
	maps.DeleteFunc(monitor.seenMessages, func(message gcp.Message, _ bool) bool {
		return !message.Time.IsZero() && message.Time.Before(query.StartTime)
	})
	err := b.client.ReadMessages(ctx, gcp.Location(ref.Location), ref.ID, query, func(message gcp.Message) {
		message.Time, message.Text = message.Time.UTC(), b.session.Redactor.Truncate(strings.TrimSpace(message.Text), gcp.MaxMessageLength)
		if !monitor.seenMessages[message] {
			monitor.addMessage(message)
		}
	})
	if errors.Is(err, gcp.ErrTooManyPages) {
		return nil // the next read continues from newestTime
	}
	return err
}

func (m *healthMonitor) addMessage(message gcp.Message) {
	m.seenMessages[message] = true
	if message.Time.After(m.newestTime) {
		m.newestTime = message.Time
	}
	text := message.Text
	// The importance of a worker's exception is not documented.
	health, isWorkerError := &m.health, strings.HasPrefix(text, workerErrorPrefix)
	health.Ready = health.Ready || isWorkerError || strings.HasPrefix(text, readinessPrefix)
	if message.Importance != errorImportance && !isWorkerError {
		health.LastEvent = text
		return
	}
	if health.Ready {
		health.ErrorCount++
	}
	if !slices.Contains(health.Errors, text) {
		health.Errors = append(health.Errors[max(0, len(health.Errors)-maxHealthErrors+1):], text)
	}
}

// sumMetric adds the committed values of a metric over all steps. Tentative values duplicate them, and are used
// only if there are no others.
func sumMetric(metrics []*api.MetricUpdate, name string) (sum float64, found bool) {
	sums := map[bool]float64{}
	for _, metric := range metrics {
		if metric == nil || metric.Name == nil || metric.Name.Name != name {
			continue
		}
		if value, isNumber := metric.Scalar.(float64); isNumber {
			sums[metric.Name.Context["tentative"] == "true"] += value
		}
	}
	if sum, found = sums[false]; !found {
		sum, found = sums[true]
	}
	return sum, found
}
