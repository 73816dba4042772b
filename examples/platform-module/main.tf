# A streaming job with an owner label and a size from a short menu. The network and the identity come from the
# default_options of the provider that the platform team configures. test.sh runs its tests against the simulator.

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

  # Null selects the provider's default.
  service_account_email = var.service_account_email

  # Streaming Engine lets a new size reach the running job.
  enable_streaming_engine = true
  max_workers             = local.max_workers[var.size]

  lifecycle {
    postcondition {
      condition     = try(self.effective_options.ip_configuration, "") == "WORKER_IP_PRIVATE"
      error_message = "The provider's default_options must make workers private."
    }
  }
}
