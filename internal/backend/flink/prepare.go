package flink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/backend"
	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/wait"
)

// slotReleaseTimeout is how long a job that has just terminated may still hold its slots.
const slotReleaseTimeout = 5 * time.Second

// Without Beam's own option, the job's Impulse sources finish at once, and no checkpoint or savepoint completes.
var errMissingPortableInterval = errors.New("the jar holds a streaming pipeline without a checkpoint interval, " +
	"so its job could never be stopped with a savepoint. " +
	"Build it with --checkpointing_interval=10000")

// sourceData is job.Source.Data. Its JSON is part of the state format.
type sourceData struct {
	IsPortable bool       `json:"portable,omitempty"`
	Operators  []operator `json:"operators,omitempty"`
}

func decodeSourceData(source *job.Source) (data sourceData, ok bool) {
	ok = source != nil && json.Unmarshal(source.Data, &data) == nil
	return data, ok
}

// preparedLaunch is what SubmitJob needs of a launch.
type preparedLaunch struct {
	jarID   string
	program rest.Program
}

// createdName is the key with which a creation claims its job's name, since Flink accepts a duplicate.
type createdName struct {
	cluster *cluster
	name    string
}

// PrepareLaunch uploads the jar, and runs every check that the cluster permits while the current job keeps running.
func (b *jobBackend) PrepareLaunch(ctx context.Context, request backend.SubmitRequest) (job.PendingLaunch, error) {
	config, launch := request.Options, request.Launch
	settings, err := b.checkCluster(ctx)
	if err != nil {
		return launch, err
	}
	name, digest := config.Text(options.Name), config.Text(options.JarSHA256)
	if b.isCreating = request.Current.ID == ""; b.isCreating && !b.session.Claim(createdName{b.cluster, name}) {
		return launch, fmt.Errorf("another resource of this apply launches a job named %q on the same cluster. Give each job its own name", name)
	}
	if err := b.checkNameAvailable(ctx, request); err != nil {
		return launch, err
	}
	data, err := b.readSourceData(request)
	if err != nil {
		return launch, err
	}
	b.hasLease = true
	jarID, err := b.jars.acquireJar(ctx, name, config.Text(options.Jar), digest)
	if err != nil {
		return launch, fmt.Errorf("uploading jar = %q: %w", config.Text(options.Jar), err)
	}
	b.prepared = preparedLaunch{jarID: jarID, program: buildProgram(config, data.IsPortable, settings)}
	if request.Source != nil {
		launch.Source, launch.Type = request.Source, job.Streaming
		return launch, nil // a rollback repeats a launch that has run
	}

	plan, err := b.PlanJar(ctx, jarID, buildUnchainedProgram(config, data.IsPortable, settings))
	if err != nil {
		return launch, fmt.Errorf("the dry run of the pipeline failed: %w", simplifyMainError(err))
	}
	if plan.Type == rest.TypeBatch && !data.IsPortable {
		adaptToBatch(&b.prepared.program, config)
	}
	if plan.Type == rest.TypeStreaming {
		if jar, _ := b.driver.jarFiles.getJarFile(config.Text(options.Jar)); data.IsPortable && !jar.hasCheckpointInterval {
			return launch, errMissingPortableInterval
		}
		data.Operators = listPlannedOperators(plan)
	}
	encoded, _ := json.Marshal(data) // it holds only strings
	launch.Source, launch.Type = &job.Source{Digest: digest, Data: encoded}, convertType(plan.Type)
	return launch, b.checkDryRun(ctx, request, plan, settings)
}

// checkCluster returns the cluster's configuration, or an error if the provider can launch no job on it.
func (b *jobBackend) checkCluster(ctx context.Context) (clusterConfig, error) {
	settings, err := b.readConfig(ctx)
	if err != nil {
		return nil, err
	}
	overview, err := b.GetOverview(ctx)
	if err = cmp.Or(err, overview.CheckVersion()); err == nil && strings.EqualFold(settings["web.submit.enable"], "false") {
		err = errors.New("the cluster accepts no jars, since it sets web.submit.enable to false")
	}
	return settings, err
}

// checkDryRun fails if the job of plan could not start after the current job.
func (b *jobBackend) checkDryRun(ctx context.Context, request backend.SubmitRequest, plan rest.Plan, settings clusterConfig) error {
	// The main method of a killed launch with other options can have submitted its job during the upload and the dry run.
	err := b.checkNameAvailable(ctx, request)
	switch current := request.Current; {
	case err != nil || !current.IsStreaming():
	case current.NotFound:
		err = b.waitForOrphanedTasks(ctx)
	case current.IsActive():
		err = b.checkCompatibility(ctx, request, plan)
		// The plan has warned if the previous jar is neither on the cluster nor at its path.
		if digest := current.Options.Text(options.JarSHA256); err == nil && digest != "" && digest != request.Options.Text(options.JarSHA256) {
			if _, err := b.jars.acquireJar(ctx, current.Name(), current.Options.Text(options.Jar), digest); err != nil {
				b.session.Logf(ctx, "the previous jar is not available for a rollback: %v", err)
			}
		}
	}
	if err != nil || plan.Type != rest.TypeStreaming || settings.allocatesSlotsOnDemand() {
		return err
	}
	return b.checkSlots(ctx, request.Options.Text(options.Name), getPlannedParallelism(plan))
}

