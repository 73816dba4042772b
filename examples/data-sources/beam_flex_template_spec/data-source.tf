data "beam_flex_template_spec" "orders" {
  image       = "us-central1-docker.pkg.dev/example-project/pipelines/orders:1.4.0"
  sdk         = "python"
  max_workers = 10

  metadata = jsonencode({
    name      = "Orders"
    streaming = true
    parameters = [
      { name = "topic", label = "Topic", helpText = "The Pub/Sub topic to read." },
    ]
  })
}

output "spec" {
  value = data.beam_flex_template_spec.orders.json
}
