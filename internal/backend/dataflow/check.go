package dataflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// CheckPlan implements backend.Driver.
func (d *Driver) CheckPlan(ctx context.Context, check backend.PlanCheck) (diagnostics []diagnostic.Diagnostic) {
	if check.IsNewResource && check.Desired.Has(options.CreateFromSnapshot) {
		diagnostics = d.checkSnapshot(ctx, check.Current, check.Desired)
	}
	if check.SubmitsJob {
		diagnostics = append(diagnostics, d.checkTemplate(ctx, check)...)
	}
	return diagnostics
}

// RegisterPlannedSnapshot records that this plan takes a snapshot of the job named ref.Name. Terraform
// plans every resource that refers to the snapshot afterwards.
func (d *Driver) RegisterPlannedSnapshot(ref job.Ref) { d.plannedSnapshots.Store(ref, true) }

// checkSnapshot fails if a launch could not restore create_from_snapshot, or would repeat a restore.
func (d *Driver) checkSnapshot(ctx context.Context, replaced job.Record, desired *options.Resolved) []diagnostic.Diagnostic {
	if replaced.Options == nil {
		replaced = job.Record{Platform: d, Options: desired}
	}
	snapshotID, location := desired.Text(options.CreateFromSnapshot), job.GetLocation(desired)
	// Terraform destroys a resource that depends on a snapshot before it creates the snapshot.
	_, isPlanned := d.plannedSnapshots.Load(job.Ref{Name: replaced.Name(), Location: replaced.Ref().Location})
	if isPlanned && snapshotID == "" && replaced.IsActive() {
		return replaced.NewErrors("would be stopped before its snapshot is taken",
			"One apply cannot both take a snapshot of a job and replace that job from it. Take the snapshot first, and then apply the rest:",
			"  terraform apply -target=beam_dataflow_snapshot.NAME")
	}
	if snapshotID == "" || location.Project == "" || location.Region == "" || !d.defaults.CanCallService() {
		return nil
	}
	const advice = "Give a newer snapshot, or remove create_from_snapshot to start without state."
	snapshot, _ := d.GetSnapshot(ctx, location, Snapshot{ID: snapshotID}) // if it cannot be read, the launch reports the error
	subject := "The new job would start from snapshot " + snapshotID
	switch expireTime := snapshot.SourcesExpireTime; {
	case snapshot.State == SnapshotDeleted || snapshot.State == SnapshotFailed:
		return replaced.NewErrors("could not be restored", subject+", which has expired, has failed or is not in "+location.Region+". "+advice)
	case !expireTime.IsZero() && !time.Now().Before(expireTime):
		return replaced.NewErrors("could not be restored", subject+", whose Pub/Sub snapshot expired at "+expireTime.UTC().Format(time.RFC3339)+
			". A job that is restored after that time makes no progress. "+advice)
	case replaced.RepeatsRestore(desired):
		return replaced.NewErrors("would go back to an old snapshot",
			"Its replacement would start from snapshot "+snapshotID+", as this job did, and so lose all progress since. "+advice)
	}
	return []diagnostic.Diagnostic{replaced.NewWarning("will be restored from a snapshot", "The new job starts from snapshot "+snapshotID+".")}
}

// checkTemplate validates a launch against its template. Unless the plan stops a job, a missing template
// is not an error, since the same apply may upload it. One that only the service can read is never an error.
func (d *Driver) checkTemplate(ctx context.Context, check backend.PlanCheck) []diagnostic.Diagnostic {
	desired := check.Desired
	if !desired.ChecksTemplate() || desired.IsUnknown(options.CheckTemplate) || !d.defaults.CanCallService() {
		return nil
	}
	warnNotChecked := func(detail string) []diagnostic.Diagnostic {
		return []diagnostic.Diagnostic{diagnostic.NewWarning("Template not checked", diagnostic.FormatSentence(detail))}
	}
	stored, err := d.getCachedTemplate(ctx, desired)
	if err == nil {
		diagnostics := desired.CheckTemplate(stored.Template)
		for i, finding := range diagnostics {
			if !finding.Warning && mayOverwriteTemplate(check, stored.Digest) {
				finding.Detail += "\n\nThis is only a warning because triggers changes, so the template may be about to be overwritten."
				diagnostics[i] = finding.AsWarning()
			}
		}
		if _, denied := errors.AsType[*gcp.Error](stored.MetadataErr); stored.MetadataErr != nil && !denied {
			diagnostics = append(diagnostics, warnNotChecked(stored.MetadataErr.Error())...)
		}
		return diagnostics
	}
	cause := fmt.Sprintf("%s cannot be read: %v", desired.TemplateLocation(), err)
	_, invalid := errors.AsType[*invalidTemplateError](err)
	if check.StopsJob && (invalid || gcp.IsNotFound(err)) {
		return []diagnostic.Diagnostic{diagnostic.NewError("Template cannot be launched", diagnostic.FormatSentence(cause),
			"This plan stops a job before the launch. If the same configuration uploads the template, apply that first, with -target.")}
	}
	if names := desired.ListOptionsNeedingSDK(); len(names) > 0 && !desired.IsUnknown(options.Language) {
		return warnNotChecked(cause + "\n\nThe launch needs the template's language to spell " + strings.Join(names, ", ") +
			`, and fails if the template still cannot be read then. To be sure, set sdk, such as sdk = "java".`)
	}
	if invalid || errors.Is(err, gcp.ErrTooLarge) {
		return warnNotChecked(cause)
	}
	return nil
}

// mayOverwriteTemplate reports whether triggers suggests that a plan which stops no job also uploads a template other than digest.
func mayOverwriteTemplate(check backend.PlanCheck, digest string) bool {
	triggers := check.Desired.Entries(options.Triggers)
	var previous map[string]string
	if check.Current.Options != nil {
		previous = check.Current.Options.Entries(options.Triggers)
	}
	isChanged := check.Desired.IsUnknown(options.Triggers) || !maps.Equal(previous, triggers)
	return isChanged && !check.StopsJob && !slices.Contains(slices.Collect(maps.Values(triggers)), digest)
}
