package simulator

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

type rateQuota string

const (
	creationQuota   rateQuota = "Job creation requests"
	updateQuota     rateQuota = "Job update requests"
	monitoringQuota rateQuota = "Monitoring requests"
	templateQuota   rateQuota = "Job template requests"
)

// getRateLimits returns the limit of each quota that a route uses. A limit of 0 is off.
func (s *Simulator) getRateLimits(op Op, path string) map[rateQuota]int {
	limits := map[rateQuota]int{}
	switch op {
	case OpLaunch:
		limits[creationQuota] = s.config.RateQuota
	case OpStop: // the route of every jobs.update call
		limits[updateQuota] = s.config.UpdateQuota
	case OpGet, OpList, OpMessages, OpMetrics:
		limits[monitoringQuota] = s.config.MonitoringQuota
	default:
	}
	if strings.Contains(strings.ToLower(path), "templates") {
		limits[templateQuota] = s.config.RateQuota
	}
	maps.DeleteFunc(limits, func(_ rateQuota, limit int) bool { return limit <= 0 })
	return limits
}

// chargeRateQuotas counts a call against limits, over a sliding window. A call that exceeds one is not counted.
func (s *Simulator) chargeRateQuotas(limits map[rateQuota]int) error {
	for _, quota := range slices.Sorted(maps.Keys(limits)) {
		used := s.quotaUsage[quota]
		for len(used) > 0 && s.clock.now.Sub(used[0]) >= s.config.QuotaWindow {
			used = used[1:]
		}
		s.quotaUsage[quota] = used
		if len(used) >= limits[quota] {
			return newHTTPError(http.StatusTooManyRequests,
				"Quota exceeded for quota metric '%[1]s' and limit '%[1]s per minute per user' of service 'dataflow.googleapis.com'.", quota)
		}
	}
	for quota := range limits {
		s.quotaUsage[quota] = append(s.quotaUsage[quota], s.clock.now)
	}
	return nil
}

func (s *Simulator) checkJobQuota(project string) error {
	if isActive := s.activeJobs[project]; s.config.JobQuota > 0 && isActive >= s.config.JobQuota {
		return newFailedPreconditionError("Dataflow quota error for jobs-per-project quota. Project %s is running %d jobs.", project, isActive)
	}
	return nil
}
