# terraform apply -invoke=action.beam_stop_job.orders
action "beam_stop_job" "orders" {
  config {
    name    = "orders"
    mode    = "drain"
    timeout = "30m"
  }
}
