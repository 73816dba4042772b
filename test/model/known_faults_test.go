package model

import (
	"maps"
	"slices"
)

// knownFault is a violation that the provider still has.
type knownFault struct {
	description string
	// properties are those that the fault violates.
	properties []property
	// explains reports whether the sequence has given the resource the fault's input.
	explains func(e *exposure, v *violation) bool
}

// knownFaults is keyed by the ID in counterexamples. A random sequence ends without a failure at a violation that an entry
// explains, and the entry's counterexamples are skipped. To enable both, delete the entry.
var knownFaults = map[string]knownFault{
	"4": {
		"a change of options relaunches a job that restart_policy leaves stopped",
		[]property{restartPolicy},
		func(e *exposure, _ *violation) bool { return e.changedOptions },
	},
	"8": {
		"the replacement of a tainted imported job, or with an unknown template, is not checked before the stop",
		[]property{checkedFirst},
		func(e *exposure, v *violation) bool {
			return e.replacedTainted && v.job.ID != "" || e.plan.unknownPath == e.plan.config.getSourceAttribute()
		},
	},
	"12": {
		"the last good release is lost in a kill, so a later failure is not rolled back",
		[]property{rollsBack},
		func(e *exposure, _ *violation) bool { return e.wasKilled },
	},
	"17": {
		"a creation that returned before a kill, and that a remote backend never stored, is not found again",
		[]property{noLostJob, noDuplicate, converges},
		func(e *exposure, _ *violation) bool { return e.lostCreation },
	},
	"18": {
		"a journal entry serves another workspace, or a launch that is newer than it",
		[]property{noTakeover},
		func(e *exposure, v *violation) bool {
			account := v.job.Environment.ServiceAccountEmail
			return e.plan.defaults.serviceAccount != "" && account != "" && account != e.plan.defaults.serviceAccount
		},
	},
	"20": {
		"the job of a killed creation or parallel rollout is not found after the configuration changes",
		[]property{noLostJob, noDuplicate, converges},
		func(e *exposure, _ *violation) bool { return e.killedUnrecordedRollout },
	},
	"21": {
		"after a parallel rollout, the configured name no longer identifies the job",
		[]property{noLostJob, noDuplicate, noNeedlessLaunch},
		func(e *exposure, _ *violation) bool { return e.importedSuffix || e.sharesNameWithParallel },
	},
	"22": {
		"the snapshot of an interrupted and reverted rollout is restored later",
		[]property{noStaleSnapshot},
		func(e *exposure, _ *violation) bool { return e.plan.config.strategy == "snapshot" },
	},
	"lost-destroy": {
		"a killed replacement, whose destroy a remote backend never stored, leaves its new job untracked if no relaunch is planned",
		[]property{noLostJob},
		func(e *exposure, _ *violation) bool { return e.lostDestroy },
	},
	"sparse-import": {
		"an imported job's service account is dropped after an external update, if responses omit the new job's environment",
		[]property{checkedFirst},
		func(e *exposure, v *violation) bool { return e.hadSparseResponses && v.job.ID != "" },
	},
}

// findKnownFault returns the ID of a fault that explains violated, or "".
func findKnownFault(w *world, violated *violation) string {
	suspects := []*resource{w.current}
	if violated.property == converges { // a plan or an apply fails as a whole
		suspects = w.current.workspace.resources
	}
	w.current.exposure.sharesNameWithParallel = slices.ContainsFunc(w.resources, func(r *resource) bool {
		return r.oracle.usedParallel && w.resources[0].workspace != w.resources[len(w.resources)-1].workspace
	})
	for _, id := range slices.Sorted(maps.Keys(knownFaults)) {
		for _, r := range suspects {
			if fault := knownFaults[id]; slices.Contains(fault.properties, violated.property) && fault.explains(&r.exposure, violated) {
				return id
			}
		}
	}
	return ""
}

// exposure records which inputs of known faults a resource has had. The oracle does not read it.
type exposure struct {
	// plan is the latest plan.
	plan observedPlan
	// acceptedConfig is that of the latest apply that succeeded with a running job. wasAccepted is true if no apply has followed.
	acceptedConfig config
	wasAccepted    bool
	// changedOptions is true if the latest apply, or another since the accepted one before it, had other options than that one.
	changedOptions bool
	// needsSameLaunch is true while state lacks the ID or the name of a job that a creation may have launched.
	needsSameLaunch bool

	wasKilled, lostCreation, lostDestroy, killedUnrecordedRollout               bool
	replacedTainted, importedSuffix, sharesNameWithParallel, hadSparseResponses bool
}

// avoidsChange keeps the configuration after a killed creation. Fault 20 would otherwise end many sequences early.
func (e *exposure) avoidsChange() bool {
	_, isKnown := knownFaults["20"]
	return isKnown && e.needsSameLaunch
}

// recordApply takes returned = true if the provider had completed the operation, even if a kill lost its result.
func (e *exposure) recordApply(apply observedApply, returned bool) {
	e.plan = apply.observedPlan
	e.changedOptions = e.changedOptions && !e.wasAccepted || !hasSameOptions(e.acceptedConfig, apply.config)
	e.wasAccepted = !apply.killed && !apply.failed && !apply.interrupted && apply.state.getString("state") == "JOB_STATE_RUNNING"
	if e.wasAccepted {
		e.acceptedConfig = apply.config
	}
	e.replacedTainted = e.replacedTainted || apply.action == "replace" && apply.tainted
	isCreation := apply.action == "create" || apply.action == "replace" || apply.action == "update" && apply.prior.getString("job_id") == ""
	switch {
	case apply.killed:
		e.recordKill(apply, isCreation, returned)
	case isCreation && apply.state.getString("job_id") == "":
		e.needsSameLaunch = e.needsSameLaunch || apply.deleted && apply.tainted
	case !apply.failed && !apply.interrupted:
		e.needsSameLaunch = false
	}
}

func (e *exposure) recordKill(apply observedApply, isCreation, returned bool) {
	e.wasKilled = true
	e.lostCreation = e.lostCreation || returned && (isCreation || e.lostDestroy) // an update then continues the creation
	e.lostDestroy = e.lostDestroy || apply.action == "replace" && apply.deleted && apply.state != nil
	e.needsSameLaunch = e.needsSameLaunch || isCreation || apply.state.getString("name") != apply.config.name
	rollout, _ := apply.state["rollout"].(map[string]any)
	e.killedUnrecordedRollout = e.killedUnrecordedRollout || apply.config.strategy == "parallel" && rollout["strategy"] != "parallel"
}
