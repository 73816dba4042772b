package simulator

import (
	"cmp"
	"slices"
	"strings"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

const (
	projectNumber  = 123456789012
	defaultAccount = "123456789012-compute@developer.gserviceaccount.com"
	defaultDataset = "bigquery.googleapis.com/cloud_dataflow"
)

// optionExperiments are the service's experiments that also enter a Flex job's own options.
var optionExperiments = []string{"disable_runner_v2_reason=java_job_google_template", "enable_always_on_exception_sampling"}

var serviceExperiments = strings.Fields(`
	auto_google_template_runner_v2 auto_high_core_runner_v2 auto_runner_v2_min_sdk=2.54.0
	configure_shuffle_service_addresses_in_control_plane delayed_launch disable_baggins_exp disable_primeflex
	ek_regions= enable_always_on_exception_sampling enable_async_job_creation enable_billing_v_1_5
	enable_cloud_permissions_checking enable_cmek_org_policy_check enable_compute_default_service_account_org_policy
	enable_data_sampling_telemetry enable_dataprep_new_billing enable_fnapi_multimap_side_input_bulk_read
	enable_memory_sampler enable_oom_sampler enable_recommendations enable_remote_image_ping enable_secure_boot
	enable_throttled_based_rescaling enable_worker_cloud_monitoring_exporter enable_worker_disk_cloud_monitoring
	enable_worker_memory_cloud_monitoring enable_zonal_outage_aware_routing limit_preemptible_worker_pct
	limit_resizing_by_cpu_util min_sdk_version_to_reject_worker_in_different_region_than_service=2.44.0
	override_controller_service_account primeflex_slow_start_pct=5 primeflex_slow_start_seconds=3600
	regional_physical_zone_separation_enabled shuffle_mode=auto sideinput_io_metrics use_dataflow_service_account_in_igm
	use_e2_for_default_machine_type_worker_regions=africa-south1,europe-north2,us-south1
	use_job_admission_controller use_multi_hop_delegation use_templates_regional_bucket use_worker_zone_chooser_by_default`)

func buildEnvironmentVersion(streaming bool) []byte {
	if streaming {
		return []byte(`{"job_type":"STREAMING","major":"8"}`)
	}
	return []byte(`{"job_type":"FNAPI_BATCH","major":"8"}`)
}

func buildSummaryEnvironment(j *job) *dataflow.Environment {
	if !j.hasGraph {
		return &dataflow.Environment{Dataset: defaultDataset}
	}
	env := &dataflow.Environment{
		UserAgent: buildUserAgent(j.sdk), Version: buildEnvironmentVersion(j.streaming), UsePublicIps: j.env.IpConfiguration != privateIPs,
	}
	if !j.streaming {
		env.ShuffleMode = "SERVICE_BASED"
	}
	return env
}

func (s *Simulator) buildFullEnvironment(j *job) *dataflow.Environment {
	if j.kind == programLaunch {
		env := *j.submitted
		env.Experiments = slices.Concat(env.Experiments, serviceExperiments)
		env.ServiceAccountEmail = cmp.Or(env.ServiceAccountEmail, defaultAccount)
		return &env
	}
	requested := s.getEffectiveEnvironment(j)
	env := buildSummaryEnvironment(j)
	env.Dataset = defaultDataset
	env.Experiments = slices.Concat(serviceExperiments, optionExperiments, j.env.AdditionalExperiments)
	if j.usesStreamingEngine() {
		env.Experiments = append(env.Experiments, "enable_streaming_engine", "enable_windmill_service")
	}
	env.FlexResourceSchedulingGoal, env.StreamingMode = requested.FlexrsGoal, requested.StreamingMode
	env.ServiceAccountEmail, env.ServiceKmsKeyName = requested.ServiceAccountEmail, requested.KmsKeyName
	env.TempStoragePrefix = "storage.googleapis.com/" + strings.TrimPrefix(requested.TempLocation, "gs://")
	env.WorkerRegion, env.WorkerZone = requested.WorkerRegion, requested.WorkerZone
	env.SdkPipelineOptions = toJSON(map[string]any{"options": s.buildOptions(j), "revision": 7})
	env.WorkerPools = []*dataflow.WorkerPool{{
		Kind:                "harness",
		AutoscalingSettings: &dataflow.AutoscalingSettings{Algorithm: requested.AutoscalingAlgorithm, MaxNumWorkers: requested.MaxWorkers},
		DiskSizeGb:          cmp.Or(requested.DiskSizeGb, 30),
		IpConfiguration:     requested.IpConfiguration,
		MachineType:         cmp.Or(requested.MachineType, "n1-standard-1"),
		Metadata:            map[string]string{"enable_oom_sampler": "true", "job_name": j.name},
		Network:             cmp.Or(requested.Network, "default"),
		NumWorkers:          cmp.Or(requested.NumWorkers, 2),
		OnHostMaintenance:   "MIGRATE",
		Subnetwork:          requested.Subnetwork,
		TeardownPolicy:      "TEARDOWN_ALWAYS",
		Zone:                requested.Zone,

		WorkerHarnessContainerImage: cmp.Or(requested.SdkContainerImage,
			"gcr.io/cloud-dataflow/v1beta3/beam-"+strings.ToLower(j.sdk)+":"+beamVersion),
	}}
	return env
}

// getEffectiveEnvironment returns j.env with the defaults that the service reports as requested values.
func (s *Simulator) getEffectiveEnvironment(j *job) Environment {
	env := j.env
	env.ServiceAccountEmail = cmp.Or(env.ServiceAccountEmail, defaultAccount)
	env.TempLocation = cmp.Or(env.TempLocation, j.getStagingBucket()+"/tmp")
	env.StagingLocation = cmp.Or(env.StagingLocation, j.getStagingBucket()+"/staging")
	if s.config.InFlightRewritesEnvironment {
		env.MaxWorkers = j.getScaling().MaxNumWorkers
	}
	return env
}
