# Takes a snapshot of a streaming job, and starts a second job from that state. Both then run, so
# that the second can be checked before the first is removed. See docs/guides/snapshots.md.

terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project = "example-project"
  region  = "us-central1"
}

locals {
  pipelines = "${path.module}/../pipelines/python"
}

resource "beam_pipeline_job" "blue" {
  name              = "ticks-blue"
  sdk               = "python"
  command           = ["python3", "streaming.py"]
  working_directory = local.pipelines
  runner            = "dataflow"
  streaming         = true
  temp_location     = "gs://example-bucket/temp"
}

resource "beam_dataflow_snapshot" "blue" {
  job_name = beam_pipeline_job.blue.name
  ttl      = "2d"
}

# Only a Java or Python program can be restored. A template cannot.
resource "beam_pipeline_job" "green" {
  name              = "ticks-green"
  sdk               = "python"
  command           = ["python3", "streaming.py"]
  working_directory = local.pipelines
  runner            = "dataflow"
  streaming         = true
  temp_location     = "gs://example-bucket/temp"

  create_from_snapshot = beam_dataflow_snapshot.blue.snapshot_id
}
