package lifecycle

import (
	"fmt"
	"sync"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
)

// renameDetector finds a plan that destroys one resource and creates another with the same job name. Terraform
// does not order the two, so the launch can fail on the name after the old job has been stopped.
type renameDetector struct {
	mutex sync.Mutex
	// destroyed and created are keyed by name and location.
	destroyed map[job.Ref]*job.Record
	created   map[job.Ref]string
}

// reset discards the entries of a plan that is being applied. `terraform test` uses one configured provider for all its plans.
func (d *renameDetector) reset() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.destroyed, d.created = nil, nil
}

// add registers a destroyed job, or else a creation of resourceType. It returns an error if ref has both.
func (d *renameDetector) add(ref job.Ref, destroyed *job.Record, resourceType string) []diagnostic.Diagnostic {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.destroyed == nil {
		d.destroyed, d.created = map[job.Ref]*job.Record{}, map[job.Ref]string{}
	}
	if ref.ID = ""; destroyed != nil {
		d.destroyed[ref] = destroyed
	} else {
		d.created[ref] = resourceType
	}
	record, createdType := d.destroyed[ref], d.created[ref]
	if record == nil || createdType == "" {
		return nil
	}
	advice := fmt.Sprintf("If the resource or its for_each key was renamed, add a moved block, which keeps the job running:\n\n"+
		"  moved {\n    from = %[1]s.OLD_NAME\n    to   = %[1]s.NEW_NAME\n  }\n\nOtherwise, apply", createdType)
	if createdType != record.Options.ResourceType() {
		advice = "Apply"
	}
	return record.NewErrors("is both destroyed and created",
		"One resource of this plan destroys the job, and another launches a job with its name. Terraform runs them concurrently, so the pipeline could end up stopped.",
		advice+" the destroy first, or give the new job another name.")
}
