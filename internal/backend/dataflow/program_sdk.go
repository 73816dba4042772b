package dataflow

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
)

// Not every SDK retries a submission, and only the program's output shows that a retry may succeed.
var (
	// transientStatusPattern has one group for each client library, which captures the HTTP status code.
	transientStatusPattern = regexp.MustCompile(strings.ReplaceAll(strings.Join([]string{
		`googleapi: (?:Error|got HTTP response code) CODE\b`, // Go
		`(?:InternalServerError|Unknown|DataLoss|BadGateway|ServiceUnavailable|GatewayTimeout|DeadlineExceeded|Cancelled|` +
			`GoogleAPICallError): CODE\b`, // Python's api_core
		`(?:HttpError|BadStatusCodeError)\b.*'status': 'CODE'`, // Python's apitools
		`(?:GoogleJson|Http)ResponseException: CODE\b`,         // Java
	}, "|"), "CODE", `(408|499|50[0234])`))

	// connectionErrorPattern matches only a call to the Dataflow API, since a program may call other servers.
	connectionErrorPattern = regexp.MustCompile(strings.Join([]string{
		`Post "[^"]*/v1b3/[^"]*": .*(?:EOF|connection reset|timeout|deadline exceeded)`,                            // Go
		`(?s:in (?:create_job|submit_job_description)\b.*(?:Connection aborted|ConnectionResetError|ReadTimeout))`, // Python
		`(?s:Failed to create a workflow job.*Socket(?:Timeout)?Exception)`,                                        // Java
	}, "|"))

	throttledErrorPattern = regexp.MustCompile(`googleapi: (?:Error|got HTTP response code) 429\b|` +
		`(TooManyRequests|ResourceExhausted): 429\b|'status': '429'|\b429 Too Many Requests`)
)

// findTransientError returns the transient error that a program's output shows, or "".
func findTransientError(output string) string {
	if match := transientStatusPattern.FindStringSubmatch(output); match != nil {
		return "HTTP " + cmp.Or(match[1:]...)
	}
	if connectionErrorPattern.MatchString(output) {
		return "a lost connection"
	}
	return ""
}

// buildEndpointSettings returns the flags and variables that give a program the provider's identity and endpoints.
func buildEndpointSettings(sdk options.SDK, proxy *gcp.TokenProxy) (flags, env map[string]string) {
	flags, env = map[string]string{}, proxy.Environment()
	if root := proxy.DataflowRoot; root != "" {
		switch sdk {
		case options.Java:
			flags["dataflowEndpoint"] = root + "/"
		case options.Python:
			// Python uses plain HTTP only for the host name localhost.
			flags["dataflow_endpoint"] = strings.Replace(root, "://127.0.0.1", "://localhost", 1)
		case options.Go:
			flags["dataflow_endpoint"] = root + "/"
		}
	}
	if root := proxy.StorageRoot; root != "" {
		endpoint, _ := url.Parse(root) // validated with the provider's configuration
		switch {
		case sdk == options.Java:
			flags["gcsEndpoint"] = root + gcp.StoragePath
		case sdk == options.Go && endpoint.Scheme == "https":
			// Every Go SDK reads the variable below, but then sends no token.
			flags["gcs_endpoint"] = root + gcp.StoragePath
		default:
			env["STORAGE_EMULATOR_HOST"] = root
		}
	}
	return flags, env
}
