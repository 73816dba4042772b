package simulator

import (
	"cmp"
	"encoding/json"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	sdkJava   = "JAVA"
	sdkPython = "PYTHON"
	sdkGo     = "GO"
	sdkYAML   = "YAML"

	beamVersion = "2.76.0"
)

// SDKBug is a known bug of a job's SDK version.
type SDKBug struct {
	Type     string // GENERAL, PERFORMANCE or DATALOSS
	Severity string // NOTICE, WARNING or SEVERE
	URI      string
}

func buildSDKVersion(j *job) *dataflow.SdkVersion {
	version := &dataflow.SdkVersion{
		Version: beamVersion, VersionDisplayName: getSDKDisplayName(j.sdk), SdkSupportStatus: cmp.Or(j.script.SDKSupportStatus, "SUPPORTED"),
	}
	for _, bug := range j.script.SDKBugs {
		version.Bugs = append(version.Bugs, &dataflow.SdkBug{Type: bug.Type, Severity: bug.Severity, Uri: bug.URI})
	}
	return version
}

func getSDKDisplayName(sdk string) string {
	switch sdk {
	case sdkJava:
		return "Apache Beam SDK for Java"
	case sdkGo:
		return "Apache Beam SDK for Go"
	}
	return "Apache Beam Python 3.12 SDK"
}

func buildUserAgent(sdk string) []byte {
	return toJSON(map[string]any{
		"name":                      getSDKDisplayName(sdk),
		"version":                   beamVersion,
		"container.base_repository": "gcr.io/cloud-dataflow/v1beta3",
		"fnapi.container.version":   beamVersion,
		"os.arch":                   "amd64",
		"os.name":                   "Linux",
		"support":                   map[string]string{"status": "SUPPORTED", "url": "https://github.com/apache/beam/releases"},
	})
}

// detectSDK reads the language from a user agent, and defaults to Java.
func detectSDK(env *dataflow.Environment) string {
	var agent struct{ Name string }
	_ = json.Unmarshal(env.UserAgent, &agent)
	switch {
	case strings.Contains(agent.Name, "Python"):
		return sdkPython
	case strings.HasSuffix(agent.Name, " Go"):
		return sdkGo
	}
	return sdkJava
}

// selectOptionName returns an option's name in an SDK. Go uses the Python names.
func selectOptionName(sdk, java, python string) string {
	if sdk == sdkJava {
		return java
	}
	return python
}
