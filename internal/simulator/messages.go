package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	importancePrefix   = "JOB_MESSAGE_"
	importanceDetailed = importancePrefix + "DETAILED"
	importanceBasic    = importancePrefix + "BASIC"
	importanceWarning  = importancePrefix + "WARNING"
	importanceError    = importancePrefix + "ERROR"
)

// importanceOrder differs from the enum's numbering.
var importanceOrder = newEnum(importancePrefix, "IMPORTANCE_UNKNOWN DEBUG DETAILED BASIC WARNING ERROR")

type message struct {
	time       time.Time
	importance string
	text       string
}

func (m message) hasImportance(minimum string) bool {
	return slices.Index(importanceOrder, m.importance) >= slices.Index(importanceOrder, minimum)
}

// AddJobMessages appends one message per text, at the current time. The JOB_MESSAGE_ prefix of importance is optional.
func (s *Simulator) AddJobMessages(id, importance string, texts ...string) {
	importance = importancePrefix + strings.TrimPrefix(importance, importancePrefix)
	s.withJob(id, func(j *job) {
		for _, text := range texts {
			s.addMessage(j, importance, text)
		}
	})
}

func (s *Simulator) addMessage(j *job, importance, text string) {
	j.messages = append(j.messages, message{s.clock.now, importance, text})
}

// messageCursor is a position in the merge of job.messages with the job's repeated worker errors, which
// are not stored. It is also the page token.
type messageCursor struct{ storedIndex, errorIndex int }

const messageTokenFormat = "%d-%d"

func parseMessageCursor(token string) (cursor messageCursor, err error) {
	if token == "" {
		return cursor, nil
	}
	_, err = fmt.Sscanf(token, messageTokenFormat, &cursor.storedIndex, &cursor.errorIndex)
	if err != nil || min(cursor.storedIndex, cursor.errorIndex) < 0 {
		return cursor, newInvalidValueError("pageToken", token)
	}
	return cursor, nil
}

// readMessage returns the oldest message at or after cursor and the cursor that follows it.
func (s *Simulator) readMessage(j *job, cursor messageCursor, errorCount int) (m message, next messageCursor, found bool) {
	hasStored := cursor.storedIndex < len(j.messages)
	if cursor.errorIndex < errorCount {
		errorTime := j.workers.firstErrorTime.Add(time.Duration(cursor.errorIndex) * WorkerErrorInterval)
		if !hasStored || errorTime.Before(j.messages[cursor.storedIndex].time) {
			return s.newWorkerErrorMessage(j, errorTime), messageCursor{cursor.storedIndex, cursor.errorIndex + 1}, true
		}
	}
	if !hasStored {
		return m, cursor, false
	}
	return j.messages[cursor.storedIndex], messageCursor{cursor.storedIndex + 1, cursor.errorIndex}, true
}

// listMessages lists the oldest first. The first page has every autoscaling event, whatever the filters.
func (s *Simulator) listMessages(r *request) (any, error) {
	minimum, importanceErr := r.parseEnumParam("minimumImportance", importances)
	startTime, startErr := r.parseTimeParam("startTime")
	endTime, endErr := r.parseTimeParam("endTime")
	size, sizeErr := s.parsePageSize(r)
	j, jobErr := s.findRequestedJob(r)
	if err := cmp.Or(importanceErr, startErr, endErr, sizeErr, jobErr); err != nil {
		return nil, err
	}
	response := &dataflow.ListJobMessagesResponse{NextPageToken: s.newEndlessToken()}
	if r.hasEndlessToken() {
		return response, nil
	}
	cursor, err := parseMessageCursor(r.getParam("pageToken"))
	if err != nil {
		return nil, err
	}
	if r.getParam("pageToken") == "" {
		response.AutoscalingEvents = slices.Clone(j.autoscalingEvents)
		cursor.storedIndex, _ = slices.BinarySearchFunc(j.messages, startTime, func(m message, t time.Time) int { return m.time.Compare(t) })
		cursor.errorIndex = j.workers.countErrorsThrough(startTime.Add(-time.Nanosecond))
	}
	errorCount := 0
	if s.newWorkerErrorMessage(j, s.clock.now).hasImportance(minimum) {
		errorCount = j.workers.countErrorsThrough(s.clock.now)
	}
	for {
		m, next, found := s.readMessage(j, cursor, errorCount)
		if !found || (!endTime.IsZero() && !m.time.Before(endTime)) {
			return response, nil
		}
		if m.hasImportance(minimum) {
			if len(response.JobMessages) == size {
				response.NextPageToken = fmt.Sprintf(messageTokenFormat, cursor.storedIndex, cursor.errorIndex)
				return response, nil
			}
			response.JobMessages = append(response.JobMessages, &dataflow.JobMessage{
				Id: formatMessageID(cursor, next), Time: formatTimestamp(m.time), MessageImportance: m.importance, MessageText: m.text,
			})
		}
		cursor = next
	}
}

// formatMessageID returns an ID that does not depend on the filters: even for a stored message, odd for a repeated error.
func formatMessageID(cursor, next messageCursor) string {
	if next.storedIndex > cursor.storedIndex {
		return strconv.Itoa(2 * next.storedIndex)
	}
	return strconv.Itoa(2*next.errorIndex + 1)
}