// readSourceData returns what the previous launch recorded for a rollback, or else what the local jar shows.
func (b *jobBackend) readSourceData(request backend.SubmitRequest) (sourceData, error) {
	if data, ok := decodeSourceData(request.Source); ok {
		return data, nil
	}
	jar, err := b.driver.jarFiles.getJarFile(request.Options.Text(options.Jar))
	if err != nil && request.Source != nil {
		jar, err = b.driver.jarFiles.getJarFile(b.config.Text(options.Jar)) // both releases are of one pipeline
	}
	return sourceData{IsPortable: jar.portableJobName != ""}, err
}

// simplifyMainError reduces an exception from main to its root cause.
func simplifyMainError(err error) error {
	if cause := rest.GetRootCause(err); cause != "" && !rest.IsTransient(err) {
		return errors.New(cause)
	}
	return err
}

// checkNameAvailable fails if an active job has the name and belongs neither to the resource nor to a killed creation of it.
func (b *jobBackend) checkNameAvailable(ctx context.Context, request backend.SubmitRequest) error {
	jobs, err := b.ListJobs(ctx)
	jobs = slices.DeleteFunc(jobs, func(other rest.JobSummary) bool {
		return other.Name != request.Options.Text(options.Name) || other.State.IsTerminal() || haveSameLineage(request.Current.ID, other.ID)
	})
	if err != nil || len(jobs) == 0 {
		return err
	}
	entries, err := b.ListJournalEntries(ctx, request.Options)
	if err != nil {
		return err
	}
	var ownIDs []string
	for token, isComplete := range entries {
		if !isComplete {
			ownIDs = append(ownIDs, deriveInitialID(token))
		}
	}
	if pending := request.Current.PendingLaunch; pending != nil {
		ownIDs = append(ownIDs, getFirstJobID(pending.Token))
	}
	for _, other := range jobs {
		isOwn := func(jobID string) bool { return haveSameLineage(jobID, other.ID) }
		if !slices.ContainsFunc(ownIDs, isOwn) {
			return &backend.JobError{
				Cause: fmt.Errorf("another active job on the cluster is named %q", other.Name), JobID: other.ID, State: job.Running,
				Advice: fmt.Sprintf("To manage that job, import it with the ID %q. Otherwise stop it, or choose another name.", other.ID),
			}
		}
	}
	return nil
}

// checkCompatibility fails if Flink would reject the running job's savepoint for plan.
func (b *jobBackend) checkCompatibility(ctx context.Context, request backend.SubmitRequest, plan rest.Plan) error {
	config := request.Options
	if plan.Type != rest.TypeStreaming {
		return errors.New("the new pipeline is a batch job, which cannot take the running job's state. " +
			"To replace the job, apply with -replace on this resource")
	}
	running, err := b.GetJob(ctx, request.Current.ID)
	if err != nil {
		return err
	}
	maxParallelism, _ := strconv.Atoi(cmp.Or(config.Text(options.MaxParallelism),
		config.Entries(options.FlinkConfiguration)["pipeline.max-parallelism"])) // unset is 0
	err = checkMaxParallelism(running.Vertices, getPlannedParallelism(plan), maxParallelism)
	if err != nil || config.Is(options.AllowNonRestoredState) {
		return err
	}
	data, ok := decodeSourceData(request.Current.Source)
	if !ok {
		data.Operators = listRunningOperators(running.Vertices)
	}
	return checkOperators(data.Operators, listPlannedOperators(plan))
}

// checkSlots fails unless requiredCount slots are free, or held by the job named name.
func (b *jobBackend) checkSlots(ctx context.Context, name string, requiredCount int) error {
	deadline := time.Now().Add(slotReleaseTimeout)
	return wait.Poller{}.Until(ctx, func() (bool, error) {
		overview, err := b.GetOverview(ctx)
		if err != nil || overview.FreeSlotCount >= requiredCount {
			return true, err
		}
		heldCount, err := b.countHeldSlots(ctx, name)
		availableCount := min(overview.FreeSlotCount+heldCount, overview.SlotCount)
		if err != nil || availableCount >= requiredCount {
			return true, err
		}
		if time.Now().Before(deadline) {
			return false, nil
		}
		return true, fmt.Errorf("the pipeline needs %d task slots, but only %d of the cluster's %d are available to it. "+
			"Lower parallelism, or add TaskManagers",
			requiredCount, availableCount, overview.SlotCount)
	})
}

func (b *jobBackend) countHeldSlots(ctx context.Context, name string) (int, error) {
	jobs, err := b.ListJobs(ctx)
	for _, summary := range jobs {
		if summary.Name == name && !summary.State.IsTerminal() {
			details, err := b.GetJob(ctx, summary.ID)
			return countSlots(details.Vertices), err
		}
	}
	return 0, err
}

// waitForOrphanedTasks waits until the tasks of a job that the cluster has forgotten have stopped. After a
// JobManager restart they run until their heartbeat times out, and no request shows them.
func (b *jobBackend) waitForOrphanedTasks(ctx context.Context) error {
	settings, err := b.readConfig(ctx)
	if err != nil {
		return err
	}
	b.session.Logf(ctx, "waiting %s for the tasks of the forgotten job to stop", settings.getHeartbeatTimeout())
	return wait.Sleep(ctx, settings.getHeartbeatTimeout())
}
