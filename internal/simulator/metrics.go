package simulator

import (
	"cmp"
	"slices"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// DefaultCounter is the user counter that every job reports once its workers are ready.
const DefaultCounter = "records_processed"

const (
	serviceOrigin = "dataflow/v1b3"
	userOrigin    = "user"
	vcpuPerWorker = 2
)

type metric struct {
	origin, name string
	context      map[string]string
	value        int64
	updateTime   time.Time
}

// getMetrics returns each metric twice, as the service does: committed, and with context.tentative.
func (s *Simulator) getMetrics(r *request) (any, error) {
	isInRange, timeErr := r.parseTimeRange("startTime", "")
	j, jobErr := s.findRequestedJob(r)
	if err := cmp.Or(timeErr, jobErr); err != nil {
		return nil, err
	}
	response := &dataflow.JobMetrics{MetricTime: formatTimestamp(s.clock.now)}
	for _, m := range j.computeMetrics(s.clock.now) {
		if !isInRange(m.updateTime) {
			continue
		}
		for _, context := range []map[string]string{m.context, mergeMaps(m.context, map[string]string{"tentative": "true"})} {
			response.Metrics = append(response.Metrics, &dataflow.MetricUpdate{
				Name:   &dataflow.MetricStructuredName{Origin: m.origin, Name: m.name, Context: context},
				Scalar: m.value, UpdateTime: formatTimestamp(m.updateTime),
			})
		}
	}
	return response, nil
}

func (j *job) computeMetrics(now time.Time) []metric {
	pool := &j.workers
	if pool.allocationTime.IsZero() {
		return nil
	}
	end, vcpuCount := cmp.Or(pool.stopTime, now), j.getWorkerCount()*vcpuPerWorker
	vcpuSeconds := vcpuCount * int64(end.Sub(pool.allocationTime).Seconds())
	if !pool.stopTime.IsZero() {
		vcpuCount = 0
	}
	metrics := []metric{
		{serviceOrigin, "CurrentVcpuCount", map[string]string{"original_name": "Service-cpu_num"}, vcpuCount, end},
		{serviceOrigin, "TotalVcpuTime", map[string]string{"original_name": "Service-cpu_num_seconds"}, vcpuSeconds, end},
	}
	if pool.readyTime.IsZero() {
		return metrics
	}
	elementCount, updateTime := j.countElements(now), pool.getProcessingEnd(now)
	for _, collection := range []string{"Read-out0", "Transform-out0"} {
		context := map[string]string{"output_user_name": collection, "original_name": collection + "-ElementCount"}
		metrics = append(metrics, metric{serviceOrigin, "ElementCount", context, elementCount, updateTime})
	}
	counters := append([]string{DefaultCounter}, j.script.Counters...)
	slices.Sort(counters)
	for _, name := range slices.Compact(counters) {
		context := map[string]string{"namespace": "pipeline", "step": "s2", "original_name": name}
		metrics = append(metrics, metric{userOrigin, name, context, elementCount, updateTime})
	}
	return metrics
}

// countElements returns one element per millisecond of processing, so that two reads differ in real time too.
func (j *job) countElements(now time.Time) int64 {
	elementCount := j.workers.getProcessingDuration(now).Milliseconds()
	if j.state == stateDone && !j.script.Idle {
		return max(elementCount, 1)
	}
	return elementCount
}
