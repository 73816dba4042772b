resource "beam_dataflow_snapshot" "orders" {
  job_name = "orders"
  ttl      = "7d"

  # A new value takes a new snapshot.
  triggers = { release = "1.4.0" }
}
