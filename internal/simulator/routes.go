package simulator

import (
	"net/http"
	"strings"
)

func (s *Simulator) newMux() *http.ServeMux {
	mux := http.NewServeMux()
	s.routeDataflow(mux)
	s.routeStorage(mux)
	s.routeTokens(mux)
	mux.Handle("/", s.serve(OpUnknown, handleUnknownRoute))
	return mux
}

func handleUnknownRoute(r *request) (any, error) {
	return nil, newHTTPError(http.StatusNotFound, "The simulator does not serve %s %s.", r.Method, r.URL.Path)
}

func (s *Simulator) routeDataflow(mux *http.ServeMux) {
	const (
		project  = "/v1b3/projects/{project}/"
		regional = project + "locations/{region}/"
		listing  = "filter filterExpression name pageSize pageToken regionalFanoutRequested view " +
			"createTimeRange.startTime createTimeRange.endTime terminationTimeRange.startTime terminationTimeRange.endTime"
	)
	both := []string{project, regional}
	for _, route := range []struct {
		method   string
		prefixes []string
		path     string
		op       Op
		handle   handler
		query    string
	}{
		{"POST", both, "jobs", OpLaunch, s.createJob, "replaceJobId view"},
		{"POST", both, "templates", OpLaunch, s.createFromTemplate, ""},
		{"POST", both, "templates:launch", OpLaunch, s.launchClassic, "gcsPath validateOnly"},
		{"POST", []string{regional}, "flexTemplates:launch", OpLaunch, s.launchFlex, ""},
		{"GET", both, "templates:get", OpTemplateGet, s.getTemplate, "gcsPath view"},
		{"GET", both, "jobs", OpList, s.listRegion, listing},
		{"GET", []string{project}, "jobs:aggregated", OpList, s.listProject, listing},
		{"GET", both, "jobs/{job}", OpGet, s.getJob, "view"},
		{"PUT", both, "jobs/{job}", OpStop, s.updateJob, "updateMask"},
		{"GET", both, "jobs/{job}/messages", OpMessages, s.listMessages, "minimumImportance startTime endTime pageSize pageToken"},
		{"GET", both, "jobs/{job}/metrics", OpMetrics, s.getMetrics, "startTime"},
		{"POST", both, "jobs/{job}", OpSnapshot, s.createSnapshot, ""},
		{"GET", []string{regional}, "jobs/{job}/snapshots", OpSnapshotList, s.listSnapshots, ""},
		{"GET", both, "snapshots", OpSnapshotList, s.listSnapshots, "jobId"},
		{"GET", both, "snapshots/{snapshot}", OpSnapshotGet, s.getSnapshot, ""},
		{"DELETE", []string{regional}, "snapshots/{snapshot}", OpSnapshotDelete, s.deleteSnapshot, ""},
		{"DELETE", []string{project}, "snapshots", OpSnapshotDelete, s.deleteSnapshot, "snapshotId"},
	} {
		allowed, limits := strings.Fields(route.query), s.getRateLimits(route.op, route.path)
		serve := s.serve(route.op, func(r *request) (any, error) {
			if err := r.checkQuery(allowed); err != nil {
				return nil, err
			}
			s.lock()
			defer s.mu.Unlock()
			if err := s.chargeRateQuotas(limits); err != nil {
				return nil, err
			}
			return route.handle(r)
		})
		for _, prefix := range route.prefixes {
			mux.Handle(route.method+" "+prefix+route.path, serve)
		}
	}
}
