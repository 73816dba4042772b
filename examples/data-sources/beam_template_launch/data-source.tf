data "beam_template_launch" "word_count" {
  name              = "word-count"
  template_gcs_path = "gs://dataflow-templates-us-central1/latest/Word_Count"

  parameters = {
    inputFile = "gs://dataflow-samples/shakespeare/kinglear.txt"
    output    = "gs://example-bucket/counts"
  }
}

output "url" {
  value = data.beam_template_launch.word_count.url
}

output "body" {
  value     = data.beam_template_launch.word_count.body
  sensitive = true
}
