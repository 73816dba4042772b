terraform import beam_yaml_job.errors example-project/us-central1/errors
