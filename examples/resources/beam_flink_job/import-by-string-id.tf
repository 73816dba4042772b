import {
  to = beam_flink_job.counter
  id = "http://127.0.0.1:8081/counter"
}
