package flink

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// ErrNotFlink is wrapped by the error for a successful response that Flink would not send.
var ErrNotFlink = errors.New("the response is not from Flink's REST API; check endpoint")

// ConnectionError is a request without a complete response. The cluster may have processed it.
type ConnectionError struct {
	Request string
	Err     error
}

func (e *ConnectionError) Error() string {
	if isTLSError(e.Err) {
		return fmt.Sprintf("%s: %v; check the scheme of endpoint, and ca_certificate, client_certificate and client_key "+
			"in the provider's flink attribute", e.Request, e.Err)
	}
	return fmt.Sprintf("%s: the Flink cluster is unreachable: %v", e.Request, e.Err)
}

func (e *ConnectionError) Unwrap() error { return e.Err }

func isTLSError(err error) bool {
	_, isVerification := errors.AsType[*tls.CertificateVerificationError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	return isVerification || errors.Is(err, http.ErrSchemeMismatch) || isOperation && operation.Op == "remote error"
}

// ResponseError is a response whose status is not 2xx.
type ResponseError struct {
	Request    string
	StatusCode int
	// Cause is the root cause that Flink reports, or the start of another server's response body.
	Cause string
	// stackTrace is empty unless Flink sent the response.
	stackTrace string
}

var htmlTagPattern = regexp.MustCompile(`<[^>]*>`)

func newResponseError(request string, statusCode int, body string) *ResponseError {
	responseErr := &ResponseError{Request: request, StatusCode: statusCode}
	var decoded struct{ Errors []string }
	if json.Unmarshal([]byte(body), &decoded) == nil && len(decoded.Errors) > 0 {
		responseErr.stackTrace = decoded.Errors[len(decoded.Errors)-1]
		responseErr.Cause = ExtractRootCause(responseErr.stackTrace)
	} else {
		responseErr.Cause = formatLine(htmlTagPattern.ReplaceAllString(body, " "), 200)
	}
	return responseErr
}

func (e *ResponseError) Error() string {
	message := strings.TrimSuffix(fmt.Sprintf("%s: HTTP %d: %s", e.Request, e.StatusCode, e.Cause), ": ")
	switch {
	case e.StatusCode == http.StatusUnauthorized || e.StatusCode == http.StatusForbidden:
		return message + "; check token and client_certificate in the provider's flink attribute"
	case e.StatusCode == http.StatusNotFound && !strings.Contains(e.stackTrace, "Exception") || e.StatusCode/100 == 3:
		return message + "; check that endpoint is the base URL of Flink's REST API"
	}
	return message
}

// mayNeedCredentials reports whether err is a TLS error, or a proxy's redirect or rejection.
func mayNeedCredentials(err error) bool {
	if responseErr, ok := errors.AsType[*ResponseError](err); ok {
		code := responseErr.StatusCode
		isProxyRejection := code == http.StatusBadRequest && responseErr.stackTrace == ""
		return code/100 == 3 || code == http.StatusUnauthorized || code == http.StatusForbidden || isProxyRejection
	}
	return isTLSError(err)
}

// Flink responds with 408 if a cancellation times out.
var transientStatusCodes = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// IsTransient reports whether the same request may succeed later.
func IsTransient(err error) bool {
	if responseErr, ok := errors.AsType[*ResponseError](err); ok {
		return slices.Contains(transientStatusCodes, responseErr.StatusCode) || HasException(err, "AskTimeoutException")
	}
	_, ok := errors.AsType[*ConnectionError](err)
	return ok && !isTLSError(err)
}

// HasException reports whether err is a response from Flink whose stack trace contains text.
func HasException(err error, text string) bool {
	responseErr, ok := errors.AsType[*ResponseError](err)
	return ok && strings.Contains(responseErr.stackTrace, text)
}

// ignoreException returns nil if HasException(err, text), and otherwise err.
func ignoreException(err error, text string) error {
	if HasException(err, text) {
		return nil
	}
	return err
}

// IsJobNotFound reports whether Flink does not know the job. A 404 from a proxy or for a wrong
// path is no such statement.
func IsJobNotFound(err error) bool { return HasException(err, "FlinkJobNotFoundException") }

// IsDuplicateJob reports whether the JobManager has already accepted a job with the requested ID.
func IsDuplicateJob(err error) bool { return HasException(err, "DuplicateJobSubmissionException") }

// GetRootCause returns the root cause of the exception in a response from Flink, or "" for any other error.
func GetRootCause(err error) string {
	if responseErr, ok := errors.AsType[*ResponseError](err); ok && strings.Contains(responseErr.stackTrace, "Exception") {
		return responseErr.Cause
	}
	return ""
}

// maxCauseLength limits a root cause, in characters.
const maxCauseLength = 1000

var (
	stackFramePattern = regexp.MustCompile(`(?m)^(\s+(at |\.\.\. \d+ |Suppressed: )|End of exception on server side>)`)
	// wrapperPattern matches the classes that carry no information beyond their message.
	wrapperPattern = regexp.MustCompile(`^(([\w.]+\.(CompletionException|ExecutionException|RestHandlerException|SerializedThrowable)): )+`)
)

// ExtractRootCause returns the innermost exception of a Java stack trace, as one line without frames.
func ExtractRootCause(stackTrace string) string {
	cause := strings.TrimPrefix(stackTrace, "<Exception on server side:")
	const marker = "\nCaused by: "
	if index := strings.LastIndex(cause, marker); index >= 0 {
		cause = cause[index+len(marker):]
	}
	if frame := stackFramePattern.FindStringIndex(cause); frame != nil {
		cause = cause[:frame[0]]
	}
	return wrapperPattern.ReplaceAllString(formatLine(cause, maxCauseLength), "")
}

// formatLine collapses white space and control characters, and truncates text to maxLength characters.
func formatLine(text string, maxLength int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxLength {
		return string(line[:maxLength]) + "..."
	}
	return string(line)
}
