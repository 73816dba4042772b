package simulator

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Op is the type of an API call.
type Op string

// The call types.
const (
	OpLaunch         Op = "launch" // jobs.create, templates.create, templates.launch and flexTemplates.launch
	OpGet            Op = "get"
	OpList           Op = "list"
	OpMessages       Op = "messages"
	OpMetrics        Op = "metrics"
	OpStop           Op = "stop"
	OpPause          Op = "pause"
	OpResume         Op = "resume"
	OpScale          Op = "scale"
	OpSnapshot       Op = "snapshot"
	OpSnapshotGet    Op = "snapshot-get"
	OpSnapshotList   Op = "snapshot-list"
	OpSnapshotDelete Op = "snapshot-delete"
	OpTemplateGet    Op = "template-get"
	OpStorage        Op = "storage" // a template read, or any Cloud Storage call that has no OpObject type
	OpObjectUpload   Op = "object-upload"
	OpObjectList     Op = "object-list"
	OpObjectGet      Op = "object-get" // a read of an object that an OpObjectUpload call created
	OpObjectDelete   Op = "object-delete"
	OpToken          Op = "token"
	OpUnknown        Op = "unknown" // a path that the simulator does not serve
)

func (op Op) isStorage() bool {
	return op == OpStorage || strings.HasPrefix(string(op), "object-")
}

// Call is one request. Status is 0 until the response is sent, and stays 0 if none is sent.
// Body is empty for Cloud Storage calls.
type Call struct {
	Op                 Op
	Time               time.Time
	Method, Path       string
	Query              url.Values
	Header             http.Header
	Body               []byte
	JobID, JobName     string
	Status, ReplyBytes int
}

// Calls returns every call in order of arrival.
func (s *Simulator) Calls() []Call {
	s.lock()
	defer s.mu.Unlock()
	calls := make([]Call, len(s.calls))
	for i, call := range s.calls {
		calls[i] = *call
	}
	return calls
}

// CountCalls returns the number of received calls of type op.
func (s *Simulator) CountCalls(op Op) int {
	s.lock()
	defer s.mu.Unlock()
	return s.callCounts[op]
}

// recordCall appends r to the call log and returns the fault to apply, or nil.
func (s *Simulator) recordCall(r *request) *Fault {
	s.lock()
	defer s.mu.Unlock()
	r.call.Time = s.clock.now
	s.identifyJob(r)
	s.callCounts[r.call.Op]++
	if !s.config.DisableCallLog {
		s.calls = append(s.calls, r.call)
	}
	return s.findFault(r.call)
}

func (s *Simulator) identifyJob(r *request) {
	call := r.call
	call.JobID = r.jobID()
	if snap := s.snapshotsByID[r.snapshotID()]; snap != nil {
		call.JobID = snap.JobID
	}
	switch j := s.jobsByID[call.JobID]; {
	case j != nil:
		call.JobName = j.name
	case call.Op == OpList:
		call.JobName = call.Query.Get("name")
	case call.Op == OpLaunch:
		call.JobName = parseJobName(call.Body)
	}
}

func (s *Simulator) recordResponse(call *Call, status, responseBytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Status, call.ReplyBytes = status, responseBytes
}
