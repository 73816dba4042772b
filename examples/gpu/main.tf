# A streaming job with one NVIDIA L4 GPU on each worker.

terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project = "example-project"
  region  = "us-central1"
}

resource "beam_flex_template_job" "inference" {
  name                    = "inference"
  container_spec_gcs_path = "gs://example-bucket/clicks.json"
  parameters              = { input_topic = "projects/example-project/topics/clicks" }

  # L4 GPUs need a G2 machine type, and an image that has the CUDA libraries.
  machine_type        = "g2-standard-4"
  sdk_container_image = "us-docker.pkg.dev/example-project/beam/inference:1.0"
  disk_size_gb        = 50

  service_options = {
    worker_accelerator = { type = "nvidia-l4", count = 1 }

    # A single Python process loads the model into the GPU's memory once.
    use_multiple_sdk_containers = false
  }
}
