// Package job models a resource's job, and plans the steps that make it match a configuration.
// It does no I/O.
package job

import (
	"cmp"
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
)

// Record is what Terraform state holds of a resource's job. Other packages change it only through its transitions.
type Record struct {
	Platform Platform
	// Options are the job's options, without write-only values.
	Options *options.Resolved
	// ID is empty while the outcome of the first launch is unknown.
	ID     string
	State  State
	Type   Type
	Labels map[string]string
	PrivateState
	// IsLegacyState is true if state has no planned_action. The provider that wrote it did not require the version of
	// a write-only attribute.
	IsLegacyState bool
}

// Phase is the stage of a Record's lifecycle. It is derived, and never stored.
type Phase string

// The phases. CONTRIBUTING.md lists their plans and transitions.
const (
	PhaseAbsent     Phase = "absent"
	PhaseSubmitting Phase = "submitting"
	PhaseStarting   Phase = "starting"
	PhaseVerifying  Phase = "verifying"
	PhaseRunning    Phase = "running"
	PhaseStopping   Phase = "stopping"
	PhaseSaved      Phase = "saved"
	PhaseStopped    Phase = "stopped"
	PhaseFinished   Phase = "finished"
	PhaseMissing    Phase = "missing"
)

// Phase returns the record's phase.
func (r *Record) Phase() Phase {
	switch {
	case r.PendingLaunch != nil:
		return PhaseSubmitting
	case r.ID == "":
		return PhaseAbsent
	case r.NotFound:
		return PhaseMissing
	case r.State.IsStopping():
		return PhaseStopping
	case r.State.IsStopped() && r.getRestorePoint().ID != "" && r.State != Drained:
		return PhaseSaved
	case r.State.IsStopped():
		return PhaseStopped
	case r.State.IsTerminal():
		return PhaseFinished
	case r.Rollout.State == Verifying:
		return PhaseVerifying
	case r.State.IsStarting():
		return PhaseStarting
	}
	return PhaseRunning
}

// Name returns the job's name in the service.
func (r *Record) Name() string { return cmp.Or(r.JobName, r.Options.Text(options.Name)) }

// Ref returns the job's identity.
func (r *Record) Ref() Ref {
	ref := GetRef(r.Options)
	ref.ID, ref.Name = r.ID, r.Name()
	return ref
}

// GetPendingRef returns the identity of launch's job.
func (r *Record) GetPendingRef(launch PendingLaunch) Ref {
	ref := GetRef(options.Resolve(r.Options.Kind, launch.Config))
	return Ref{ID: launch.JobID, Name: cmp.Or(launch.JobName, ref.Name), Location: r.Ref().Location}
}

// IsStreaming reports whether the job is known to be a streaming job.
func (r *Record) IsStreaming() bool { return r.Type == Streaming }

// IsBatch reports whether the job must be treated as a batch job. A queued Flex job has neither type. One
// that is no longer found and never had a type may have finished, so it must not run again.
func (r *Record) IsBatch() bool {
	return r.Type == Batch || r.Type == "" && (r.IsFinished() || r.NotFound)
}

// HasStreamingEngine reports whether the service or the options show Streaming Engine.
func (r *Record) HasStreamingEngine() bool {
	return r.StreamingEngine || r.Options.UsesStreamingEngine()
}

// IsFinished reports whether the job has completed its work.
func (r *Record) IsFinished() bool { return r.State == Done }

// NeedsRelaunch reports whether the job has stopped, or is stopping, without completing its work.
func (r *Record) NeedsRelaunch() bool {
	return r.ID == "" || r.State.IsStopped() || r.State.IsStopping() || r.NotFound && r.IsStreaming()
}

// IsActive reports whether a stop would end work in progress.
func (r *Record) IsActive() bool { return r.ID != "" && !r.State.IsTerminal() && !r.NotFound }

// KeepsRunning reports whether the job is active and is not stopping.
func (r *Record) KeepsRunning() bool { return r.IsActive() && !r.State.IsStopping() }

// HasReachedState reports whether the job satisfies a value of wait_until.
func (r *Record) HasReachedState(waitUntil string) bool {
	switch {
	case r.IsFinished(), waitUntil == options.WaitSubmitted:
		return true
	case waitUntil == options.WaitDone && !r.IsStreaming():
		return false
	}
	return r.NotFound || !r.State.IsStarting()
}

// GetPinnedDigest returns the digest of the job's template if triggers holds it, or "".
func (r *Record) GetPinnedDigest() string {
	for _, value := range r.Options.Entries(options.Triggers) {
		if r.Source != nil && value == r.Source.Digest && r.Options.Kind.IsTemplate() {
			return value
		}
	}
	return ""
}

// ListPreviousReleases returns the releases to which a rollback can still return.
func (r *Record) ListPreviousReleases() []*Release {
	releases := []*Release{r.Rollout.Previous}
	if r.PendingLaunch != nil {
		releases = append(releases, r.PendingLaunch.Rollout.Previous)
	}
	return slices.DeleteFunc(releases, func(release *Release) bool { return release == nil })
}

// Matches reports whether the launch has every option of desired that reaches a job.
func (l *PendingLaunch) Matches(desired *options.Resolved) bool {
	return !slices.ContainsFunc(options.Diff(options.Resolve(desired.Kind, l.Config), desired), func(change options.Change) bool {
		return change.Change != options.StateOnly
	})
}

// NeedsStop reports whether the job keeps running unless the provider stops it.
func (j RetiringJob) NeedsStop() bool { return !j.ByService && !j.State.IsStopping() }

// CanRestorePrevious reports whether the previous job of a parallel rollout still runs.
func (r *Record) CanRestorePrevious() bool {
	isPrevious := func(retiring RetiringJob) bool {
		return retiring.ID == r.Rollout.Previous.JobID && retiring.NeedsStop()
	}
	return r.Rollout.Strategy == options.StrategyParallel && r.Rollout.Previous != nil && slices.ContainsFunc(r.RetiringJobs, isPrevious)
}

// WithJob returns a record of another job with the same name and location, for use in messages.
func (r *Record) WithJob(id string, state State) *Record {
	return r.FromRetiringJob(RetiringJob{ID: id, Name: r.JobName, State: state})
}

// FromRetiringJob returns a record of one of the resource's other jobs.
func (r *Record) FromRetiringJob(retiring RetiringJob) *Record {
	record := &Record{Platform: r.Platform, Options: r.Options, ID: retiring.ID, State: retiring.State, Type: retiring.Type}
	record.JobName = retiring.Name
	return record
}

func (r *Record) toRetiringJob(byService bool) RetiringJob {
	return RetiringJob{ID: r.ID, Name: r.Name(), State: r.State, Type: r.Type, ByService: byService}
}

func (r *Record) toRelease() *Release {
	release := &Release{JobID: r.ID, Type: r.Type, Config: r.Options.Config(), Labels: r.Labels, PrivateState: r.PrivateState}
	release.Transition, release.Errors = Transition{}, nil
	if digest := r.Options.Text(options.JarSHA256); release.Source == nil && digest != "" {
		release.Source = &Source{Digest: digest}
	}
	return release
}
