package observe

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-beam/internal/options"
)

// ObservedOptions are the option values that a job reports, including defaults. Their JSON is part of the state
// format.
type ObservedOptions struct {
	// Options holds "" for an option that the job is known not to have.
	Options map[string]string `json:"options,omitempty"`
	// Maps holds labels and parameters. A key is present only if the response lists that whole map.
	Maps map[string]map[string]string `json:"maps,omitempty"`
	// Parsed names the parameters that the response reports as parsed values instead of the original strings.
	Parsed []string `json:"parsed,omitempty"`
	// Partial is true if the job may have parameters that the response omits.
	Partial bool `json:"partial,omitempty"`
	// Experiments also holds the service options. The response can omit a requested item.
	Experiments []string `json:"experiments,omitempty"`
}

var otherZoneName = map[string]string{options.Zone: options.WorkerZone, options.WorkerZone: options.Zone}

// getOption returns an option's observed value. zone and worker_zone are interchangeable.
func (o ObservedOptions) getOption(name string) (string, bool) {
	if value := o.Options[otherZoneName[name]]; value != "" {
		return value, true
	}
	value, known := o.Options[name]
	return value, known
}

// matchesObserved reports whether configured is equivalent to observed.
func matchesObserved(r *options.Resolved, option *options.Option, configured options.Value, observed string) bool {
	if option.Name == options.TemplatePath {
		// The service reads Google's templates from a regional copy of their bucket.
		original := func(path string) string {
			bucket, name, _ := strings.Cut(strings.TrimPrefix(path, "gs://"), "/")
			return strings.TrimSuffix(bucket, "-"+r.Text(options.Region)) + "/" + name
		}
		return !configured.Unknown && original(configured.Text) == original(observed)
	}
	return r.AreEquivalent(option, configured, options.Value{Text: observed})
}

// hasEntry reports whether the job has a label or a parameter with the configured value.
func (o ObservedOptions) hasEntry(attribute, key, configured string) bool {
	observed := o.Maps[attribute][key]
	return configured == observed || attribute == options.Parameters && slices.Contains(o.Parsed, key) && parsesTo(configured, observed)
}

// parsesTo reports whether an SDK could parse configured into the observed number, boolean, list or object.
func parsesTo(configured, observed string) bool {
	// The service stores numbers as float64, so a long integer loses its last digits.
	if number, err := strconv.ParseFloat(observed, 64); err == nil {
		other, err := strconv.ParseFloat(configured, 64)
		return err == nil && number == other
	}
	if observed == "true" || observed == "false" {
		return strings.EqualFold(configured, observed)
	}
	var decoded any
	if json.Unmarshal([]byte(configured), &decoded) == nil {
		return formatParameter(decoded) == observed
	}
	// The parsed form of a pipeline's custom type cannot be predicted.
	return configured != "" && strings.HasPrefix(observed, "{")
}

// MatchResult is the result of comparing a configured option with an imported job.
type MatchResult uint8

// The MatchResult values.
const (
	// Match means that the job has the configured value, or that the option is not configured.
	Match MatchResult = iota
	// Unverified means that the job does not show the option.
	Unverified
	Mismatch
)

// CompareChange compares a change with an imported job: first with its state, then with the observed options.
func (o ObservedOptions) CompareChange(change options.Change, state, config *options.Resolved) MatchResult {
	desired, recorded := config.GetCanonicalValues()[change.Name], state.GetCanonicalValues()[change.Name]
	switch {
	case !desired.IsSet():
		return Match
	case (change.Item != nil || change.Bundles != nil) && findInItems(config.Kind, o.Experiments, change.Name).Equal(desired):
		return Match
	case change.Name == options.Parameters || change.Name == options.Labels:
		// Only the state of a moved job names its spec, and that state has every parameter.
		o.Partial = o.Partial && !state.Has(options.ContainerSpecPath)
		return o.compareEntries(change.Name, recorded.Entries, desired)
	case change.Type == options.List || change.Type == options.Set:
		observed := slices.Concat(recorded.Items, o.Experiments)
		if !desired.Unknown && !slices.ContainsFunc(desired.Items, func(item string) bool { return !slices.Contains(observed, item) }) {
			return Match
		}
		return Unverified
	case change.Type == options.Map:
		return Unverified
	}
	observed, known := recorded.Text, true
	if observed == "" {
		observed, known = o.getOption(change.Name)
	}
	switch {
	case !known:
		return Unverified
	case matchesObserved(config, change.Option, desired, observed):
		return Match
	}
	return Mismatch
}

// findInItems returns the value that a job's experiments and service options give an option.
func findInItems(kind options.Kind, items []string, name string) options.Value {
	config := options.Config{options.Runner: options.DataflowRunner, options.Experiments: options.ToJSONList(items)}
	return options.Resolve(kind, config).Value(name)
}

func (o ObservedOptions) compareEntries(attribute string, recorded map[string]string, desired options.Value) MatchResult {
	if desired.Unknown {
		return Mismatch
	}
	result := Match
	for key, value := range desired.Entries {
		_, known := o.Maps[attribute][key]
		if stated, ok := recorded[key]; ok && stated == value || known && o.hasEntry(attribute, key, value) {
			continue
		}
		_, stated := recorded[key]
		hidden := o.Maps[attribute] == nil || value == "" || attribute == options.Parameters && (o.Partial || options.IsLikelySecret(key, value))
		if known || stated || !hidden {
			return Mismatch
		}
		result = Unverified
	}
	return result
}

// ApplyDrift returns r with each configured option replaced by its observed value. Options that the job does not
// report are unchanged.
func (o ObservedOptions) ApplyDrift(r *options.Resolved) *options.Resolved {
	actual := map[string]string{}
	for _, option := range r.ListSetOptions() {
		name, value := option.Name, r.Value(option.Name)
		if observed, _ := o.getOption(name); observed != "" && value.Text != "" && !matchesObserved(r, option, value, observed) {
			actual[name] = observed
		}
	}
	changes := options.Config{}
	r = r.WithActualValues(actual)
	for _, attribute := range []string{options.Parameters, options.Labels} {
		written, _ := r.Config()[attribute].(map[string]any)
		written = maps.Clone(written)
		for key, value := range r.Entries(attribute) {
			if observed, known := o.Maps[attribute][key]; known && written[key] != nil && !o.hasEntry(attribute, key, value) {
				written[key], changes[attribute] = observed, written
			}
		}
	}
	return r.With(changes)
}
