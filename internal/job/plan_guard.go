package job

import (
	"fmt"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/options"
)

// CheckDeletionPolicy returns an error if deletion_policy is PREVENT and the plan's steps stop the
// current job without keeping its pipeline state.
func (p Plan) CheckDeletionPolicy() []diagnostic.Diagnostic {
	if stop, _ := findStop(p.Steps, CurrentJob); !p.StopsCurrentJob() || stop.KeepsState || p.current.NotFound {
		return nil
	}
	return p.checkNotProtected()
}

// checkNotProtected exempts a stopped job, so that a failed creation can be retried.
func (p Plan) checkNotProtected() []diagnostic.Diagnostic {
	if p.current.Options.Text(options.DeletionPolicy) != options.PolicyPrevent || p.current.State.IsStopped() {
		return nil
	}
	return p.current.NewErrors("is protected",
		`deletion_policy is "PREVENT". To stop, destroy or replace the job, first apply deletion_policy = "DELETE" by itself. `+
			"If the resource is tainted, run `terraform untaint` before that. A job that was stopped manually is no longer protected.")
}

// checkKnownPolicy fails if an attribute that decides whether the job is stopped is unknown.
func (p Plan) checkKnownPolicy() []diagnostic.Diagnostic {
	for _, name := range []string{options.DesiredState, options.RolloutStrategy} {
		group, _, _ := strings.Cut(name, ".")
		isUnknown := p.desired.IsUnknown(name) || p.desired.Config()[group] == options.Unknown{}
		if isUnknown && options.Lookup(p.desired.Kind, name) != nil && p.current.IsActive() {
			return []diagnostic.Diagnostic{p.current.NewWarning("has an unknown "+name, name+" decides whether the apply stops the job, "+
				"so it must be known at plan time. Apply what it depends on first, with -target.").AsError().WithAttribute(name)}
		}
	}
	return nil
}

// CheckAbandonedName fails if a job of r, which is being replaced, stays active under the name of the new job.
func (r *Record) CheckAbandonedName(next Ref) []diagnostic.Diagnostic {
	if r.Options.Text(options.DeletionPolicy) != options.PolicyAbandon || next.Location != r.Ref().Location {
		return nil
	}
	records := []*Record{r}
	for _, retiring := range r.RetiringJobs {
		records = append(records, r.FromRetiringJob(retiring))
	}
	for _, record := range records {
		if record.KeepsRunning() && record.Name() == next.Name {
			return record.NewErrors("would block its replacement",
				`deletion_policy is "ABANDON", so the job keeps running and keeps its name. `+
					`Give the new job another name, or first apply deletion_policy = "DELETE" by itself.`)
		}
	}
	return nil
}

// CheckUnmanagedOptions reports the options of an imported job that a launch with desired would drop.
func (r *Record) CheckUnmanagedOptions(desired *options.Resolved) []diagnostic.Diagnostic {
	var dropped, protected []string
	for _, option := range desired.ListUnmanaged(r.UnmanagedOptions) {
		if option.Protected {
			protected = append(protected, fmt.Sprintf("  %s = %s", option.Path, option.Value))
		} else {
			dropped = append(dropped, option.Path)
		}
	}
	var diagnostics []diagnostic.Diagnostic
	if len(protected) > 0 {
		diagnostics = r.NewErrors("would lose options that it was imported with",
			"The configuration omits these, so the new job would have another identity, network, key or engine:", strings.Join(protected, "\n"),
			`Add them to the resource. To drop one, set it to its unset value: "", false or [].`)
	}
	if len(dropped) > 0 {
		detail := "The configuration omits " + strings.Join(dropped, ", ") + ", so the new job will not have them."
		if platform := r.Platform.GetCapabilities(); platform.ShowsDefaultParameters {
			detail += " " + platform.Name + " also shows the parameters that have the pipeline's default value, which need not be set."
		}
		diagnostics = append(diagnostics, r.NewWarning("will lose options that it was imported with", detail))
	}
	return diagnostics
}
