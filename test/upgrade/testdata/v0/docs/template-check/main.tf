data "beam_template" "orders" {
  gcs_path = "gs://example-bucket/templates/orders.json"
}

resource "beam_flex_template_job" "orders" {
  name                    = "orders"
  container_spec_gcs_path = data.beam_template.orders.gcs_path
  triggers                = { code = data.beam_template.orders.digest }
}
