package options

import (
	"math"
	"slices"
	"strings"
)

// This file lists the options that have no attribute, so that their raw forms are validated and can be suggested.

var anyIntegerRule = numberRule("a whole number", "100", func(n float64) bool { return n == math.Trunc(n) })

// newRawFlags returns a RawOnly option for each of the white-space separated flag names of sdk.
func newRawFlags(sdk sdkSet, valueType Type, rule Rule, names string) []*Option {
	options := MapSlice(strings.Fields(names), func(name string) *Option { return newFlag(name, sdk, valueType, rule, "", "") })
	return newSection(Option{Presence: RawOnly, Change: Update, Only: DataflowKinds | FlinkJar}, options)
}

var rawOnlyFlags = slices.Concat(
	newRawFlags(java, Bool, Rule{}, `
		channelzShowOnlyWindmillServiceChannels directLoggingFallbackToDiskOnErrors enableHeapDumps enableStorageReadApiV2
		enableWebUI gcsPerformanceMetrics groupFilesFileLoad gzipCompressHeapDumps isWindmillServiceDirectPathEnabled
		loadBalanceBundles logMdc logOpenTelemetryTraceAndSpanId recordJfrOnGcThrashing skipInputElementsWithDecodingExceptions
		useStorageApiConnectionPool windmillRequestBatchedGetWorkResponse`),
	newRawFlags(java, Int, anyIntegerRule, `
		activeWorkRefreshPeriodMillis bqStreamingApiLoggingFrequencySec commitWorkStreamRetryTimeoutMillis
		directLoggingCooldownSeconds environmentExpirationMillis gcsHttpRequestReadTimeout gcsHttpRequestWriteTimeout
		gcsRewriteDataOpBatchLimit groupingTableMaxSizeMb HTTPReadTimeout HTTPWriteTimeout insertBundleParallelism
		jfrRecordingDurationSec maxBufferingDurationMilliSec maxBundlesFromWindmillOutstanding maxBytesFromWindmillOutstanding
		maxConnectionPoolConnections maxStackTraceDepthToReport maxStreamingBatchSize maxStreamingRowsToBatch
		maxWindmillStateCacheEntryBytes metricsGraphitePort metricsPushPeriod minConnectionPoolConnections
		numStorageWriteApiStreamAppendClients numStreamingKeys perWorkerMetricsUpdateReportingPeriodMillis readerCacheTimeoutSec
		schemaUpgradeBufferingShards storageApiAppendThresholdBytes storageApiAppendThresholdRecordCount
		storageWriteApiMaxRequestCallbackWaitTimeSec storageWriteApiMaxRequestSize storageWriteApiMaxRetries
		storageWriteMaxInflightBytes storageWriteMaxInflightRequests streamingSideInputCacheExpirationMillis
		streamingSideInputCacheMb streamingTimeoutMs stuckCommitDurationMillis unboundedReaderMaxWaitForElementsMs
		windmillGetDataStreamCount windmillMessagesBetweenIsReadyChecks windmillServiceCommitThreads
		windmillServiceDirectPathCommitThreads windmillServiceRpcChannelAliveTimeoutSec
		windmillServiceStreamingLogEveryNStreamFailures windmillServiceStreamingRpcBatchLimit
		windmillServiceStreamingRpcHealthCheckPeriodMs windmillServiceStreamMaxBackoffMillis workerDirectLoggerBufferByteLimit
		workerDirectLoggerBufferElementLimit`),
	newRawFlags(java, String, javaLogLevels, `
		defaultWorkerDirectLoggerLevel workerSystemErrMessageLevel workerSystemOutMessageLevel`),
	newRawFlags(java, Map, Rule{}, `
		jobLabelsMap openTelemetryProperties workerDirectLogLevelOverrides`),
	newRawFlags(java, Float, rangeRule(0, 100, "50"), `GCThrashingPercentagePerPeriod`),
	newRawFlags(java, String, Rule{}, `
		avroSerializableClasses bigQueryProject bundleProcessorCacheTimeout dataflowJobFile gcsReadCounterPrefix
		gcsWriteCounterPrefix globalConfigRefreshPeriod jdkAddRootModules metricsGraphiteHost metricsHttpSinkUrl
		remoteHeapDumpLocation saveProfilesToGcs semiPersistDir tempDatasetId transformServiceAddress transformServiceBeamVersion
		transformsToOverride`),
	newRawFlags(python, Bool, Rule{}, `
		allow_non_deterministic_key_coders allow_unsafe_triggers direct_embed_docker_python disable_beartype enable_artifact_caching
		enable_gcsio_blob_generation exclude_infer_dataclass_field_type force_cloudpickle_deterministic_coders hdfs_full_urls
		no_direct_runner_use_stacked_bundle no_gcsio_throttling_counter no_pipeline_type_check performance_runtime_type_check
		requirements_cache_only_sources runtime_type_check use_transform_service`),
	newRawFlags(python, Int, anyIntegerRule, `
		artifact_port direct_runner_bundle_repeat expansion_port gcs_read_buffer_size_bytes hdfs_port job_port`),
	newRawFlags(python, Map, Rule{}, `beam_services`),
	newRawFlags(python, String, Rule{}, `
		application_id artifacts_dir beam_plugin beam_plugins big_query_quota_project_id bigquery_quota_project_id bootstrap_servers
		cloud_build_machine_type dataflow_job_file hdfs_host hdfs_user jar_cache_dir job_server_java_launcher
		job_server_jvm_properties job_server_jvm_property kafka_streams_job_server_jar maven_repository_url type_check_additional`),
	newRawFlags(java, Bool, Rule{}, `enableLogViaFnApi useActiveSparkSession useDataStreamForBatch`),
	newRawFlags(java, String, patternRule(`-?(\d+(\.\d+)?(ns|us|ms|s|m|h))+|0`, "a Go duration", "5m"), `idleShutdownTimeout`),
	newRawFlags(python, String, oneOf("ALL_REQUIRED", "DEFAULT_TO_ANY"), `type_check_strictness`),
	newRawFlags(python, String, oneOf("dev", "json", "text", "console"), `prism_log_kind`),
)

