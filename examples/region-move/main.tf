terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project = "example-project"
}

variable "regions" {
  type    = set(string)
  default = ["us-central1"]
}

variable "stable_for" {
  type    = string
  default = "5m"
}

resource "beam_flex_template_job" "clicks" {
  for_each = var.regions

  name   = "clicks"
  region = each.key
  image  = "us-docker.pkg.dev/example-project/beam/clicks-streaming:1.0"
  sdk    = "python"

  health_check = { stable_for = var.stable_for }
}
