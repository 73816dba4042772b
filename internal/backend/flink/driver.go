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

var errMissingEndpoint = errors.New(`the cluster's URL is not set. Set endpoint on the resource, or flink = { endpoint = "..." } on the provider`)

// getCluster returns the cluster at endpoint, or at the provider's if endpoint is empty.
func (d *Driver) getCluster(endpoint string) (*cluster, error) {
	if endpoint = cmp.Or(endpoint, d.defaultEndpoint); endpoint == "" {
		return nil, errMissingEndpoint
	}
	client := d.connector.NewClient(endpoint)
	stored, _ := d.clusters.LoadOrStore(endpoint, &cluster{Client: client, jars: jarStore{client: client}})
	return stored.(*cluster), nil //nolint:forcetypeassert // the only type that is stored
}

// GetName implements job.Platform.
func (*Driver) GetName() string { return "Flink" }

// GetCapabilities implements job.Platform.
func (*Driver) GetCapabilities() job.Capabilities {
	return job.Capabilities{RequiresUniqueName: true, SavesStateOnStop: true}
}

// ClassifyChange implements job.Platform.
func (*Driver) ClassifyChange(_ *job.Record, _ *options.Resolved, change options.Change) options.ChangeClass {
	return change.Change
}

// FormatConsoleURL implements job.Platform. The web UI shows a job in any state at this address.
func (d *Driver) FormatConsoleURL(ref job.Ref) string {
	return fmt.Sprintf("%s/#/job/running/%s/overview", cmp.Or(ref.Endpoint, d.defaultEndpoint), ref.ID)
}

// FormatCancelCommand implements job.Platform.
func (*Driver) FormatCancelCommand(ref job.Ref) string { return "flink cancel " + ref.ID }

// FormatStateAdvice implements job.Platform.
func (*Driver) FormatStateAdvice(job.Ref, job.State) string { return "" }

// Open implements backend.Driver.
func (d *Driver) Open(config *options.Resolved, session backend.Session) backend.Backend {
	opened, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil {
		return failingBackend{err}
	}
	return &jobBackend{cluster: opened, driver: d, config: config, session: session}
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
}

func (*jobBackend) Close(context.Context) {}

// failingBackend returns err from every method.
type failingBackend struct{ err error }

func (b failingBackend) PrepareLaunch(context.Context, *backend.SubmitRequest) error { return b.err }
func (b failingBackend) SubmitJob(context.Context, *backend.SubmitRequest) error     { return b.err }
func (b failingBackend) StopJob(context.Context, job.Ref, string) error              { return b.err }
func (failingBackend) Close(context.Context)                                         {}

func (b failingBackend) FindLaunchedJob(context.Context, job.Ref, *job.PendingLaunch) error {
	return b.err
}

func (b failingBackend) GetJobStatus(context.Context, job.Ref, backend.ReadOptions) (job.Status, error) {
	return job.Status{}, b.err
}

func (b failingBackend) ListJobErrors(context.Context, job.Ref) ([]string, error) { return nil, b.err }

// classifyError marks a transient error for the executor.
func classifyError(err error) error {
	if rest.IsTransient(err) {
		return backend.Mark(err, backend.ErrTransient)
	}
	return err
}