var updateDurationRule = patternRule(`\d+(\.\d+)?[smh]`, "a number followed by `s`, `m` or `h`", "30m")

// rawOnlyItems control the service's own update strategies. The attribute rollout is their typed counterpart.
var rawOnlyItems = newSection(Option{Presence: RawOnly, Change: Update, Runners: dataflowOnly}, []*Option{
	{Name: "update_strategy_parallel_job_update", Type: Bool, list: ServiceOptions},
	{Name: "update_strategy_in_place_update", Type: Bool, list: ServiceOptions},
	{Name: "parallel_replace_job_min_parallel_pipelines_duration", Rule: updateDurationRule, list: ServiceOptions},
	{Name: "parallel_replace_job_max_stop_duration", Rule: updateDurationRule, list: ServiceOptions},
	{Name: "parallel_replace_job_cancel_on_drain_timeout", Type: Bool, Item: serviceValue("parallel_replace_job_cancel_on_drain_timeout")},
	{
		Name: "parallel_replace_job_preallocate_compute_resources", Type: Bool,
		Item: serviceValue("parallel_replace_job_preallocate_compute_resources"),
	},
	{Name: "parallel_replace_job_id", Rule: wordRule, list: ServiceOptions},
	{Name: "parallel_replace_job_name", Rule: wordRule, list: ServiceOptions},
	{Name: "create_or_update_job", Type: Bool, list: Experiments},
})

// ExcludedFlags lists, by reason, the flags that an SDK declares and the table omits. They are sent unvalidated.
var ExcludedFlags = map[string][]string{
	"The provider sets them from its endpoints and credentials.": strings.Fields(`
		apiRootUrl credentialFactoryClass dataflowEndpoint gcsEndpoint pathValidatorClass stagerClass dataflow_endpoint gcs_endpoint no_auth`),
	"They hold credentials or belong to a connector other than BigQuery and Cloud Storage.": strings.Fields(`
		emulatorHost firestoreDb firestoreHost firestoreProject pubsubRootUrl pubsub_root_url
		azure_connection_string azure_managed_identity_client_id blob_service_endpoint
		aws_access_key_id aws_credentials_secret_manager aws_disable_ssl aws_endpoint_url aws_region_name aws_secret_access_key
		aws_session_token aws_verify
		s3_access_key_id s3_api_version s3_disable_ssl s3_endpoint_url s3_region_name s3_secret_access_key s3_session_token s3_verify`),
	"Their value is a Java class or object.": strings.Fields(`
		dataflowClient executorService gcpCredential gcsUtil googleApiTrace googleCloudStorageReadOptions lineageType maxCacheMemoryUsageMbClass
		openTelemetry pathValidator profilingAgentConfiguration stager stateBackendFactory`),
	"The SDK, the runner or the worker sets them.": strings.Fields(`
		optionsId pipelineProtoHash pipelineUrl usesProvidedSparkContext localJobServicePortFile
		control_endpoint id logging_endpoint options semi_persist_dir worker`),
	"They are for developing Beam or Dataflow's worker.": strings.Fields(`
		dataflowWorkerJar localWindmillHostport overrideWindmillBinary periodicStatusPageOutputDirectory useSeparateWindmillHeartbeatStreams
		useWindmillIsolatedChannels windmillHarnessUpdateReportingPeriod windmillServiceEndpoint windmillServicePort dot_file teardown_policy`),
	"They belong to Beam's test runners.": strings.Fields(`
		bigQueryLocation bigtableChangeStreamInstanceId jobServerConfig jobServerDriver onCreateMatcher onSuccessMatcher runnerDeterminedSharding
		targetDataset tempRoot testMode testTimeoutSeconds direct_test_splits on_success_matcher wait_until_finish_duration`),
	"They are deprecated names of options in the table.": strings.Fields(`
		unboundedReaderMaxReadTimeSec workerHarnessContainerImage prebuild_sdk_container_base_image worker_harness_container_image`),
}
