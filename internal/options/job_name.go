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

const maxNameLength = 1024

var namePattern = compileAnchored(`[a-z]([-a-z0-9]*[a-z0-9])?`)

func isValidJobName(name string) bool {
	return len(name) <= maxNameLength && namePattern.MatchString(name)
}

// ValidateName checks the name of a job that is about to be launched. An existing job's name is not checked.
func (r *Resolved) ValidateName() []diagnostic.Diagnostic {
	name := r.Text(Name)
	if name == "" || !r.OnDataflow() || isValidJobName(name) {
		return nil
	}
	if r.Kind == Classic && len(name) <= maxNameLength {
		return []diagnostic.Diagnostic{r.NewError(Name, "Unusual value for name", "name = %s has characters other than lower-case "+
			"letters, digits and hyphens. Classic templates accept such names, but Dataflow does not document it, and Flex templates reject them.", quote(name)).AsWarning()}
	}
	return []diagnostic.Diagnostic{r.NewError(Name, "Invalid value for name", "name must be at most 1024 lower-case letters, digits and hyphens, "+
		"starting with a letter and not ending with a hyphen, such as `orders-v2`, but is %s.", quote(name))}
}

var (
	nonAlphanumeric    = re(`[^a-z0-9]+`)
	interpreterPattern = re(`^(python[\d.]*|java|go|run|mvn|gradlew?|env|uv|poetry|(ba)?sh)$`)
)

// hashedValue is an option's value in the input of the name hash. Its JSON must not change: after a
// killed apply, a different generated name would let the retry launch a second job.
type hashedValue struct {
	Text        string            `json:"Text"`
	Items       []string          `json:"Items"`
	Entries     map[string]string `json:"Entries"`
	Unknown     bool              `json:"Unknown"`
	UnknownKeys []string          `json:"UnknownKeys"`
}

// DefaultName returns the template's or program's base name followed by a hash of the launch options. It omits
// the provider's defaults, so that an apply after a killed one generates the same name if they have changed.
func (r *Resolved) DefaultName() string {
	hashed := map[string]hashedValue{}
	for name, value := range r.WithDefaults(nil).getHashedValues() {
		hashed[name] = hashedValue(value)
	}
	sum := sha256.Sum256([]byte(FormatValue(hashed)))

	stem := strings.TrimLeft(nonAlphanumeric.ReplaceAllString(strings.ToLower(r.getSourceName()), "-"), "-0123456789")
	stem = strings.TrimRight(stem[:min(len(stem), 40)], "-")
	if stem == "" {
		stem = "job"
	}
	return stem + "-" + hex.EncodeToString(sum[:4])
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
