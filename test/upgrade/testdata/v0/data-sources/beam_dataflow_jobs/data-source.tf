data "beam_dataflow_jobs" "active" {
  state = "active"
}

output "active_job_names" {
  value = data.beam_dataflow_jobs.active.jobs[*].name
}
