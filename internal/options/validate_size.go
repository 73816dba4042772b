package options

import "terraform.local/terraform-provider-beam/internal/options/beamyaml"

const (
	// maxElementCount limits each list, set and map attribute.
	maxElementCount = 10000
	// maxTemplateRequestSize is Dataflow's limit on a template launch request, in bytes.
	maxTemplateRequestSize = 1 << 20
	// requestOverhead is an allowance for the job's name, labels and environment.
	requestOverhead = 4 << 10
	// maxJSONExpansion is the largest number of bytes that JSON takes to encode one byte.
	maxJSONExpansion = len(`\u003c`)
)

// checkElementCounts rejects each attribute that exceeds maxElementCount, and returns false if there is one.
func (v *validator) checkElementCounts() bool {
	var names []string
	for name := range v.values {
		items, _ := v.config.Get(name).([]any)
		entries, _ := v.config.Get(name).(map[string]any)
		if len(items)+len(entries) > maxElementCount {
			names = append(names, name)
		}
	}
	for _, name := range SortedSet(names) {
		v.addError(name, "Too many elements", "%s has more than the limit of %d elements. Store the values in a file, and pass its path.", name, maxElementCount)
	}
	return names == nil
}

// checkRequestSize rejects a template launch that exceeds maxTemplateRequestSize.
func (v *validator) checkRequestSize() {
	if !v.Kind.IsTemplate() {
		return
	}
	items := v.Items(additionalPipelineOptions)
	length := 0
	for _, attribute := range []string{Parameters, SecretParameters} {
		for key, value := range v.Entries(attribute) {
			length += len(key) + len(value) + 1
		}
	}
	for _, item := range items {
		length += len(item) + 1
	}
	if length*maxJSONExpansion+requestOverhead <= maxTemplateRequestSize {
		return
	}
	size := len(FormatValue([]any{v.Entries(Parameters), v.Entries(SecretParameters), items})) + requestOverhead
	if size <= maxTemplateRequestSize {
		return
	}
	origin, advice := v.getOrigin(Parameters), "Store large values in Cloud Storage, and pass their paths."
	if v.isYAML() {
		origin, advice = attributePath{attribute: beamyaml.Pipeline}, "Store the pipeline in Cloud Storage, and pass its path as the parameter "+beamyaml.FileParameter+" of a "+Flex.Resource()+"."
	}
	v.diagnostics = append(v.diagnostics, origin.newError("Launch request too large",
		"With %s, the launch request has about %d bytes as JSON. Dataflow's limit is %d. %s", origin, size, maxTemplateRequestSize, advice))
}
