// Package flink runs Beam jars on a Flink session cluster, through its REST API.
package flink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// Driver implements backend.Driver.
type Driver struct {
	connector       *rest.Connector
	defaultEndpoint string
	defaults        job.Defaults
	// clusters maps an endpoint to its *cluster.
	clusters sync.Map
	jarFiles jarFileCache
}

// NewDriver returns a Driver for jobs that use defaultEndpoint, which may be empty, unless they set their own.
func NewDriver(connector *rest.Connector, defaultEndpoint string, defaults job.Defaults) *Driver {
	return &Driver{connector: connector, defaultEndpoint: defaultEndpoint, defaults: defaults}
}

var errMissingEndpoint = errors.New(`the cluster's URL is not set. ` +
	`Set endpoint on the resource, or flink = { endpoint = "..." } on the provider`)

// getCluster returns the cluster at endpoint, or at the provider's if endpoint is empty.
func (d *Driver) getCluster(endpoint string) (*cluster, error) {
	if endpoint = cmp.Or(endpoint, d.defaultEndpoint); endpoint == "" {
		return nil, errMissingEndpoint
	}
	client := d.connector.NewClient(endpoint)
	stored, _ := d.clusters.LoadOrStore(endpoint, &cluster{Client: client, jars: jarStore{client: client}})
	return stored.(*cluster), nil //nolint:forcetypeassert // the only type that is stored
}

// GetCapabilities implements job.Platform.
func (*Driver) GetCapabilities() job.Capabilities {
	return job.Capabilities{Name: "Flink", ShowsDefaultParameters: true, RequiresUniqueName: true, SavesStateOnStop: true}
}

// ClassifyChange implements job.Platform.
func (*Driver) ClassifyChange(_ job.Record, _ *options.Resolved, change options.Change) options.ChangeClass {
	return change.Change
}

// FormatConsoleURL implements job.Platform. The web UI shows a job in any state at this address.
func (d *Driver) FormatConsoleURL(ref job.Ref) string {
	return fmt.Sprintf("%s/#/job/running/%s/overview", cmp.Or(ref.Endpoint, d.defaultEndpoint), ref.ID)
}

// FormatAdvice implements job.Platform.
func (*Driver) FormatAdvice(ref job.Ref, topic job.Advice) string {
	return map[job.Advice]string{
		job.AdviceCancel: "flink cancel " + ref.ID,
		job.AdviceRestore: fmt.Sprintf("Set restore_from to a new savepoint or checkpoint path. A JobManager forgets all jobs when it restarts. "+
			"A retained checkpoint is at CHECKPOINT_DIRECTORY/%s/chk-N. "+
			"If an apply stopped the job, its savepoint is in SAVEPOINT_DIRECTORY/stopped-%[1]s.\n\n"+
			"To start with empty state, or to destroy the resource, run `terraform taint` on it first. "+
			"-replace alone does not pass this check.", ref.ID),
	}[topic]
}

// Open implements backend.Driver.
func (d *Driver) Open(config *options.Resolved, session backend.Session) (backend.Backend, error) {
	opened, err := d.getCluster(config.Text(options.Endpoint))
	return &jobBackend{cluster: opened, driver: d, config: config, session: session}, err
}

// jobBackend implements backend.Backend for one operation.
type jobBackend struct {
	*cluster
	driver  *Driver
	config  *options.Resolved
	session backend.Session

	// prepared is the result of the last PrepareLaunch.
	prepared preparedLaunch
	// hasLease is true once this operation has acquired a jar.
	hasLease bool
	// isCreating is true once this operation has prepared a resource's first job.
	isCreating bool
	// openedToken is the token whose journal entry this operation has opened.
	openedToken string
	// exceptionTimes maps the time of each exception that GetJobHealth has seen to whether it is counted.
	exceptionTimes map[int64]bool
	// stop holds the progress of StopJob between its calls.
	stop stopOperation
}

var _ interface {
	backend.Journal
	backend.HealthReporter
} = (*jobBackend)(nil)

// Close deletes the jars that no launch or rollback of the resource can need. After an error the next operation repeats that.
func (b *jobBackend) Close(ctx context.Context, outcome backend.Outcome) {
	record := outcome.Record
	// Without a job and a lease, the leases of this name are another resource's.
	if !outcome.ReleasesUploads || ctx.Err() != nil || record.ID == "" && !b.hasLease {
		return
	}
	var keptDigests []string
	var err error
	if outcome.IsRemoved {
		err = b.deleteCompletedEntries(ctx, record.Name())
	} else {
		keptDigests = listJarDigests(record)
	}
	if err := errors.Join(err, b.jars.releaseJars(ctx, record.Name(), keptDigests...)); err != nil {
		b.session.Logf(ctx, "deleting unused uploads: %v", err)
	}
}

func listJarDigests(record job.Record) []string {
	digests := []string{record.Options.Text(options.JarSHA256)}
	if record.PendingLaunch != nil {
		digests = append(digests, record.PendingLaunch.Config.Text(options.JarSHA256))
	}
	for _, release := range record.ListPreviousReleases() {
		digests = append(digests, release.Config.Text(options.JarSHA256))
	}
	return digests
}

// classifyError marks a transient error for the executor.
func classifyError(err error) error {
	if rest.IsTransient(err) {
		return backend.Mark(err, backend.ErrTransient)
	}
	return err
}
