package gcp

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/api/googleapi"

	"terraform.local/terraform-provider-beam/internal/redact"
)

// Error is an HTTP error response from a Google API.
type Error struct {
	Code int
	// Status is the canonical name of the error, such as FAILED_PRECONDITION.
	Status  string
	Message string
	// invalidParameters names the template parameters that the response rejects.
	invalidParameters []string
	// reason is the cause that Cloud Storage gives, such as conditionNotMet.
	reason string
}

// The limits of Error.Message in bytes, for an API error and for any other body, such as a proxy's page.
const (
	maxErrorMessageLength = 4000
	maxErrorBodyLength    = 500
)

func (e *Error) Error() string { return strings.TrimSuffix(e.formatCode()+": "+e.Message, ": ") }

// FormatStatus is the error without the service's text, which can quote a job's parameters.
func (e *Error) FormatStatus() string {
	if len(e.invalidParameters) == 0 {
		return e.formatCode()
	}
	return e.formatCode() + " for the parameters " + strings.Join(e.invalidParameters, ", ")
}

func (e *Error) formatCode() string {
	return fmt.Sprintf("HTTP %d %s", e.Code, cmp.Or(e.Status, http.StatusText(e.Code)))
}

// convertError converts a client library error to a tokenError, an ErrIncomplete or an *Error. It returns
// other errors unchanged.
func convertError(err error, redactor redact.Redactor) error {
	if tokenErr, ok := errors.AsType[*tokenError](err); ok {
		return tokenErr
	}
	_, isSyntaxError := errors.AsType[*json.SyntaxError](err)
	if _, isTypeError := errors.AsType[*json.UnmarshalTypeError](err); isSyntaxError || isTypeError {
		return fmt.Errorf("%w: the body is not the expected JSON, so it may come from a proxy or another server (%w)", ErrIncomplete, err)
	}
	response, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return err
	}
	var body struct {
		Error struct {
			Status, Message string
			Details         []struct {
				ParameterViolations []struct{ Parameter, Description string }
			}
		}
	}
	_ = json.Unmarshal([]byte(response.Body), &body) // a proxy's response may not be JSON
	converted := &Error{Code: response.Code, Status: body.Error.Status}
	if len(response.Errors) > 0 {
		converted.reason = response.Errors[0].Reason
	}
	message := cmp.Or(response.Message, body.Error.Message, redactor.Truncate(strings.ToValidUTF8(response.Body, ""), maxErrorBodyLength))
	for _, detail := range body.Error.Details {
		for _, violation := range detail.ParameterViolations {
			converted.invalidParameters = append(converted.invalidParameters, violation.Parameter)
			if line := violation.Parameter + ": " + violation.Description; !strings.Contains(message, line) {
				message += "\n" + line
			}
		}
	}
	converted.Message = redactor.Truncate(strings.TrimSpace(message), maxErrorMessageLength)
	return converted
}

// HasCode reports whether err is an *Error with this HTTP status code.
func HasCode(err error, code int) bool {
	response, ok := errors.AsType[*Error](err)
	return ok && response.Code == code
}

// IsNotFound reports whether err is HTTP 404.
func IsNotFound(err error) bool { return HasCode(err, http.StatusNotFound) }

// IsThrottled reports whether err is HTTP 429, which Dataflow returns for its rate quota.
func IsThrottled(err error) bool { return HasCode(err, http.StatusTooManyRequests) }

// IsFailedPrecondition reports whether the job's current state does not allow the request.
func IsFailedPrecondition(err error) bool {
	response, ok := errors.AsType[*Error](err)
	return ok && (response.Status == "FAILED_PRECONDITION" || response.Status == "ABORTED")
}

// ErrIncomplete marks a response that lacks the requested data. It is a transient error.
var ErrIncomplete = errors.New("the API response is incomplete")

// IsTransient reports whether a retry may succeed. A call that returned a transient error may have taken
// effect.
func IsTransient(err error) bool {
	if response, ok := errors.AsType[*Error](err); ok {
		return response.Code >= http.StatusInternalServerError || response.Code == http.StatusRequestTimeout || response.Status == "CANCELLED"
	}
	if tokenErr, ok := errors.AsType[*tokenError](err); ok {
		return tokenErr.transient
	}
	if _, isCertificateError := errors.AsType[*tls.CertificateVerificationError](err); isCertificateError {
		return false
	}
	_, isURLError := errors.AsType[*url.Error](err)
	// syscall.Errno implements net.Error, even for a missing file, so only timeouts count.
	netErr, ok := errors.AsType[net.Error](err)
	isTruncated := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, ErrIncomplete)
	return isURLError || ok && netErr.Timeout() || isTruncated
}
