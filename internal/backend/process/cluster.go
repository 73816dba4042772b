package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/options"
)

const rerunAdvice = "Check the job on the cluster, and stop it if it still runs. To run the program again, add or change a value in triggers."

// runningTokens holds the launch tokens of this process's runs, except the terminated ones, since two resources can have the same configuration.
var runningTokens sync.Map

// runOnCluster runs a program whose job can outlive it. The run's journal entry stays open unless the program exits
// by itself, and an open entry blocks another run of the same launch.
func (b processBackend) runOnCluster(ctx context.Context, request *backend.SubmitRequest) error {
	config, token, cluster := request.Options, request.Launch.Token, request.Options.DescribeCluster()
	// The journal's own key needs a project, which this run may lack.
	journal := backend.FileJournal{ServiceURL: cluster + " " + string(config.ComputeLaunchHash()), Logf: b.session.Logf}
	if err := checkEarlierRuns(ctx, journal, config); err != nil {
		return err
	}
	runningTokens.Store(token, true)
	if err := journal.WriteJournalEntry(ctx, config, token, false); err != nil {
		b.session.Logf(ctx, "opening the launch journal entry: %v", err)
	}

	err := b.runProgram(ctx, request)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok && !exitErr.Exited() || err != nil && ctx.Err() != nil {
		runningTokens.Delete(token)
		return &backend.JobError{Cause: err, Advice: "Its job may still be running on " + cluster + ". " + rerunAdvice}
	}
	if err := journal.WriteJournalEntry(ctx, config, token, true); err != nil {
		b.session.Logf(ctx, "completing the launch journal entry: %v", err)
	}
	return err
}

func checkEarlierRuns(ctx context.Context, journal backend.Journal, config *options.Resolved) error {
	entries, err := journal.ListJournalEntries(ctx, config)
	for token, isComplete := range entries {
		if _, isRunning := runningTokens.Load(token); !isComplete && !isRunning {
			return &backend.JobError{
				Cause:  fmt.Errorf("an earlier run with this configuration did not exit by itself, so its job may be running or may have finished on %s", config.DescribeCluster()),
				Advice: "The program was not run. " + rerunAdvice,
			}
		}
	}
	return err
}
