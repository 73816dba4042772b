output "job_id" {
  description = "The ID of the current job."
  value       = beam_flex_template_job.this.job_id
}

output "console_url" {
  description = "The job's page in the Google Cloud console."
  value       = beam_flex_template_job.this.console_url
}
