resource "beam_dataflow_job" "orders" {
  name              = "orders"
  template_gcs_path = "gs://example-bucket/templates/orders"
  temp_location     = "gs://example-bucket/temp"
}

import {
  to = beam_dataflow_job.orders
  id = "example-project/us-central1/orders"
}
