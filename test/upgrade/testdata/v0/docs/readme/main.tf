terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

resource "beam_flex_template_job" "orders" {
  project                 = "example-project"
  name                    = "orders"
  container_spec_gcs_path = "gs://example-bucket/orders.json"
  enable_streaming_engine = true
  max_workers             = 10
  parameters              = { inputTopic = "projects/example-project/topics/orders" }
}
