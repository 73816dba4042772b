terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project        = "example-project"
  region         = "us-central1"
  default_labels = { team = "data" }
}
