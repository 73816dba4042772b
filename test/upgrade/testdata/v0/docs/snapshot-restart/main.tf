resource "beam_dataflow_snapshot" "orders" {
  job_name = "orders" # not a reference to the job, which would make a cycle
  triggers = { restart = "1" }
}

resource "beam_pipeline_job" "orders" {
  name                 = "orders"
  create_from_snapshot = beam_dataflow_snapshot.orders.snapshot_id

  sdk           = "python"
  command       = ["python3", "streaming.py"]
  runner        = "dataflow"
  streaming     = true
  temp_location = "gs://example-bucket/temp"
}
