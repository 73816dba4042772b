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
	values := slices.Collect(maps.Values(triggers))
	switch {
	case desired.IsUnknown(options.Triggers):
		return options.Unknown{}
	case !slices.ContainsFunc(values, sha256Pattern.MatchString):
		return nil
	}
	if source, _ := e.SelectDriver(desired).ReadSource(ctx, desired); source.Digest != "" && slices.Contains(values, source.Digest) {
		return source.Digest
	}
	// The entry that held the digest of the last launch holds the digest of this one, which may not be uploaded yet.
	if current != nil && current.GetPinnedDigest() != "" {
		pinned := current.GetPinnedDigest()
		for _, key := range slices.Sorted(maps.Keys(triggers)) {
			if current.Options.Entries(options.Triggers)[key] == pinned && triggers[key] != pinned && sha256Pattern.MatchString(triggers[key]) {
				return triggers[key]
			}
		}
		if desired.TemplateLocation() == current.Options.TemplateLocation() && slices.Contains(values, pinned) {
			return pinned
		}
	}
	return options.Unknown{}
}

// checkTemplateDigest fails if the template of config has another digest than expected.
func (e *Executor) checkTemplateDigest(ctx context.Context, config *options.Resolved, expected string) error {
	source, err := e.SelectDriver(config).ReadSource(ctx, config)
	if err != nil {
		return fmt.Errorf("reading %s to verify its digest: %w", config.TemplateLocation(), err)
	}
	return backend.CheckExpectedDigest(config.TemplateLocation(), expected, source.Digest)
}

// ApplyDefaultOptions returns desired with the defaults that its job has after the apply. current is nil for a creation.
func (e *Executor) ApplyDefaultOptions(ctx context.Context, current *job.Record, desired *options.Resolved) *options.Resolved {
	return e.Defaults.ApplyDefaultOptions(current, desired, func() *options.Template {
		source, _ := e.SelectDriver(desired).ReadSource(ctx, desired) // CheckPlan reports an error
		return source.Template
	})
}

// ApplyKnownDefaultOptions is ApplyDefaultOptions for a launch that is rendered or submitted now. It returns
// job.ErrUnknownAttributes if a default that applies is unknown, since the launch would omit that option.
func (e *Executor) ApplyKnownDefaultOptions(ctx context.Context, desired *options.Resolved) (*options.Resolved, error) {
	desired = e.ApplyDefaultOptions(ctx, nil, desired)
	if desired.FormatEffectiveOptions() == (options.Unknown{}) {
		return nil, fmt.Errorf("the provider's %s are %w", options.DefaultOptions, job.ErrUnknownAttributes)
	}
	return desired, nil
}

// adoptDefaultOptions gives launch and op.desired the defaults of a journaled job, which an earlier apply launched. The
// journal key omits the defaults, so they may have changed since.
func (op *Operation) adoptDefaultOptions(launch *job.PendingLaunch, details *job.Details) {
	if details == nil || details.Hash == "" || details.Hash == op.desired.ComputeLaunchHash() {
		return
	}
	observed := options.Resolve(op.desired.Kind, details.Config).ExtractDefaults(func(string) bool { return true })
	op.desired = op.desired.WithDefaults(observed)
	launch.Config = op.desired.PublicConfig()
}
