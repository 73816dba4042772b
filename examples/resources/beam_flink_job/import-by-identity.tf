import {
  to = beam_flink_job.counter
  identity = {
    endpoint = "http://127.0.0.1:8081"
    job_id   = "a90a22a6159449bb88cb36b800000001"
  }
}
