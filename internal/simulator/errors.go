package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
)

// apiError is the body of an error response.
type apiError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Status  string `json:"status"`
	Details []any  `json:"details,omitempty"`
	// Errors holds the reasons that Cloud Storage gives.
	Errors []map[string]string `json:"errors,omitempty"`
}

func (e *apiError) Error() string { return e.Message }

var statusNames = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusConflict:            "ALREADY_EXISTS",
	http.StatusPreconditionFailed:  "FAILED_PRECONDITION",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusNotImplemented:      "UNIMPLEMENTED",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
	http.StatusGatewayTimeout:      "DEADLINE_EXCEEDED",
}

// newHTTPError returns an error in the format of Google's API front end and of Cloud Storage.
func newHTTPError(code int, format string, args ...any) *apiError {
	return &apiError{Code: code, Message: fmt.Sprintf(format, args...), Status: cmp.Or(statusNames[code], "UNKNOWN")}
}

// newServiceError returns an error in Dataflow's format, whose message starts with a trace ID.
func newServiceError(code int, format string, args ...any) *apiError {
	return newHTTPError(code, "%s", formatWithTraceID(format, args...))
}

func formatWithTraceID(format string, args ...any) string {
	return fmt.Sprintf("(%x): ", rand.Uint64()) + fmt.Sprintf(format, args...)
}

func newInvalidArgumentError(format string, args ...any) *apiError {
	return newServiceError(http.StatusBadRequest, format, args...)
}

func newFailedPreconditionError(format string, args ...any) *apiError {
	err := newInvalidArgumentError(format, args...)
	err.Status = "FAILED_PRECONDITION"
	return err
}

func newModificationError(format string, args ...any) *apiError {
	return newFailedPreconditionError("Workflow modification failed. Causes: %s", formatWithTraceID(format, args...))
}

// newFieldError returns the front end's HTTP 400 for a field that does not match the API's schema.
func newFieldError(field, format string, args ...any) *apiError {
	err := newHTTPError(http.StatusBadRequest, format, args...)
	err.Details = []any{map[string]any{
		"@type":           "type.googleapis.com/google.rpc.BadRequest",
		"fieldViolations": []map[string]string{{"field": field, "description": err.Message}},
	}}
	return err
}

func newInvalidValueError(field string, value any) *apiError {
	return newFieldError(field, "Invalid value at '%s', %q", field, fmt.Sprint(value))
}

// asAPIError converts other error types to HTTP 400, because handlers fail only on invalid requests.
func asAPIError(err error) *apiError {
	if known, ok := errors.AsType[*apiError](err); ok {
		return known
	}
	return newHTTPError(http.StatusBadRequest, "%v", err)
}
