terraform {
  required_providers {
    beam = { source = "terraform.local/local/beam" }
  }
}

variable "endpoint" {
  description = "The URL of the Flink cluster."
  type        = string
}

variable "jar" {
  description = "The path of the jar built from examples/pipelines/flink."
  type        = string
}

variable "release" {
  type    = string
  default = "v1"
}

variable "defect" {
  description = "NONE, RENAMED_STEP, CHANGED_CODER or THROWS."
  type        = string
  default     = "NONE"
}

variable "parallelism" {
  type    = number
  default = 1
}

resource "beam_flink_job" "counter" {
  endpoint            = var.endpoint
  name                = "counter"
  jar                 = var.jar
  parallelism         = var.parallelism
  savepoint_directory = "file://${abspath("savepoints")}"

  flink = { checkpointing_interval_ms = 1000, max_parallelism = 4 }

  parameters = {
    output  = abspath("output.txt")
    release = var.release
    defect  = var.defect
  }
}
