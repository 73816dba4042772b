// Package startup reduces the cost of starting a plugin process, which the CLI does three times in a plan. A main
// package imports it for its init function. That runs before most others, since it needs only the standard library.
package startup

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

func init() {
	// The live heap is a few megabytes, so the default would collect all the time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	// The SDK would format its trace logs even while logging is off.
	if !slices.ContainsFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_LOG") && !strings.HasSuffix(variable, "=")
	}) {
		for _, logger := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
			_ = os.Setenv(logger, "off") // an error only costs time
		}
	}
}
