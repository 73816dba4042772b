package options

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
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

const maxNameLength = 1024

var namePattern = compileAnchored(`[a-z]([-a-z0-9]*[a-z0-9])?`)

// ValidateName checks the name of a job that is about to be launched. An existing job's name is not checked.
func (r *Resolved) ValidateName() []diagnostic.Diagnostic {
	name := r.Text(Name)
	if name == "" || !r.OnDataflow() || len(name) <= maxNameLength && namePattern.MatchString(name) {
		return nil
	}
	if r.Kind == Classic && len(name) <= maxNameLength {
		return []diagnostic.Diagnostic{r.NewError(Name, "Unusual value for name",
			"name = %s has characters other than lower-case letters, digits and hyphens. Classic templates accept such names, "+
				"but Dataflow does not document it, and Flex templates reject them.", quote(name)).AsWarning()}
	}
	return []diagnostic.Diagnostic{r.NewError(Name, "Invalid value for name", "name must be at most 1024 lower-case letters, digits "+
		"and hyphens, starting with a letter and not ending with a hyphen, such as `orders-v2`, but is %s.", quote(name))}
}

var (
	nonAlphanumeric    = re(`[^a-z0-9]+`)
	interpreterPattern = re(`^(python[\d.]*|java|go|run|mvn|gradlew?|env|uv|poetry|(ba)?sh)$`)
)

// DefaultName returns the template's or program's base name followed by a hash of the launch options. It omits
// the provider's defaults, so that an apply after a killed one generates the same name if they have changed.
func (r *Resolved) DefaultName() string {
	sum := sha256.Sum256([]byte(FormatValue(r.WithDefaults(nil).getHashedValues())))

	stem := strings.TrimLeft(nonAlphanumeric.ReplaceAllString(strings.ToLower(r.getSourceName()), "-"), "-0123456789")
	stem = strings.TrimRight(stem[:min(len(stem), 40)], "-")
	return cmp.Or(stem, "job") + "-" + hex.EncodeToString(sum[:4])
}

// getHashedValues returns the options that determine the generated name. A nested option counts as its raw form, so
// that moving it between a raw list and its attribute, or adding a row to the table, does not change the name.
func (r *Resolved) getHashedValues() map[string]Value {
	values := r.GetCanonicalValues()
	maps.DeleteFunc(values, func(name string, value Value) bool {
		isZeroCacheSize := (name == maxCacheMemory || name == workerCache) && value.Text == "0"
		return name == Name || name != CreateFromSnapshot && Lookup(r.Kind, name).Change == StateOnly || isZeroCacheSize
	})
	for name, forms := range r.rawForms {
		isHashedAsWritten := func(form rawForm) bool { return form.alias.Option.IsNested() || form.attribute != Parameters }
		if r.isOnlyRaw(name, isHashedAsWritten) {
			delete(values, name)
		}
		for _, form := range forms {
			switch {
			case !isHashedAsWritten(form):
			case form.attribute == Parameters:
				entries := map[string]string{form.key: form.text}
				maps.Copy(entries, values[Parameters].Entries)
				values[Parameters] = Value{Entries: entries}
			default:
				r.addItems(values, form.attribute, form.text)
			}
		}
	}
	for _, name := range sortedKeys(values) {
		option, value := Lookup(r.Kind, name), values[name]
		switch {
		case !option.IsNested() || option.isSetting:
			continue
		case option.Bundles != nil:
			r.addItems(values, Experiments, option.Bundles[value.Text]...)
		case option.Item != nil:
			r.addItems(values, option.Item.List, option.Item.format(value))
		default:
			r.addItems(values, additionalPipelineOptions, option.formatFlags(cmp.Or(r.SDK(), option.listSDKs()[0]), value)...)
		}
		delete(values, name)
	}
	return values
}

func (r *Resolved) getSourceName() string {
	if image := r.Text(Image); image != "" {
		name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(image), "@", ":"), ":")
		return name
	}
	source := r.TemplateLocation()
	for _, word := range r.Items(Command) {
		if base := path.Base(strings.ReplaceAll(word, `\`, "/")); !strings.HasPrefix(word, "-") && !interpreterPattern.MatchString(base) {
			source = base
			break
		}
	}
	return strings.TrimSuffix(path.Base(source), path.Ext(source))
}
