package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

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
	// IsUntracked is true for a launch that no resource will hold.
	IsUntracked bool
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

// DescribeLaunch returns what the destroy of a replaced resource needs to know of this creation.
func (e *Executor) DescribeLaunch(ctx context.Context, change Change, plan job.Plan, templateDigest string) *PlannedLaunch {
	created := change.getCreatedOptions()
	config := job.SummarizeOptions(created, options.TemplatePath, options.ContainerSpecPath)
	launch := &PlannedLaunch{Config: config, TemplateDigest: templateDigest}
	if change.Replaced == nil && plan.SubmitsJob() {
		launch.JournalKey = backend.ComputeJournalKey(created)
		check := backend.PlanCheck{Desired: change.Desired, SubmitsJob: true, StopsJob: true}
		for _, finding := range append(e.checkLaunch(change, plan, true), e.SelectDriver(change.Desired).CheckPlan(ctx, check)...) {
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
	stop, _ := job.FindStep[job.StopStep](plan.Steps)
	check := backend.PlanCheck{Current: *record, StopMode: stop.Mode}
	diagnostics := append(plan.BuildDiagnostics(), e.SelectDriver(record.Options).CheckPlan(ctx, check)...)
	if record.KeepsRunning() && record.OpenLaunchToken == "" && !diagnostic.HasError(diagnostics) {
		diagnostics = append(diagnostics, e.renames.add(record.Ref(), record, "")...)
	}
	return diagnostics
}

// CheckChange returns the diagnostics of plan: what it stops, and what would make its launch fail.
func (e *Executor) CheckChange(ctx context.Context, change Change, plan job.Plan) []diagnostic.Diagnostic {
	if unknownDefaults := plan.CheckUnknownDefaults(); unknownDefaults != nil {
		return unknownDefaults
	}
	plan.NoRollbackReason = cmp.Or(plan.NoRollbackReason, e.findNoRollbackReason(ctx, change.Current, plan))
	diagnostics, driver := plan.BuildDiagnostics(), e.SelectDriver(change.Desired)
	stop, _ := job.FindStep[job.StopStep](plan.Steps)
	check := backend.PlanCheck{
		Desired: change.Desired, Current: *cmp.Or(change.Current, change.Replaced, &job.Record{}),
		IsNewResource: change.Replaced != nil || len(plan.ReplaceAttributes) > 0,
		SubmitsJob:    plan.SubmitsJob(), StopsJob: plan.StopsCurrentJob(), StopMode: stop.Mode,
	}
	if change.Replaced != nil {
		destroy := job.BuildPlan(change.Replaced, nil)
		diagnostics, check.StopsJob = destroy.CheckDeletionPolicy(), destroy.StopsCurrentJob()
	}
	if check.IsNewResource {
		diagnostics = append(diagnostics, e.checkReplacement(change, &check.Current)...)
	} else if change.Current == nil && plan.SubmitsJob() && !change.IsUntracked {
		// The creation may replace a tainted job, which Terraform does not show to the provider.
		check.IsNewResource = true
		if ref := job.GetRef(change.getCreatedOptions()); ref.Name != "" && driver.GetCapabilities().RequiresUniqueName {
			diagnostics = e.renames.add(ref, nil, change.Desired.ResourceType())
		}
	}
	if diagnostic.HasError(diagnostics) {
		return diagnostics
	}
	if plan.SubmitsJob() {
		diagnostics = append(diagnostics, e.checkLaunch(change, plan, check.StopsJob)...)
	}
	return append(diagnostics, driver.CheckPlan(ctx, check)...)
}

// checkReplacement reports what would otherwise fail after the replaced job has stopped.
func (e *Executor) checkReplacement(change Change, replaced *job.Record) (diagnostics []diagnostic.Diagnostic) {
	if replaced.Platform.GetCapabilities().UsesLocation && e.SelectDriver(change.Configured).GetCapabilities().UsesLocation {
		diagnostics = e.Defaults.CheckReplacementLocation(replaced, change.Configured)
	}
	if replaced.Platform.GetCapabilities().RequiresUniqueName {
		diagnostics = append(diagnostics, replaced.CheckAbandonedName(job.GetRef(change.getCreatedOptions()))...)
	}
	return diagnostics
}

// checkLaunch runs the checks that need the provider's defaults or the previous job.
func (e *Executor) checkLaunch(change Change, plan job.Plan, stopsJob bool) []diagnostic.Diagnostic {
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
	return diagnostics
}

// findNoRollbackReason returns "" unless the code that a rollback would launch has been overwritten.
func (e *Executor) findNoRollbackReason(ctx context.Context, current *job.Record, plan job.Plan) string {
	release := plan.GetRollbackRelease()
	if release == nil || release.Source.SelfContained {
		return ""
	}
	previous := options.Resolve(current.Options.Kind, release.Config)
	source, err := e.SelectDriver(previous).ReadSource(ctx, previous)
	if err == nil && source.Digest == release.Source.Digest || errors.Is(err, job.ErrUnknownAttributes) {
		return ""
	}
	return fmt.Sprintf("The %s that job %s was launched from has been overwritten or removed.", previous.Kind, release.JobID)
}

// renameDetector finds a plan that destroys one resource and creates another with the same job name. Terraform
// does not order the two, so the launch can fail on the name after the old job has been stopped.
type renameDetector struct {
	// destroyed maps a name and a location to a *job.Record, and created maps them to a resource type.
	destroyed, created sync.Map
}

// reset discards the entries of a plan that is being applied. `terraform test` uses one configured provider for all its plans.
func (d *renameDetector) reset() {
	d.destroyed.Clear()
	d.created.Clear()
}

// add registers a destroyed job, or else a creation of resourceType. It returns an error if ref has both.
func (d *renameDetector) add(ref job.Ref, destroyed *job.Record, resourceType string) []diagnostic.Diagnostic {
	if ref.ID = ""; destroyed != nil {
		d.destroyed.Store(ref, destroyed)
	} else {
		d.created.Store(ref, resourceType)
	}
	stored, _ := d.destroyed.Load(ref)
	record, isDestroyed := stored.(*job.Record)
	createdType, isCreated := d.created.Load(ref)
	if !isDestroyed || !isCreated {
		return nil
	}
	advice := fmt.Sprintf("If the resource or its for_each key was renamed, add a moved block, which keeps the job running:\n\n"+
		"  moved {\n    from = %[1]s.OLD_NAME\n    to   = %[1]s.NEW_NAME\n  }\n\nOtherwise, apply", createdType)
	if createdType != record.Options.ResourceType() {
		advice = "Apply"
	}
	return record.NewErrors("is both destroyed and created",
		"One resource of this plan destroys the job, and another launches a job with its name. "+
			"Terraform runs them concurrently, so the pipeline could end up stopped.",
		advice+" the destroy first, or give the new job another name.")
}
