# terraform apply -invoke=action.beam_resume_job.backfill
action "beam_resume_job" "backfill" {
  config {
    name = "backfill"
  }
}
