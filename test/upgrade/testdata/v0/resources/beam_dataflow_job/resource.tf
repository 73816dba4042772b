resource "beam_dataflow_job" "orders" {
  name              = "orders"
  template_gcs_path = "gs://example-bucket/orders"
  temp_location     = "gs://example-bucket/temp"

  # With Streaming Engine, a new limit reaches the running job.
  enable_streaming_engine = true
  max_workers             = 10

  parameters = {
    inputTopic = "projects/example-project/topics/orders"
    windowSize = "5m"
  }
}
