// Package namedjob operates on a Dataflow job that no resource's state describes, for the actions and the snapshot resource.
package namedjob

import (
	"context"
	"errors"
	"fmt"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
)

const (
	// ForceCancel is the mode of Stop that ends a job whose cancel does not complete.
	ForceCancel = "force_cancel"
	// ForceCancelAdvice describes what a force cancel leaves.
	ForceCancelAdvice = "Dataflow may not delete the job's worker VMs, which then keep using quota and cost money. " +
		"Find them in Compute Engine and delete them."
)

// Job is the job with Ref.ID or, if that is empty, with Ref.Name.
type Job struct {
	Provider *providerdata.Data
	Ref      job.Ref
	// Timeout limits each operation.
	Timeout job.Timeout
}

// run calls operate once the job's record has been read. It quotes the service only if the job is seen to have no secrets.
func (j Job) run(ctx context.Context, verb string, operate func(context.Context, *lifecycle.Operation) error) lifecycle.Result {
	driver, location := j.Provider.Dataflow, j.Ref.Location
	config := options.Config{options.Name: j.Ref.Name, options.Project: location.Project, options.Region: location.Region}
	record := &job.Record{Platform: driver, Options: options.Resolve(options.Classic, config), ID: j.Ref.ID}
	request := lifecycle.Request{Record: record, Timeout: j.Timeout, Verb: verb}
	return j.Provider.Executor.Run(ctx, request, func(ctx context.Context, op *lifecycle.Operation) error {
		if record.ID == "" {
			status, err := driver.FindJobByName(ctx, j.Ref)
			if err != nil {
				op.SetNoSecrets(true) // the error is about no job
				return err
			}
			record.ApplyStatus(status)
		}
		err := op.PollStatus(ctx, func() bool { return true }) // a list can lag
		if err == nil {
			err = operate(ctx, op)
		}
		if err != nil {
			op.SetNoSecrets(!driver.MayHaveSecrets(ctx, record.Ref()))
		}
		return err
	})
}

// Stop stops the job and waits until it has terminated. mode is options.Drain, options.Cancel or ForceCancel.
func (j Job) Stop(ctx context.Context, mode string) lifecycle.Result {
	return j.run(ctx, "stop", func(ctx context.Context, op *lifecycle.Operation) (err error) {
		if !op.Record.IsActive() {
			op.Warn("is not active", "Nothing was stopped.")
		} else if op.StartStep(ctx, "stopping"); mode == ForceCancel {
			err = j.forceCancel(ctx, op)
		} else {
			err = stopJob(ctx, op, mode)
		}
		if err == nil {
			op.ReportOutcome(ctx)
		} else if mode != ForceCancel && op.Record.State.IsStopping() {
			return backend.WithAdvice(fmt.Errorf("the job is still %s: %w", op.Record.State.Describe(), err),
				"Invoke the action again to continue waiting. "+
					`mode = "cancel" ends a drain, and mode = "force_cancel" ends a cancel that has lasted 30 minutes.`)
		}
		return err
	})
}

// stopJob fails to drain a batch job, which StopAndWait would cancel.
func stopJob(ctx context.Context, op *lifecycle.Operation, mode string) error {
	if mode == options.Cancel {
		return op.StopAndWait(ctx, mode, false, job.Timeout{})
	}
	if err := op.WaitUntilStarted(ctx); err != nil {
		return fmt.Errorf("waiting for the job to start: %w", err)
	}
	if op.Record.IsActive() && op.Record.IsBatch() {
		return errors.New(`a batch job cannot be drained. Set mode = "cancel"`)
	}
	err := op.StopAndWait(ctx, options.Drain, false, job.Timeout{})
	if err == nil && op.Record.State == job.Failed {
		return op.NewTerminatedError(ctx, "the end of its drain")
	}
	return err
}

func (j Job) forceCancel(ctx context.Context, op *lifecycle.Operation) error {
	const requirement = `A force cancel needs a job that has been cancelling for 30 minutes. Stop the job with mode = "cancel" first.`
	record := op.Record
	if record.State != job.Cancelling {
		return backend.WithAdvice(fmt.Errorf("the job is %s", record.State.Describe()), requirement)
	}
	// A retry after a lost response is rejected if the first request has ended the job.
	if err := j.Provider.Dataflow.ForceCancelJob(ctx, record.Ref()); err != nil && (op.ReadStatus(ctx) != nil || record.IsActive()) {
		return backend.WithAdvice(err, requirement)
	}
	err := op.PollStatus(ctx, func() bool { return !record.IsActive() })
	op.Warn("may have left worker VMs", ForceCancelAdvice)
	return err
}

// Resume resumes the paused job, and waits until it is no longer paused.
func (j Job) Resume(ctx context.Context) lifecycle.Result {
	return j.run(ctx, "resume", func(ctx context.Context, op *lifecycle.Operation) error {
		record := op.Record
		op.StartStep(ctx, "resuming")
		if err := op.PollStatus(ctx, func() bool { return record.State != job.Pausing }); err != nil {
			return fmt.Errorf("waiting for the job to pause, since only a paused job can be resumed: %w", err)
		}
		if record.State == job.Paused {
			// A retry after a lost response is rejected if the first request has resumed the job.
			if err := j.Provider.Dataflow.ResumeJob(ctx, record.Ref()); err != nil && (op.ReadStatus(ctx) != nil || record.State == job.Paused) {
				return err
			}
			if err := op.PollStatus(ctx, func() bool { return record.State != job.Paused }); err != nil {
				return fmt.Errorf("waiting for the job to resume: %w", err)
			}
		} else if !record.NeedsRelaunch() {
			op.Warn("is not paused", "Nothing was resumed.")
		}
		if record.NeedsRelaunch() {
			return fmt.Errorf("the job is %s, and only a paused job can be resumed", record.State.Describe())
		}
		op.ReportOutcome(ctx)
		return nil
	})
}

// TakeSnapshot snapshots the running job, and waits until the snapshot is ready. The snapshot has an ID if it was started.
func (j Job) TakeSnapshot(ctx context.Context, request dataflow.SnapshotRequest) (snapshot dataflow.Snapshot, result lifecycle.Result) {
	result = j.run(ctx, "snapshot", func(ctx context.Context, op *lifecycle.Operation) (err error) {
		op.StartStep(ctx, job.DescribeStep(job.SnapshotStep{}))
		if err := op.WaitUntilStarted(ctx); err != nil {
			return fmt.Errorf("waiting for job %s to start: %w", op.Record.ID, err)
		}
		snapshot, err = j.Provider.Dataflow.TakeSnapshot(ctx, op.Session, *op.Record, request)
		if snapshot.ID != "" {
			op.SendProgress(ctx, "snapshot "+snapshot.ID+" is "+snapshot.State)
		}
		return err
	})
	return snapshot, result
}

// WaitForSnapshot waits until a snapshot that an earlier run started is ready.
func (j Job) WaitForSnapshot(ctx context.Context, snapshot dataflow.Snapshot) (dataflow.Snapshot, lifecycle.Result) {
	j.Ref.ID = snapshot.SourceJobID
	result := j.run(ctx, "snapshot", func(ctx context.Context, op *lifecycle.Operation) (err error) {
		snapshot, err = j.Provider.Dataflow.WaitForSnapshot(ctx, op.Session, j.Ref.Location, snapshot)
		return err
	})
	return snapshot, result
}
