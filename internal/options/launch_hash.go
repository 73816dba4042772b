package options

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// LaunchHash identifies what a job was launched with, as "BASE-SCALING". SCALING covers the in-flight options and
// BASE the rest, except the location. No write-only value is an input. The empty hash matches nothing.
type LaunchHash string

// ComputeLaunchHash returns the hash of a launch with these options, or "" if one of them is unknown.
func (r *Resolved) ComputeLaunchHash() LaunchHash {
	base, scaling := map[string]any{}, map[string]any{}
	for name, value := range r.GetCanonicalValues() {
		option := Lookup(r.Kind, name)
		switch {
		case option.Change == StateOnly || name == Project || name == Region:
		case value.Unknown:
			return ""
		case option.Change == InFlight:
			scaling[name] = value.ToJSONValue(option.Type)
		default:
			base[name] = value.ToJSONValue(option.Type)
		}
	}
	baseSum, scalingSum := sha256.Sum256([]byte(FormatValue(base))), sha256.Sum256([]byte(FormatValue(scaling)))
	return LaunchHash(hex.EncodeToString(baseSum[:12]) + "-" + hex.EncodeToString(scalingSum[:4]))
}

// Matches reports whether two launches are the same. With ignoreScaling, their in-flight options may differ.
func (h LaunchHash) Matches(other LaunchHash, ignoreScaling bool) bool {
	base, _, _ := strings.Cut(string(h), "-")
	return h != "" && (h == other || ignoreScaling && strings.HasPrefix(string(other), base+"-"))
}

// AffectsResult reports whether the option changes what a batch job computes, and not only how it runs.
func (o *Option) AffectsResult() bool {
	switch o.Name {
	case Name, Project, Region, Runner, Streaming, Parameters, additionalPipelineOptions, "sdk_container_image",
		outputExecutablePath, "flink.savepoint_path", "bigquery.endpoint":
		return true
	}
	return o.isSetting || o.Subject == packagingSubject
}

// IsSource reports whether the option names the code to launch.
func (o *Option) IsSource() bool {
	return o.Name == TemplatePath || o.Name == ContainerSpecPath || o.Name == Image || o.Name == Command || o.Name == JarSHA256
}

// IsSecretVersion reports whether the option is the version of a write-only attribute.
func (o *Option) IsSecretVersion() bool { return strings.HasSuffix(o.Name, "_wo_version") }
