// Package dataflow runs jobs on Google Cloud Dataflow. Dataflow's API types do not leave it.
package dataflow

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// readBurst reads are allowed at once, and as many per minute. That is within Dataflow's quota of 15,000 monitoring
// requests per user and minute.
const readBurst = 7000

// Driver implements backend.Driver, and the reads that imports, lists and data sources need.
type Driver struct {
	client   *gcp.Client
	defaults job.Defaults
	// templates maps a path to its templateReader, so that the jobs of a run share one read.
	templates sync.Map
	// prefetchers maps a job.Location to its *prefetcher.
	prefetchers sync.Map
	// readLimiter paces the reads that no resource is waiting for: those of a query, and the prefetched ones.
	readLimiter *rate.Limiter
	// plannedSnapshots is the set of job.Ref, without IDs, of which this plan takes a snapshot.
	plannedSnapshots sync.Map
}

// NewDriver returns the driver of one configured provider.
func NewDriver(client *gcp.Client, defaults job.Defaults) *Driver {
	return &Driver{client: client, defaults: defaults, readLimiter: rate.NewLimiter(rate.Every(time.Minute/readBurst), readBurst)}
}

// GetCapabilities implements job.Platform.
func (*Driver) GetCapabilities() job.Capabilities {
	return job.Capabilities{Name: "Dataflow", UsesLocation: true, RequiresUniqueName: true, UsesDefaultLabels: true}
}

// FormatConsoleURL implements job.Platform.
func (*Driver) FormatConsoleURL(ref job.Ref) string {
	return gcp.Location(ref.Location).ConsoleURL(ref.ID)
}

// FormatAdvice implements job.Platform.
func (*Driver) FormatAdvice(ref job.Ref, topic job.Advice) string {
	arguments := fmt.Sprintf("%s --project=%s --region=%s", ref.ID, ref.Location.Project, ref.Location.Region)
	return map[job.Advice]string{
		job.AdviceCancel: "gcloud dataflow jobs cancel " + arguments,
		job.AdviceForceCancel: "If the job has been cancelling for 30 minutes, force the cancel. " +
			"That can leave worker VMs, which you must then delete:\n\n  gcloud dataflow jobs cancel " + arguments + " --force",
		job.AdviceResume: "Fix the cause, and resume the job with the beam_resume_job action or with:\n\n" +
			"  gcloud dataflow jobs resume " + arguments,
	}[topic]
}

// Open implements backend.Driver.
func (d *Driver) Open(config *options.Resolved, session backend.Session) (backend.Backend, error) {
	return &jobBackend{Driver: d, kind: config.Kind, session: session}, nil
}

// jobBackend serves one operation.
type jobBackend struct {
	*Driver
	kind    options.Kind
	session backend.Session
	// launchOptions are the options of the last PrepareLaunch, with the job's name and its template's defaults.
	launchOptions *options.Resolved
	// submitted is true once this operation has submitted a job, which reads may not yet find.
	submitted bool
	// launcher is nil until PrepareLaunch is called for a program.
	launcher *programLauncher
	// journalListErr is the error of the last listing of the launch journal in Cloud Storage.
	journalListErr error
	monitor        healthMonitor
	stop           stopProgress
}

var _ interface {
	backend.Updater
	backend.Scaler
	backend.StateSaver
	backend.Journal
	backend.HealthReporter
} = (*jobBackend)(nil)

// poll retries the errors of the gcp package that are transient or throttled.
func (b *jobBackend) poll(ctx context.Context, check func() (done bool, err error)) error {
	return b.session.Poller.Until(ctx, func() (bool, error) {
		done, err := check()
		return done, classifyError(err)
	})
}

func (b *jobBackend) Close(ctx context.Context, _ backend.Outcome) {
	if b.launcher == nil {
		return
	}
	if err := b.launcher.close(ctx); err != nil {
		b.session.Logf(ctx, "closing the token proxy: %v", err)
	}
	b.launcher = nil
}

// ClassifyChange implements job.Platform.
func (*Driver) ClassifyChange(current job.Record, desired *options.Resolved, change options.Change) options.ChangeClass {
	afterLaunch := change.SetAfterLaunch(desired.Kind)
	switch {
	case change.Name == options.CreateFromSnapshot && desired.Has(change.Name):
		return options.Replace
	case change.Change == options.StateOnly,
		current.IsBatch() && (change.Name == options.Labels || afterLaunch),
		current.IsBatch() && !current.IsActive() && !current.NeedsRelaunch() && !change.AffectsResult(),
		change.Name == options.EnableStreamingEngine && current.HasStreamingEngine() && desired.UsesStreamingEngine():
		return options.StateOnly
	case change.Name == options.Parameters && desired.RemovesStreaming(current.Options):
		return options.Replace
	case change.Change == options.Replace, current.IsBatch() && !current.NeedsRelaunch():
		return options.Replace
	case afterLaunch, change.Change == options.InFlight && current.IsStreaming() && current.HasStreamingEngine() && !current.IsFinished():
		return options.InFlight
	}
	return options.Update
}
