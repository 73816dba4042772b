provider "beam" {
  project = "example-project"
}
