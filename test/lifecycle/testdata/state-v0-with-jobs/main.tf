resource "beam_dataflow_job" "classic" {
  name                    = "classic"
  template_gcs_path       = "gs://example-bucket/classic-streaming"
  enable_streaming_engine = true
  max_workers             = 10
  min_workers             = 2
  worker_utilization_hint = 0.7
  machine_type            = "n2-standard-2"
  additional_experiments  = ["enable_google_cloud_profiler"]
  labels                  = { team = "data" }
  parameters              = { inputTopic = "projects/example-project/topics/orders" }
  triggers                = { digest = "1" }
}

resource "beam_flex_template_job" "flex" {
  name                         = "flex"
  container_spec_gcs_path      = "gs://example-bucket/flex-streaming.json"
  temp_location                = "gs://example-bucket/tmp"
  ip_configuration             = "WORKER_IP_PRIVATE"
  parameters                   = { window_size = "5m", maxNumWorkers = 4 }
  secret_parameters_wo         = { token = "example-token" }
  secret_parameters_wo_version = 1
  deletion_policy              = "PREVENT"
}

resource "beam_flex_template_job" "default_name" {
  container_spec_gcs_path = "gs://example-bucket/flex-streaming.json"
}

resource "beam_pipeline_job" "dataflow" {
  name        = "program"
  sdk         = "python"
  runner      = "dataflow"
  command     = ["./pipeline"]
  streaming   = true
  max_workers = 3
  parameters  = { message = "one" }
}

resource "beam_pipeline_job" "local" {
  sdk     = "go"
  command = ["true"]
}

resource "beam_dataflow_job" "finished_batch" {
  name              = "finished-batch"
  template_gcs_path = "gs://example-bucket/classic-batch"
  wait_until        = "done"
}

resource "beam_dataflow_snapshot" "kept" {
  job_name = beam_dataflow_job.classic.name
  ttl      = "7d"
}

resource "beam_flex_template_job" "interrupted_update" {
  name                    = "interrupted-update"
  container_spec_gcs_path = "gs://example-bucket/flex-streaming.json"
  parameters              = { version = "2" }
}

resource "beam_dataflow_job" "interrupted_create" {
  name              = "interrupted-create"
  template_gcs_path = "gs://example-bucket/classic-streaming"
}

resource "beam_dataflow_job" "imported_and_applied" {
  name              = "imported-and-applied"
  template_gcs_path = "gs://example-bucket/classic-streaming"
  parameters        = { topic = "orders" }
}

resource "beam_dataflow_job" "imported" {
  name              = "imported"
  template_gcs_path = "gs://example-bucket/classic-streaming"
  parameters        = { topic = "orders" }
}
