# With this token, a run that forgets the simulator cannot launch a real job.
provider "beam" {
  project      = "example-project"
  access_token = "simulated"

  default_options = {
    service_account_email = "dataflow-worker@example-project.iam.gserviceaccount.com"
    subnetwork            = "regions/us-central1/subnetworks/dataflow"
    ip_configuration      = "WORKER_IP_PRIVATE"
  }
}

variables {
  name       = "clicks"
  team       = "web"
  template   = "gs://example-bucket/clicks.json"
  parameters = { input_topic = "projects/example-project/topics/clicks" }
}

run "refuses_an_unknown_size" {
  command = plan

  variables {
    size = "huge"
  }

  expect_failures = [var.size]
}

run "launch" {
  assert {
    condition     = beam_flex_template_job.this.state == "JOB_STATE_RUNNING"
    error_message = "The job is not running."
  }

  assert {
    condition     = beam_flex_template_job.this.effective_labels.team == "web"
    error_message = "The job lacks its team's label."
  }

  assert {
    condition     = beam_flex_template_job.this.effective_options.subnetwork == "regions/us-central1/subnetworks/dataflow"
    error_message = "The job is not in the provider's default subnetwork."
  }
}

run "resize" {
  variables {
    size = "large"

    # OpenTofu cannot read an earlier run in a condition.
    job_before = run.launch.job_id
  }

  assert {
    condition     = output.job_id == var.job_before
    error_message = "A new size must reach the running job."
  }
}

run "new_parameter" {
  variables {
    parameters = { input_topic = "projects/example-project/topics/clicks", window_size = "5m" }
    job_before = run.resize.job_id
  }

  assert {
    condition     = output.job_id != var.job_before
    error_message = "A new parameter must update the job, which gives it a new ID."
  }
}
