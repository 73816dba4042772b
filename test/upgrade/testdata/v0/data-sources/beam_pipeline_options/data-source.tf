data "beam_pipeline_options" "nightly" {
  sdk              = "java"
  runner           = "dataflow"
  temp_location    = "gs://example-bucket/temp"
  max_workers      = 20
  ip_configuration = "WORKER_IP_PRIVATE"
  parameters       = { inputFiles = "gs://example-bucket/exports/*.avro" }
}

# ["--project=example-project", ..., "--maxNumWorkers=20", "--usePublicIps=false", ...]
output "arguments" {
  value = data.beam_pipeline_options.nightly.args
}
