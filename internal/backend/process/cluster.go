package process

import (
	"context"
	"errors"
	"os/exec"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

const rerunAdvice = "Check the job on the cluster, and stop it if it still runs. To run the program again, add or change a value in triggers."

// clusterBackend runs a program whose job can outlive it. No search finds that job, so an open journal entry blocks
// another run of the same launch.
type clusterBackend struct {
	processBackend
	cluster string
}

var _ backend.Journal = clusterBackend{}

func (b clusterBackend) SubmitJob(ctx context.Context, request backend.SubmitRequest) (backend.SubmitResult, error) {
	result, err := b.processBackend.SubmitJob(ctx, request)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok && !exitErr.Exited() || ctx.Err() != nil {
		err = backend.WithAdvice(backend.Mark(err, backend.ErrUntraceable), "Its job may still be running on "+b.cluster+". "+rerunAdvice)
	}
	return result, err
}

func (b clusterBackend) FindLaunchedJob(_ context.Context, _ job.Ref, launch job.PendingLaunch) (job.PendingLaunch, error) {
	err := errors.New("an earlier run with this configuration did not exit by itself, " +
		"so its job may be running or may have finished on " + b.cluster)
	return launch, backend.WithAdvice(backend.Mark(err, backend.ErrUntraceable), "The program was not run. "+rerunAdvice)
}

// getJournal returns the journal of config, and config without a generated name. Both are part of the state format.
func (b clusterBackend) getJournal(config *options.Resolved) (backend.FileJournal, *options.Resolved) {
	if config.Text(options.Name) == config.DefaultName() {
		config = config.With(options.Config{options.Name: nil})
	}
	// The journal's own key needs a project, which this run may lack.
	return backend.FileJournal{ServiceURL: b.cluster + " " + string(config.ComputeLaunchHash()), Logf: b.session.Logf}, config
}

func (b clusterBackend) ListJournalEntries(ctx context.Context, config *options.Resolved) (map[string]bool, error) {
	journal, config := b.getJournal(config)
	return journal.ListJournalEntries(ctx, config)
}

func (b clusterBackend) WriteJournalEntry(ctx context.Context, config *options.Resolved, token string, complete bool) error {
	journal, config := b.getJournal(config)
	return journal.WriteJournalEntry(ctx, config, token, complete)
}
