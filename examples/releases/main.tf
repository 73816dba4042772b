terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project = "example-project"
}

variable "release" {
  description = "The tag of the pipeline's image."
  type        = string
}

variable "strategy" {
  type    = string
  default = "update"
}

variable "desired_state" {
  type    = string
  default = "running"
}

variable "stable_for" {
  type    = string
  default = "5m"
}

resource "beam_flex_template_job" "clicks" {
  name  = "clicks"
  image = "us-docker.pkg.dev/example-project/beam/clicks-streaming:${var.release}"
  sdk   = "python"

  health_check  = { stable_for = var.stable_for }
  rollout       = { strategy = var.strategy }
  desired_state = var.desired_state
}
