terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

variable "project" {
  type = string
}

variable "bucket" {
  type = string
}

provider "beam" {
  project = var.project
  region  = "us-central1"
}

resource "beam_dataflow_job" "word_count" {
  name              = "word-count"
  template_gcs_path = "gs://dataflow-templates-us-central1/latest/Word_Count"
  temp_location     = "gs://${var.bucket}/temp"
  wait_until        = "done"

  parameters = {
    inputFile = "gs://dataflow-samples/shakespeare/kinglear.txt"
    output    = "gs://${var.bucket}/counts"
  }
}

output "state" {
  value = beam_dataflow_job.word_count.state
}
