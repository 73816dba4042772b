# A change to the jar's content or to an option stops the job with a savepoint and restores it.
resource "beam_flink_job" "counter" {
  endpoint            = "http://127.0.0.1:8081"
  name                = "counter"
  jar                 = "target/counter.jar"
  parallelism         = 2
  savepoint_directory = "file:///var/flink/savepoints"

  flink      = { checkpointing_interval_ms = 1000, max_parallelism = 4 }
  parameters = { output = "/var/flink/output.txt" }
}
