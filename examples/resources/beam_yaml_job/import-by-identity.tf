import {
  to = beam_yaml_job.errors
  identity = {
    project = "example-project"
    region  = "us-central1"
    job_id  = "2027-01-04_10_00_00-1234567890123456789"
  }
}
