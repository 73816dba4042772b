package simulator

import (
	"net/http"
	"strings"
	"time"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const forceCancelAfter = 30 * time.Minute

// updateJob stops, pauses, resumes or scales a job.
func (s *Simulator) updateJob(r *request) (any, error) {
	var body dataflow.Job
	if err := r.decode(requestLimit, &body); err != nil {
		return nil, err
	}
	mask := r.getParam("updateMask")
	j, err := s.findRequestedJob(r)
	switch {
	case mask != "" && body.RequestedState != "":
		err = newInvalidArgumentError("Cannot update both state and mask.")
	case err != nil && mask == "":
		err = newServiceError(http.StatusNotFound, "Could not cancel workflow; user does not have sufficient permissions "+
			"on project: %s, or the job does not exist in the project.", r.project())
	case err != nil:
	case mask != "":
		err = s.scaleJob(j, mask, body.RuntimeUpdatableParams)
	case body.RequestedState == stateCancelled:
		err = s.cancelJob(j, body.Labels["force_cancel_job"] == "true")
	case body.RequestedState == stateDrained, body.RequestedState == stateDraining: // hashicorp/google sends the second
		err = s.drainJob(j)
	case body.RequestedState == statePausing:
		err = s.pauseJob(j)
	case body.RequestedState == stateRunning:
		err = s.resumeJob(j)
	default:
		err = newInvalidArgumentError("An update needs a mask, or a requestedState of %s, %s, %s or %s.", stateCancelled, stateDrained,
			statePausing, stateRunning)
	}
	// The service's response has only this field, even for a streaming job.
	return &dataflow.Job{Type: typeBatch}, err
}

func (s *Simulator) cancelJob(j *job, force bool) error {
	switch {
	case !j.isActive():
		return newModificationError(
			"Cannot perform operation 'cancel' on Job: %s. Job has terminated in state %s: Workflow job: %[1]s has ended.",
			j.id, j.formatTerminalState())
	case j.state == statePending:
		return newNotReadyError("cancel", j)
	case force && !s.config.AcceptEarlyForceCancel &&
		(j.cancelRequestTime.IsZero() || s.clock.now.Sub(j.cancelRequestTime) < forceCancelAfter):
		return newModificationError("Job %s can be force cancelled only 30 minutes after a regular cancel.", j.id)
	}
	j.stopRequested, j.forceCancelled = stateCancelled, force
	if force || j.state == stateQueued {
		s.enterState(j, stateCancelled)
	} else if j.state != stateCancelling {
		s.enterState(j, stateCancelling)
	}
	return nil
}

func (s *Simulator) drainJob(j *job) error {
	switch {
	case !j.streaming:
		return newInvalidArgumentError("Job %s is not a streaming workflow. Only streaming workflows can be drained.", j.id)
	case !j.isActive():
		return newModificationError("Cannot perform operation 'drain' on Job: %s. Job has terminated.", j.id)
	case j.isStarting() && !s.config.DrainWhileStarting:
		return newNotReadyError("drain", j)
	case j.activeSnapshot != nil:
		return newSnapshotInProgressError("drain", j)
	case j.state == stateCancelling:
		return nil
	}
	j.stopRequested = stateDrained
	if !j.isStarting() && j.state != stateDraining {
		s.enterState(j, stateDraining)
	}
	return nil
}

func newNotReadyError(operation string, j *job) error {
	return newModificationError("Operation %s not allowed for job %s. Job is not yet ready for %[1]sing. Please retry in a few minutes.",
		operation, j.id)
}

// formatTerminalState returns the name of a terminal state in the service's error messages.
func (j *job) formatTerminalState() string {
	switch {
	case j.state == stateDone:
		return "SUCCESS"
	case j.state == stateFailed && !j.ran:
		return "NOT_STARTED"
	}
	return strings.TrimPrefix(j.state, statePrefix)
}
