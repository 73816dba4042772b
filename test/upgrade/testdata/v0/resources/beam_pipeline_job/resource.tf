locals {
  pipelines = "${path.module}/../../pipelines/python"
}

# A streaming job on Dataflow. An edit to the code updates it.
resource "beam_pipeline_job" "ticks" {
  name              = "ticks"
  sdk               = "python"
  command           = ["python3", "streaming.py"]
  working_directory = local.pipelines

  runner        = "dataflow"
  streaming     = true
  temp_location = "gs://example-bucket/temp"
  max_workers   = 2

  parameters = { message = "tick" }
  triggers   = { code = filesha256("${local.pipelines}/streaming.py") }
}

# Without a runner, the pipeline runs once on this machine and needs no cloud account.
resource "beam_pipeline_job" "word_count" {
  sdk               = "python"
  command           = ["python3", "wordcount.py"]
  working_directory = local.pipelines

  parameters = {
    input  = "../input.txt"
    output = abspath("counts.txt")
  }
}
