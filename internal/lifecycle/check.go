package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// Change is a resource's change as Terraform plans it.
type Change struct {
	// Current is nil for a creation.
	Current *job.Record
	// Replaced summarizes the job that a creation replaces, if Terraform shows one.
	Replaced *job.Record
	// Configured is the configuration, and Desired the same with its defaults.
	Configured, Desired *options.Resolved
}

// getCreatedOptions returns the options with which a creation would launch, with a generated name if that is known.
func (c Change) getCreatedOptions() *options.Resolved {
	if c.Configured.Has(options.Name) {
		return c.Desired
	}
	unnamed := c.Desired.With(options.Config{options.Name: nil})
	if backend.ComputeJournalKey(unnamed) == "" {
		return unnamed.With(options.Config{options.Name: options.Unknown{}})
	}
	return unnamed.With(options.Config{options.Name: unnamed.DefaultName()})
}

func getRef(config *options.Resolved) job.Ref {
	return job.Ref{Name: config.Text(options.Name), Location: job.GetLocation(config), Endpoint: config.Text(options.Endpoint)}
}

// DescribeLaunch returns what the destroy of a replaced resource needs to know of this creation.
func (e *Executor) DescribeLaunch(ctx context.Context, change Change, plan job.Plan, templateDigest string) *PlannedLaunch {
	created := change.getCreatedOptions()
	launch := &PlannedLaunch{Config: options.Config{}, TemplateDigest: templateDigest}
	for _, name := range []string{options.Name, options.Project, options.Region, options.Runner, options.TemplatePath, options.ContainerSpecPath, options.CreateFromSnapshot, options.RestoreFrom} {
		if value := created.Text(name); value != "" {
			launch.Config[name] = value
		}
	}
	if change.Replaced == nil && plan.SubmitsJob() {
		launch.JournalKey = backend.ComputeJournalKey(created)
		for _, finding := range e.checkLaunch(ctx, change, plan, true) {
			if !finding.Warning {
				launch.ErrorSummaries = append(launch.ErrorSummaries, finding.Summary)
			}
		}
	}
	return launch
}

// CheckDestroy returns the diagnostics of a plan that destroys the resource.
func (e *Executor) CheckDestroy(ctx context.Context, record *job.Record) []diagnostic.Diagnostic {
	// Terraform 1.11 plans the destroy of a removed resource from unrefreshed state.
	if state, refreshed := e.refreshedStates.Load(record.ID); !refreshed || state != record.State {
		e.RefreshJob(ctx, record) // after an error the stored state is used, and the resource's own refresh reports it
	}
	plan := job.BuildPlan(record, nil)
	diagnostics := append(plan.BuildDiagnostics(), e.checkPlan(ctx, record, record.Options, plan)...)
	if record.IsActive() && !record.State.IsStopping() && record.Private.OpenLaunchToken == "" && !diagnostic.HasError(diagnostics) {
		diagnostics = append(diagnostics, e.renames.add(record.Ref(), record, "")...)
	}
	return diagnostics
}

// CheckChange returns the diagnostics of plan: what it stops, and what would make its launch fail.
func (e *Executor) CheckChange(ctx context.Context, change Change, plan job.Plan) []diagnostic.Diagnostic {
	plan.NoRollbackReason = cmp.Or(plan.NoRollbackReason, e.findNoRollbackReason(ctx, change.Current, plan))
	diagnostics, stopsJob := plan.BuildDiagnostics(), plan.StopsCurrentJob()
	if unknownDefaults := plan.CheckUnknownDefaults(); unknownDefaults != nil {
		return unknownDefaults
	}
	switch {
	case len(plan.ReplaceAttributes) > 0:
		diagnostics = append(diagnostics, e.checkReplacement(ctx, change, change.Current)...)
	case change.Replaced != nil:
		destroy := job.BuildPlan(change.Replaced, nil)
		diagnostics, stopsJob = append(destroy.CheckDeletionPolicy(), e.checkReplacement(ctx, change, change.Replaced)...), destroy.StopsCurrentJob()
	case change.Current == nil && plan.SubmitsJob():
		// The creation may replace a tainted job, which Terraform does not show to the provider.
		diagnostics = e.checkRestore(ctx, nil, change.Desired)
		if ref := getRef(change.getCreatedOptions()); ref.Name != "" && e.SelectDriver(change.Desired).GetCapabilities().RequiresUniqueName {
			diagnostics = append(diagnostics, e.renames.add(ref, nil, change.Desired.ResourceType())...)
		}
	}
	if diagnostic.HasError(diagnostics) {
		return diagnostics
	}
	if config := change.Desired; change.Current != nil {
		if len(plan.ReplaceAttributes) > 0 {
			config = change.Current.Options
		}
		diagnostics = append(diagnostics, e.checkPlan(ctx, change.Current, config, plan)...)
	}
	if plan.SubmitsJob() {
		diagnostics = append(diagnostics, e.checkLaunch(ctx, change, plan, stopsJob)...)
	}
	return diagnostics
}

