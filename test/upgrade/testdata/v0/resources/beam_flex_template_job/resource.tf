resource "beam_flex_template_job" "clicks" {
  name                    = "clicks"
  container_spec_gcs_path = "gs://example-bucket/clicks.json"
  machine_type            = "e2-standard-4"
  max_workers             = 10

  parameters = {
    input_topic = "projects/example-project/topics/clicks"
    window_size = "5m"
  }

  # Drain for up to half an hour, then cancel.
  on_delete = "drain_then_cancel"
  timeouts {
    delete = "30m"
  }
}
