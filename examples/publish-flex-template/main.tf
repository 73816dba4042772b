terraform {
  required_providers {
    beam   = { source = "terraform.local/local/beam" }
    google = { source = "hashicorp/google" }
  }
}

variable "bucket" {
  type = string
}

variable "image" {
  type    = string
  default = "us-central1-docker.pkg.dev/example-project/pipelines/orders:1.4.0"
}

data "beam_flex_template_spec" "orders" {
  image    = var.image
  sdk      = "python"
  metadata = file("${path.module}/metadata.json")
}

# Each version of the spec has its own path, so a new spec updates the job.
resource "google_storage_bucket_object" "spec" {
  bucket          = var.bucket
  name            = "templates/orders-${substr(sha256(data.beam_flex_template_spec.orders.json), 0, 12)}.json"
  content         = data.beam_flex_template_spec.orders.json
  deletion_policy = "ABANDON"
}

resource "beam_flex_template_job" "orders" {
  name                    = "orders"
  container_spec_gcs_path = "gs://${var.bucket}/${google_storage_bucket_object.spec.output_name}"

  parameters = {
    topic = "projects/example-project/topics/orders"
  }
}
