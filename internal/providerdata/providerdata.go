// Package providerdata holds what a configured provider passes to its resources and data sources.
package providerdata

import (
	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/backend/flink"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
)

// Data is the configured provider.
type Data struct {
	Defaults job.Defaults
	Executor *lifecycle.Executor
	// Dataflow serves what only Dataflow has: lists, templates and snapshot resources.
	Dataflow *dataflow.Driver
	// Flink serves the import of a Flink job.
	Flink *flink.Driver
}
