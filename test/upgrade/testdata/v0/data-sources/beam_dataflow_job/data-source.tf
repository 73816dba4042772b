data "beam_dataflow_job" "orders" {
  name = "orders"
}

output "orders_state" {
  value = data.beam_dataflow_job.orders.state
}
