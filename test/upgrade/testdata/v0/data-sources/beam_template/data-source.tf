data "beam_template" "orders" {
  gcs_path = "gs://example-bucket/orders"
}

# The job is updated whenever a build overwrites the template.
resource "beam_dataflow_job" "orders" {
  name              = "orders"
  template_gcs_path = data.beam_template.orders.gcs_path
  parameters        = { inputTopic = "projects/example-project/topics/orders" }
  triggers          = { template = data.beam_template.orders.digest }
}

output "required_parameters" {
  value = [for parameter in data.beam_template.orders.parameters : parameter.name if !parameter.optional]
}
