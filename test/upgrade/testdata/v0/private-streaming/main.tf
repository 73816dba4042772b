# A streaming job whose workers have no public addresses, on a Shared VPC, with its state encrypted
# by your own key. The roles that this needs are in docs/guides/authentication.md.

terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

provider "beam" {
  project = "example-project"
  region  = "us-central1"
}

resource "beam_flex_template_job" "clicks" {
  name                    = "clicks"
  container_spec_gcs_path = "gs://example-bucket/clicks.json"
  parameters              = { input_topic = "projects/example-project/topics/clicks" }
  service_account_email   = "clicks-worker@example-project.iam.gserviceaccount.com"

  # The subnetwork needs Private Google Access. Its self link names the host project.
  ip_configuration = "WORKER_IP_PRIVATE"
  subnetwork       = "https://www.googleapis.com/compute/v1/projects/example-host/regions/us-central1/subnetworks/dataflow"

  # The key is in the job's region. It does not cover these folders: give their bucket a default key.
  kms_key_name     = "projects/example-project/locations/us-central1/keyRings/data/cryptoKeys/clicks"
  temp_location    = "gs://example-bucket/temp"
  staging_location = "gs://example-bucket/staging"

  enable_streaming_engine = true
  min_workers             = 2
  max_workers             = 20
}
