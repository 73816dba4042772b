package lifecycle

import (
	"context"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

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
