terraform {
  required_providers {
    beam   = { source = "terraform.local/local/beam" }
    google = { source = "hashicorp/google" }
  }
}

variable "bucket" {
  type = string
}

variable "scheduler_service_account" {
  description = "Needs roles/dataflow.admin, and roles/iam.serviceAccountUser on the workers' service account."
  type        = string
}

data "beam_template_launch" "word_count" {
  name              = "nightly-word-count"
  template_gcs_path = "gs://dataflow-templates-us-central1/latest/Word_Count"
  temp_location     = "gs://${var.bucket}/tmp"
  max_workers       = 5

  parameters = {
    inputFile = "gs://dataflow-samples/shakespeare/kinglear.txt"
    output    = "gs://${var.bucket}/counts"
  }
}

resource "google_cloud_scheduler_job" "word_count" {
  name     = "nightly-word-count"
  schedule = "0 2 * * *"

  http_target {
    http_method = "POST"
    uri         = data.beam_template_launch.word_count.url
    body        = base64encode(data.beam_template_launch.word_count.body)
    headers     = { "Content-Type" = "application/json" }

    oauth_token {
      service_account_email = var.scheduler_service_account
    }
  }
}
