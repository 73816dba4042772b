# terraform apply -invoke=action.beam_snapshot_job.orders
action "beam_snapshot_job" "orders" {
  config {
    name        = "orders"
    ttl         = "3d"
    description = "Before the schema migration"
  }
}
