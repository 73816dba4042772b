// Package dataflow runs jobs on Google Cloud Dataflow. Dataflow's API types do not leave it.
package dataflow

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/time/rate"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// Driver implements backend.Driver, and the reads that imports, lists and data sources need.
type Driver struct {
	client     *gcp.Client
	defaults   job.Defaults
	templates  templateCache
	prefetcher prefetcher
	// discoveryLimiter is shared by the list blocks of a query.
	discoveryLimiter *rate.Limiter
}

// NewDriver returns the driver of one configured provider.
func NewDriver(client *gcp.Client, defaults job.Defaults) *Driver {
	return &Driver{client: client, defaults: defaults, discoveryLimiter: newDiscoveryLimiter()}
}

// GetName implements job.Platform.
func (*Driver) GetName() string { return "Dataflow" }

// GetCapabilities implements job.Platform.
func (*Driver) GetCapabilities() job.Capabilities {
	return job.Capabilities{UsesLocation: true, RequiresUniqueName: true, UsesDefaultLabels: true}
}

// FormatConsoleURL implements job.Platform.
func (*Driver) FormatConsoleURL(ref job.Ref) string {
	return gcp.Location(ref.Location).ConsoleURL(ref.ID)
}

// FormatCancelCommand implements job.Platform.
func (*Driver) FormatCancelCommand(ref job.Ref) string {
	return fmt.Sprintf("gcloud dataflow jobs cancel %s --project=%s --region=%s", ref.ID, ref.Location.Project, ref.Location.Region)
}

// FormatStateAdvice implements job.Platform.
func (d *Driver) FormatStateAdvice(ref job.Ref, state job.State) string {
	switch state {
	case job.Cancelling:
		return "If the job has been cancelling for 30 minutes, force the cancel. That can leave worker VMs, which you must then delete:\n\n  " +
			d.FormatCancelCommand(ref) + " --force"
	case job.Paused:
		return "Fix the cause, and resume the job with the beam_resume_job action or with:\n\n  " + strings.Replace(d.FormatCancelCommand(ref), "cancel", "resume", 1)
	default:
		return ""
	}
}

// Open implements backend.Driver.
func (d *Driver) Open(config *options.Resolved, session backend.Session) backend.Backend {
	return &jobBackend{Driver: d, kind: config.Kind, session: session}
}

// jobBackend serves one operation.
type jobBackend struct {
	*Driver
	kind    options.Kind
	session backend.Session
	// submitted is true once this operation has submitted a job, which reads may not yet find.
	submitted bool
	// launcher is nil until PrepareLaunch is called for a program.
	launcher *programLauncher
	// journalListErr is the error of the last listing of the launch journal in Cloud Storage.
	journalListErr error
	monitor        healthMonitor
}

var _ interface {
	backend.Backend
	backend.NameChecker
	backend.NameResolver
	backend.Updater
	backend.Scaler
	backend.Journal
	backend.SuccessorFinder
	backend.HealthReporter
	backend.Snapshotter
	backend.ForceCanceller
	backend.Resumer
} = (*jobBackend)(nil)

// poll retries the errors of the gcp package that are transient or throttled.
func (b *jobBackend) poll(ctx context.Context, check func() (done bool, err error)) error {
	return b.session.Poller.Until(ctx, func() (bool, error) {
		done, err := check()
		return done, classifyError(err)
	})
}

func (b *jobBackend) Close(ctx context.Context) {
	if b.launcher == nil {
		return
	}
	if err := b.launcher.close(ctx); err != nil {
		b.session.Logf(ctx, "closing the token proxy: %v", err)
	}
	b.launcher = nil
}