func (e *Executor) checkPlan(ctx context.Context, current *job.Record, config *options.Resolved, plan job.Plan) []diagnostic.Diagnostic {
	if checker, ok := e.SelectDriver(config).(backend.PlanChecker); ok {
		return checker.CheckPlan(ctx, current, config, plan)
	}
	return nil
}

// checkReplacement reports what would otherwise fail after the replaced job has stopped.
func (e *Executor) checkReplacement(ctx context.Context, change Change, replaced *job.Record) []diagnostic.Diagnostic {
	diagnostics := e.checkRestore(ctx, replaced, change.Desired)
	if replaced.Platform.GetCapabilities().UsesLocation && e.SelectDriver(change.Configured).GetCapabilities().UsesLocation {
		diagnostics = append(diagnostics, e.Defaults.CheckReplacementLocation(replaced, change.Configured)...)
	}
	if replaced.Platform.GetCapabilities().RequiresUniqueName {
		diagnostics = append(diagnostics, replaced.CheckAbandonedName(getRef(change.getCreatedOptions()))...)
	}
	return diagnostics
}

// checkLaunch runs the checks that need the provider's defaults or the backend.
func (e *Executor) checkLaunch(ctx context.Context, change Change, plan job.Plan, stopsJob bool) []diagnostic.Diagnostic {
	desired, driver := change.Desired, e.SelectDriver(change.Desired)
	diagnostics := slices.Concat(desired.ValidateSince(change.Configured), desired.ValidateLaunch(), backend.CheckScript(desired))
	if change.Current == nil || change.Current.Options.Text(options.Name) != desired.Text(options.Name) {
		diagnostics = append(diagnostics, desired.ValidateName()...)
	}
	if driver.GetCapabilities().UsesLocation && !desired.Has(options.Project) {
		diagnostics = append(diagnostics, diagnostic.FromError("Missing project", job.ErrMissingProject).WithAttribute(options.Project))
	}
	if len(e.Defaults.Labels) > 0 {
		diagnostics = append(diagnostics, options.ValidateLabels(options.Labels, e.Defaults.GetEffectiveLabels(desired, driver))...)
	}
	if previous := cmp.Or(change.Current, change.Replaced); previous != nil {
		diagnostics = append(diagnostics, previous.CheckUnmanagedOptions(desired)...)
	}
	if job.HasStep[job.SnapshotStep](plan.Steps) {
		diagnostics = append(diagnostics, desired.ValidateSnapshotRollout()...)
	}
	if stopsJob {
		for _, finding := range desired.Validate() {
			if finding.PredictsFailure {
				finding.Detail += "\n\nThis is an error because the plan stops a job."
				diagnostics = append(diagnostics, finding.AsError())
			}
		}
	}
	var currentTriggers map[string]string
	if change.Current != nil {
		currentTriggers = change.Current.Options.Entries(options.Triggers)
	}
	mayBeOverwritten := desired.IsUnknown(options.Triggers) || !maps.Equal(currentTriggers, desired.Entries(options.Triggers))
	return append(diagnostics, driver.CheckLaunch(ctx, desired, backend.LaunchCheck{StopsJob: stopsJob, MayBeOverwritten: mayBeOverwritten})...)
}

// findNoRollbackReason returns "" unless the code that a rollback would launch has been overwritten.
func (e *Executor) findNoRollbackReason(ctx context.Context, current *job.Record, plan job.Plan) string {
	release := plan.GetRollbackRelease()
	if release == nil || release.Private.Source.SelfContained {
		return ""
	}
	previous := options.Resolve(current.Options.Kind, release.Config)
	reader, ok := e.SelectDriver(previous).(backend.SourceReader)
	if !ok {
		return ""
	}
	digest, err := reader.GetSourceDigest(ctx, previous)
	if err == nil && digest == release.Private.Source.Digest || errors.Is(err, job.ErrUnknownAttributes) {
		return ""
	}
	return fmt.Sprintf("The %s that job %s was launched from has been overwritten or removed.", previous.Kind, release.JobID)
}
