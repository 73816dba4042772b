package simulator

import (
	"io"
	"io/fs"
	"time"
)

// Config sets the simulator's durations, quotas and assumptions. The zero value has no delays and no quotas.
type Config struct {
	Latency         time.Duration // added to every call
	StateDuration   time.Duration // duration of each transient state; 0 = it ends before the next call
	BatchRun        time.Duration // duration of a batch job's RUNNING state; 0 = StateDuration
	WorkerStartup   time.Duration // delay between RUNNING and ready workers; 0 = StateDuration
	ScaleDelay      time.Duration // delay before an in-flight update takes effect; another is rejected meanwhile
	RateQuota       int           // creations, updates and template requests each allowed per QuotaWindow; 0 = off
	UpdateQuota     int           // jobs.update calls allowed per QuotaWindow; 0 = RateQuota
	MonitoringQuota int           // job, message and metric reads allowed per QuotaWindow; 0 = off
	QuotaWindow     time.Duration // default one minute
	JobQuota        int           // concurrent jobs per project; 0 = off
	PageSize        int           // maximum page size; 0 = 1,000
	Log             io.Writer     // receives one line per job event, never with parameter values
	Objects         fs.FS         // BUCKET/PATH is served, read-only, as gs://BUCKET/PATH
	DisableCallLog  bool          // Calls stays empty, so that memory use is bounded

	// The service's behaviour in the remaining cases is unknown. Each switch selects the alternative to the default.

	// Launches.
	AcceptUndeclaredParameters    bool // no parameter is unexpected
	RefuseUnlistedParameters      bool // a classic template accepts only the parameters in its metadata
	RegexesMatchAnywhere          bool // a pattern need not match the whole value
	AnyRegexSuffices              bool // a value need match only one of its parameter's patterns
	QuoteRejectedValues           bool // a pattern violation quotes the value
	RejectBarePipelineOptions     bool // an item of additionalPipelineOptions must contain "="
	ClassicIgnoresPipelineOptions bool // a classic launch discards additionalPipelineOptions
	AnyLabelKeyStart              bool // a label key need not start with a letter
	TemplateGetFailsOverHTTP      bool // templates:get reports problems as HTTP errors, not in status

	// Reads.
	LabelOnlyGoogleTemplates bool          // only gs://dataflow-templates* gives goog-dataflow-provided-* labels
	QueuedHidesUserLabels    bool          // a QUEUED Flex job has only the goog-dataflow-provided-* labels
	QueuedReportsBatch       bool          // a QUEUED Flex job has JOB_TYPE_BATCH instead of no type
	NoRegionalBuckets        bool          // gs://*templates/ is reported as launched, without -REGION
	DescribeFailedStart      bool          // DESCRIPTION works for a classic job that failed to start
	FieldsAvoidFailedStart   bool          // every view works for such a job if the fields parameter is set
	ListIgnoresName          bool          // jobs.list does not filter by name
	ListLag                  time.Duration // delay before jobs.list includes a new job

	// Updates by replacement.
	FlexUpdateFailsLate          bool // a Flex update with no target is accepted, then fails
	LinkQueuedReplacement        bool // a QUEUED Flex update already shows replaceJobId
	UpdateResetsInFlight         bool // in-flight values do not carry over to a replacement
	UpdateOverridesMaxWorkers    bool // an update's maxWorkers overrides the in-flight maximum
	ValidationOmitsReplaceJobID  bool // a graph_validate_only job has no replaceJobId
	ValidationJobsUnlisted       bool // jobs.list omits graph_validate_only jobs
	FlexParallelUpdateFailsEarly bool // an invalid parallel update of a Flex job gives HTTP 400, not a FAILED job
	ParallelUpdateLinksJobs      bool // a parallel update sets replaceJobId and replacedByJobId, and ends in UPDATED
	ParallelOptionsRequireTarget bool // the parallel strategy is rejected on a launch that is not an update
	AllowEarlyParallelUpdate     bool // the old job may be under two minutes old; the service documents that it may not

	// In-flight updates.
	ScalingOmittedUntilUpdate    bool // runtimeUpdatableParams has only the values that were set in flight
	ScalingIgnoresLaunchValues   bool // runtimeUpdatableParams has the service's defaults instead of the launch values
	AcceptHyphenatedLatencyTier  bool // latencyTier may be spelled low-latency, as in the API reference
	InFlightRewritesEnvironment  bool // an in-flight maximum also shows in the worker pool
	RefuseEmptyInFlightValues    bool // a masked worker count with no value is an error, not a reset
	SchedulesReplaceList         bool // an update replaces all schedules instead of merging them by name
	SchedulesCarryOver           bool // schedules carry over to a replacement
	SchedulesInEveryView         bool // jobs.get returns schedules in every view, not only in ALL
	SchedulesWhileStarting       bool // a QUEUED or PENDING job accepts schedules
	ActiveScheduleChangesScaling bool // runtimeUpdatableParams reports the values of the active schedule

	// Workers.
	OmitReadinessMessage     bool // no job logs ReadinessMessage
	OmitReadinessAfterUpdate bool // a job that updates another does not log ReadinessMessage
	ReadinessIsDetailed      bool // ReadinessMessage has importance DETAILED, not BASIC
	WorkerErrorsAreWarnings  bool // a worker's exception has importance WARNING, not ERROR

	// Stops, snapshots and Cloud Storage.
	DrainWhileStarting           bool // a starting job accepts a drain, which begins once it runs
	AcceptEarlyForceCancel       bool // a force cancel needs no regular cancel 30 minutes earlier
	ShowDeletedSnapshots         bool // a deleted or expired snapshot reads as DELETED, not 404
	AcceptSnapshotDefaults       bool // a snapshot request may omit ttl and location, which gcloud always sends
	RejectShortSnapshotTTL       bool // a snapshot's ttl must be at least one hour, as in gcloud
	FlexRestoresSnapshot         bool // a Flex launch honours createFromSnapshot in additionalPipelineOptions
	PermissionBeforePrecondition bool // under StorageCreateOnly, ifGenerationMatch=0 on an existing object gives 403, not 412
}
