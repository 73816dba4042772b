package simulator

import (
	"cmp"
	"compress/gzip"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	defaultRegion = "us-central1"

	templateRequestLimit = 1 << 20
	requestLimit         = 10 << 20
)

var knownRegionPattern = regexp.MustCompile(
	`^(africa|asia|australia|europe|me|northamerica|southamerica|us)-(central|(north|south)?(east|west)|north|south)\d+$`)

// standardParameters are the query parameters that every Google API accepts.
var standardParameters = strings.Fields(
	"$.xgafv $alt access_token alt callback fields key oauth_token prettyPrint quotaUser uploadType upload_protocol")

type request struct {
	*http.Request
	call    *Call
	content io.Reader // the body, decompressed; only Cloud Storage calls leave it unread
	readErr error
}

func newRequest(op Op, raw *http.Request) *request {
	r := &request{Request: raw, content: raw.Body, call: &Call{
		Op: op, Method: raw.Method, Path: raw.URL.Path, Query: raw.URL.Query(), Header: raw.Header.Clone(),
	}}
	if raw.Header.Get("Content-Encoding") == "gzip" && raw.ContentLength != 0 {
		r.content, r.readErr = gzip.NewReader(raw.Body)
	}
	if !op.isStorage() && r.readErr == nil {
		r.call.Body, r.readErr = io.ReadAll(io.LimitReader(r.content, requestLimit+1))
	}
	if op == OpStop {
		r.call.Op = r.classifyJobUpdate()
	}
	return r
}

// classifyJobUpdate returns the Op of a jobs.update call. An invalid body gives OpStop.
func (r *request) classifyJobUpdate() Op {
	if r.getParam("updateMask") != "" {
		return OpScale
	}
	var body dataflow.Job
	_ = r.decode(requestLimit, &body) // the handler reports the error
	return cmp.Or(map[string]Op{statePausing: OpPause, stateRunning: OpResume}[body.RequestedState], OpStop)
}

func (r *request) getParam(name string) string { return r.call.Query.Get(name) }

func (r *request) project() string { return r.PathValue("project") }

// region returns the requested region. Like the service, it maps an unknown region to defaultRegion.
func (r *request) region() string {
	if region := cmp.Or(r.PathValue("region"), r.getParam("location")); knownRegionPattern.MatchString(region) {
		return region
	}
	return defaultRegion
}

func (r *request) jobID() string {
	return cmp.Or(strings.TrimSuffix(r.PathValue("job"), ":snapshot"), r.getParam("jobId"))
}

func (r *request) snapshotID() string {
	return cmp.Or(r.PathValue("snapshot"), r.getParam("snapshotId"))
}

// checkQuery rejects a query parameter that is neither in allowed nor a standard parameter.
func (r *request) checkQuery(allowed []string) error {
	for name := range r.call.Query {
		if !slices.Contains(allowed, name) && !slices.Contains(standardParameters, name) && name != "location" {
			return newFieldError(name, "Invalid JSON payload received. Unknown name %q: Cannot bind query parameter.", name)
		}
	}
	return nil
}

// parseEnumParam returns the name of a query parameter's value, which is the enum's first if unset.
func (r *request) parseEnumParam(name string, values enum) (string, error) {
	return values.parseName(name, cmp.Or(r.getParam(name), "0"))
}

// parseCountParam returns the non-negative integer in a query parameter, which is 0 if unset.
func (r *request) parseCountParam(name string) (int, error) {
	count, err := strconv.Atoi(cmp.Or(r.getParam(name), "0"))
	if err != nil || count < 0 {
		return 0, newInvalidValueError(name, r.getParam(name))
	}
	return count, nil
}

// parseTimeParam returns the time in a query parameter, which is the zero time if unset.
func (r *request) parseTimeParam(name string) (parsed time.Time, err error) {
	if text := r.getParam(name); text != "" && parsed.UnmarshalText([]byte(text)) != nil {
		return parsed, newInvalidValueError(name, text)
	}
	return parsed, nil
}

// parseTimeRange returns a predicate for the half-open range that two query parameters give.
func (r *request) parseTimeRange(startName, endName string) (func(time.Time) bool, error) {
	start, startErr := r.parseTimeParam(startName)
	end, endErr := r.parseTimeParam(endName)
	return func(t time.Time) bool { return !t.Before(start) && (end.IsZero() || t.Before(end)) }, cmp.Or(startErr, endErr)
}

func (r *request) decode(limit int, target any) error {
	if len(r.call.Body) > limit {
		return newHTTPError(http.StatusBadRequest, "Request payload size exceeds the limit: %d bytes.", limit)
	}
	if len(r.call.Body) == 0 {
		return nil
	}
	return strictDecoder.decode(r.call.Body, target)
}
