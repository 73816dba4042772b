package dataflow

import (
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// ClassifyChange implements job.Platform.
func (*Driver) ClassifyChange(current job.Record, desired *options.Resolved, change options.Change) options.ChangeClass {
	afterLaunch := change.SetAfterLaunch(desired.Kind)
	switch {
	case change.Name == options.CreateFromSnapshot && desired.Has(change.Name):
		return options.Replace
	case change.Change == options.StateOnly,
		current.IsBatch() && (change.Name == options.Labels || afterLaunch),
		current.IsBatch() && !current.IsActive() && !current.NeedsRelaunch() && !change.AffectsResult(),
		change.Name == options.EnableStreamingEngine && current.HasStreamingEngine() && desired.UsesStreamingEngine():
		return options.StateOnly
	case change.Name == options.Parameters && desired.RemovesStreaming(current.Options):
		return options.Replace
	case change.Change == options.Replace, current.IsBatch() && !current.NeedsRelaunch():
		return options.Replace
	case afterLaunch, change.Change == options.InFlight && current.IsStreaming() && current.HasStreamingEngine() && !current.IsFinished():
		return options.InFlight
	}
	return options.Update
}
