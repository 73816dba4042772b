resource "beam_yaml_job" "errors" {
  name        = "errors"
  max_workers = 5

  pipeline = <<-YAML
    pipeline:
      type: chain
      transforms:
        - type: ReadFromPubSub
          config:
            topic: "{{ input_topic }}"
            format: STRING
        - type: Filter
          config:
            language: python
            keep: "'ERROR' in payload"
        - type: LogForTesting
    options:
      streaming: true
  YAML

  jinja_variables = {
    input_topic = "projects/example-project/topics/logs"
  }
}
