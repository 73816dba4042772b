project = "example-project"
bucket  = "example-bucket"
