terraform import beam_flink_job.counter http://127.0.0.1:8081/counter
