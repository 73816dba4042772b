package job

import "time"

// Step is one unit of a Plan. The executor runs steps in order, and stops at the first error.
type Step interface{ describe() string }

// DescribeStep returns the progress message of a step that can take long, or "".
func DescribeStep(step Step) string { return step.describe() }

// SubmitMode selects how a new job relates to the current one.
type SubmitMode uint8

// The submit modes.
const (
	// SubmitNew starts a job without the current job's pipeline state. The current job has terminated.
	SubmitNew SubmitMode = iota
	// SubmitUpdate starts a job that replaces the current one and takes its pipeline state.
	SubmitUpdate
	// SubmitFromRestorePoint starts a job from the current job's RestorePoint, or in a rollback from that of the previous release.
	SubmitFromRestorePoint
	// SubmitFromRestorePath starts a job from restore_from.
	SubmitFromRestorePath
	// SubmitParallel starts a job under another name, while the current one keeps running.
	SubmitParallel
	// SubmitServiceParallel starts a job with the same name, after which the service drains the current one.
	SubmitServiceParallel
)

// StopTarget selects the jobs that a StopStep stops.
type StopTarget uint8

// The stop targets.
const (
	// CurrentJob is the job that the resource had before the plan.
	CurrentJob StopTarget = iota
	// CandidateJob is the job that an incomplete rollout launched.
	CandidateJob
	// RetiringJobs are the RetiringJobs that need a stop.
	RetiringJobs
	// AllRetiringJobs also includes those that are stopping, or that the service stops.
	AllRetiringJobs
)

type (
	// ResumeStep completes the PendingLaunch of an earlier run.
	ResumeStep struct{}
	// PrepareStep validates the launch of the plan's next SubmitStep, before the current job is stopped.
	PrepareStep struct{}
	// SnapshotStep saves the current job's pipeline state as Rollout.RestorePointID.
	SnapshotStep struct{}
	// SubmitStep submits a job, which becomes the PendingLaunch.
	SubmitStep struct {
		Mode SubmitMode
		// Release is the launch to repeat in a rollback. It is nil for the desired configuration.
		Release *Release
		// Rollout becomes the record's when the job is promoted.
		Rollout Rollout
	}
	// PromoteStep waits until the PendingLaunch's job can be the current job, and promotes it.
	PromoteStep struct{}
	// RecordStep writes the desired options to the record.
	RecordStep struct {
		// DefersRun keeps a batch job's options as LastRunConfig, since they change without a run.
		DefersRun bool
		// StartsVerification sets Rollout.State to Verifying.
		StartsVerification bool
	}
	// ScaleStep sends OptionNames and the pending in-flight options to the running job.
	ScaleStep struct{ OptionNames []string }
	// WaitStep waits until the job satisfies Until, or its wait_until if Until is empty.
	WaitStep struct{ Until string }
	// CheckHealthStep waits until the job passes Check.
	CheckHealthStep struct{ Check HealthCheck }
	// OverlapStep lets both jobs of a parallel rollout run for Duration.
	OverlapStep struct{ Duration time.Duration }
	// StopStep stops jobs. Mode is a value of on_delete.
	StopStep struct {
		Target   StopTarget
		Mode     string
		SkipWait bool
		// KeepsState is true if a restore point holds the job's pipeline state.
		KeepsState bool
	}
	// RestoreStep makes the previous job of a parallel rollout the current one again.
	RestoreStep struct{}
	// CommitStep ends the Rollout.
	CommitStep struct{}
	// RemoveStep removes the job from state.
	RemoveStep struct{}
)

func (ResumeStep) describe() string      { return "waiting for the new job to start" }
func (PrepareStep) describe() string     { return "" }
func (SnapshotStep) describe() string    { return "taking a snapshot" }
func (SubmitStep) describe() string      { return "launching" }
func (PromoteStep) describe() string     { return "waiting for the new job to start" }
func (RecordStep) describe() string      { return "" }
func (ScaleStep) describe() string       { return "" }
func (WaitStep) describe() string        { return "waiting for the job" }
func (CheckHealthStep) describe() string { return "checking health" }
func (OverlapStep) describe() string     { return "running both jobs" }
func (StopStep) describe() string        { return "stopping" }
func (RestoreStep) describe() string     { return "" }
func (CommitStep) describe() string      { return "" }
func (RemoveStep) describe() string      { return "" }

// FindStep returns the first step of type S.
func FindStep[S Step](steps []Step) (found S, ok bool) {
	for _, step := range steps {
		if found, ok = step.(S); ok {
			break
		}
	}
	return found, ok
}

// HasStep reports whether steps has one of type S.
func HasStep[S Step](steps []Step) bool {
	_, ok := FindStep[S](steps)
	return ok
}

// findStop returns the first StopStep with the given target.
func findStop(steps []Step, target StopTarget) (StopStep, bool) {
	for _, step := range steps {
		if stop, ok := step.(StopStep); ok && stop.Target == target {
			return stop, true
		}
	}
	return StopStep{}, false
}

func (m SubmitMode) restoresState() bool {
	return m == SubmitFromRestorePoint || m == SubmitFromRestorePath
}
