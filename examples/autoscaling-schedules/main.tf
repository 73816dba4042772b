# A streaming job that has more workers during working hours, and more again at the start of each month.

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
  enable_streaming_engine = true
  max_workers             = 10

  autoscaling_schedules = [
    {
      name        = "working-hours"
      crontab     = "0 8 * * 1-5"
      duration    = "10h"
      time_zone   = "Europe/Paris"
      min_workers = 5
      max_workers = 20
    },
    {
      name        = "month-start"
      crontab     = "0 0 1 * *"
      duration    = "24h"
      priority    = 1
      min_workers = 10
      max_workers = 50
    },
  ]
}
