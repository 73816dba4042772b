name                  = "clicks"
team                  = "web"
template              = "gs://example-bucket/clicks.json"
parameters            = { input_topic = "projects/example-project/topics/clicks" }
service_account_email = "clicks-worker@example-project.iam.gserviceaccount.com"
subnetwork            = "regions/us-central1/subnetworks/dataflow"
