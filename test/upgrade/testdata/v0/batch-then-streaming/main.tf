# A batch job that another waits for: the streaming job is launched only once the backfill is done.
# If the backfill fails, so does the apply, and the streaming job is not launched.

terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project = "example-project"
  region  = "us-central1"
}

# Once done, it stays done: later applies run it again only if its options change.
resource "beam_dataflow_job" "backfill" {
  name              = "backfill"
  template_gcs_path = "gs://example-bucket/backfill"
  parameters        = { inputFiles = "gs://example-bucket/exports/*.avro" }
  wait_until        = "done"
}

resource "beam_dataflow_job" "orders" {
  name              = "orders"
  template_gcs_path = "gs://example-bucket/orders"
  parameters        = { inputTopic = "projects/example-project/topics/orders" }

  depends_on = [beam_dataflow_job.backfill]
}
