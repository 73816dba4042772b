package job

import "terraform.local/terraform-provider-beam/internal/options"

// SavesStateOnStop reports whether the job's platform has that capability.
func (r *Record) SavesStateOnStop() bool { return r.Platform.GetCapabilities().SavesStateOnStop }

// getRestorePoint returns the state from which the successor of a terminated job can start.
func (r *Record) getRestorePoint() RestorePoint {
	switch {
	case !r.SavesStateOnStop():
		return RestorePoint{ID: r.Rollout.RestorePointID}
	case r.SavedState == nil:
		return RestorePoint{LossReason: r.Platform.GetCapabilities().Name + " no longer has the job, and does not report its last checkpoint."}
	}
	return *r.SavedState
}

// SelectRestorePoint returns the state from which the job of step starts.
func (r *Record) SelectRestorePoint(step SubmitStep, desired *options.Resolved) RestorePoint {
	switch {
	case step.Mode == SubmitFromRestorePath:
		return RestorePoint{ID: desired.Text(options.RestoreFrom)}
	case step.Release != nil && r.Rollout.RestorePointID != "":
		return RestorePoint{ID: r.Rollout.RestorePointID}
	}
	return r.getRestorePoint()
}

// GetSavepointPath returns the state that a terminated job left, or that an active job started from.
func (r *Record) GetSavepointPath() string {
	if r.SavedState != nil {
		return r.SavedState.ID
	}
	return r.RestoredFrom
}

// getNewRestoreFrom returns the restore_from of desired if the record does not yet have that value. Each value is
// restored at most once, since a later restore would repeat all the work since then.
func (r *Record) getNewRestoreFrom(desired *options.Resolved) string {
	if path := desired.Text(options.RestoreFrom); path != r.Options.Text(options.RestoreFrom) {
		return path
	}
	return ""
}

// RepeatsRestore reports whether a launch with config would start from the restore point that the record's job started from.
func (r *Record) RepeatsRestore(config *options.Resolved) bool {
	source := config.GetRestoreSource()
	return r.ID != "" && source != "" && source == r.Options.GetRestoreSource()
}
