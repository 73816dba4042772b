package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

var sha256Pattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// PlanTemplateDigest returns the template digest that triggers holds: a string, nil or options.Unknown. The apply
// launches no other template. If the template is overwritten after a plan that had no earlier launch to compare
// with, the value changes at apply, and Terraform rejects the plan.
func (e *Executor) PlanTemplateDigest(ctx context.Context, current *job.Record, desired *options.Resolved) any {
	triggers := desired.Entries(options.Triggers)
	reader, canRead := e.SelectDriver(desired).(backend.SourceReader)
	switch {
	case desired.IsUnknown(options.Triggers):
		return options.Unknown{}
	case !canRead || !slices.ContainsFunc(slices.Collect(maps.Values(triggers)), sha256Pattern.MatchString):
		return nil
	}
	if digest, err := reader.GetSourceDigest(ctx, desired); err == nil && digest != "" && slices.Contains(slices.Collect(maps.Values(triggers)), digest) {
		return digest
	}
	// The entry that held the digest of the last launch holds the digest of this one, which may not be uploaded yet.
	if current != nil && current.GetPinnedDigest() != "" {
		for _, key := range slices.Sorted(maps.Keys(triggers)) {
			if current.Options.Entries(options.Triggers)[key] == current.GetPinnedDigest() && triggers[key] != current.GetPinnedDigest() && sha256Pattern.MatchString(triggers[key]) {
				return triggers[key]
			}
		}
		if desired.TemplateLocation() == current.Options.TemplateLocation() && slices.Contains(slices.Collect(maps.Values(triggers)), current.GetPinnedDigest()) {
			return current.GetPinnedDigest()
		}
	}
	return options.Unknown{}
}

// checkTemplateDigest fails if expected is set and the template of config has another digest.
func (e *Executor) checkTemplateDigest(ctx context.Context, config *options.Resolved, expected string) error {
	reader, canRead := e.SelectDriver(config).(backend.SourceReader)
	if !canRead || expected == "" {
		return nil
	}
	actual, err := reader.GetSourceDigest(ctx, config)
	if err != nil {
		return fmt.Errorf("reading %s to verify its digest: %w", config.TemplateLocation(), err)
	}
	return backend.CheckExpectedDigest(config.TemplateLocation(), expected, actual)
}
