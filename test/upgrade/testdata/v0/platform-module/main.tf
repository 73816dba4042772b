# A streaming job with a platform team's rules built in: private workers, a service account of its
# own, an owner label, and a size from a short menu. test.sh runs its tests against the simulator.

terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

locals {
  max_workers = { small = 2, medium = 10, large = 50 }
}

resource "beam_flex_template_job" "this" {
  name                    = var.name
  container_spec_gcs_path = var.template
  parameters              = var.parameters
  labels                  = { team = var.team }

  service_account_email = var.service_account_email
  subnetwork            = var.subnetwork
  ip_configuration      = "WORKER_IP_PRIVATE"

  # Streaming Engine lets a new size reach the running job.
  enable_streaming_engine = true
  max_workers             = local.max_workers[var.size]
}
