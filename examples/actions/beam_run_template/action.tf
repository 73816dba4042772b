variable "date" {
  type = string
}

# terraform apply -invoke=action.beam_run_template.backfill -var date=2026-01-31
action "beam_run_template" "backfill" {
  config {
    name              = "backfill-${var.date}"
    template_gcs_path = "gs://example-bucket/backfill"
    parameters        = { inputFiles = "gs://example-bucket/orders/${var.date}/*" }
    max_workers       = 20
  }
}
