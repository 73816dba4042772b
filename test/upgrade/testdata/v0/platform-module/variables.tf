variable "name" {
  description = "The job's name."
  type        = string
}

variable "team" {
  description = "The team that owns the job, for its label."
  type        = string
}

variable "template" {
  description = "The gs:// path of the Flex template's spec file."
  type        = string
}

variable "parameters" {
  description = "The template's parameters."
  type        = map(string)
  default     = {}
}

variable "service_account_email" {
  description = "The identity of the workers."
  type        = string
  nullable    = false
}

variable "subnetwork" {
  description = "The workers' subnetwork, which needs Private Google Access."
  type        = string
  nullable    = false
}

variable "size" {
  description = "How far the job may scale: small, medium or large."
  type        = string
  default     = "small"

  validation {
    condition     = contains(["small", "medium", "large"], var.size)
    error_message = "The size must be small, medium or large."
  }
}
