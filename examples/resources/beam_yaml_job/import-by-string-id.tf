import {
  to = beam_yaml_job.errors
  id = "example-project/us-central1/errors"
}
