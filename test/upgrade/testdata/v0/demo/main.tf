terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

variable "simulator" {
  description = "The URL of a running dataflow-sim."
  type        = string
}

variable "wordcount" {
  description = "The path of the built Go word count."
  type        = string
}

variable "window" {
  type    = string
  default = "1m"
}

variable "max_workers" {
  type    = number
  default = 5
}

provider "beam" {
  project                  = "example-project"
  access_token             = "simulated"
  dataflow_custom_endpoint = "${var.simulator}/v1b3/"
  storage_custom_endpoint  = "${var.simulator}/storage/v1/"
}

resource "beam_dataflow_job" "orders" {
  name                    = "orders"
  template_gcs_path       = "gs://example-bucket/orders"
  enable_streaming_engine = true
  max_workers             = var.max_workers

  parameters = {
    inputTopic = "projects/example-project/topics/orders"
    windowSize = var.window
  }
}

resource "beam_flex_template_job" "clicks" {
  name                    = "clicks"
  container_spec_gcs_path = "gs://example-bucket/clicks.json"

  parameters = {
    input_topic = "projects/example-project/topics/clicks"
    window_size = var.window
  }
}

# This one is real: it runs on Beam's direct runner, on this machine.
resource "beam_pipeline_job" "wordcount" {
  sdk     = "go"
  command = [var.wordcount]

  parameters = {
    input  = "input.txt"
    output = "counts.txt"
  }

  triggers = { input = filesha256("input.txt") }
}
