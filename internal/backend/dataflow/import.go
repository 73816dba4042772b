package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"strings"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// A job ID starts with its date, and a name cannot start with a digit.
var jobIDPattern = regexp.MustCompile(`^\d`)

// ImportResult is a job as an import stores it. Record is nil if there is none.
type ImportResult struct {
	Record      *job.Record
	Diagnostics []diagnostic.Diagnostic
}

// ImportJob reads the job that id refers to, or the job that has replaced it.
func (d *Driver) ImportJob(ctx context.Context, kind options.Kind, id ImportID) (ImportResult, error) {
	location, err := d.defaults.ResolveLocation(id.Location, nil)
	if err != nil {
		return ImportResult{}, err
	}
	ref := job.Ref{ID: id.Key, Location: location}
	if !jobIDPattern.MatchString(id.Key) {
		status, err := d.FindJobByName(ctx, job.Ref{Name: id.Key, Location: location})
		if err != nil {
			return ImportResult{}, err
		}
		ref = status.Ref
	}
	result, err := (&jobBackend{Driver: d, kind: kind}).readImport(ctx, ref)
	return result, omitServiceText(err)
}

func (b *jobBackend) readImport(ctx context.Context, ref job.Ref) (result ImportResult, err error) {
	chain, response, err := b.followReplacements(ctx, ref, nil)
	if ref.ID = chain[len(chain)-1]; err != nil {
		return result, err
	}
	if response == nil {
		return result, fmt.Errorf("there is no job %s in project %s, region %s. For a job elsewhere, use PROJECT/REGION/ID",
			ref.ID, ref.Location.Project, ref.Location.Region)
	}
	description, err := b.client.DescribeJob(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil {
		return result, err
	}
	verified := &job.Details{}
	if job.Type(description.Type) == job.Streaming { // the hash of a batch job is unused
		if verified, err = b.verifyDetails(ctx, ref.Location, description, []string{ref.ID}); err != nil {
			return result, err
		}
	}
	result, actualKind := b.convertToImport(b.kind, ref, description, verified.Hash)
	if actualKind != 0 && actualKind != b.kind {
		return ImportResult{}, fmt.Errorf("job %s was launched from a %s. Import it as a %s", ref.ID, actualKind, actualKind.Resource())
	}
	if record := result.Record; record.State == job.Running && record.IsStreaming() && record.HasStreamingEngine() {
		schedules, err := b.ListSchedules(ctx, record.Ref()) // a job's description may omit them
		record.ApplySchedules(schedules)
		return result, err
	}
	return result, nil
}

// convertToImport also returns the kind that description shows, or zero. The result is empty for a job of another kind.
func (d *Driver) convertToImport(kind options.Kind, ref job.Ref, description *api.Job, hash options.LaunchHash) (ImportResult, options.Kind) {
	fields := convertToFields(description)
	if actualKind := observe.DetectKind(fields); actualKind != 0 && actualKind != kind.GetLaunchKind() {
		return ImportResult{}, actualKind
	}
	observation := observe.ReadJob(fields, kind)
	config, observed := observation.Config, observation.ObservedOptions
	config[options.Name], config[options.Project] = description.Name, ref.Location.Project
	// For a region that does not exist, Dataflow answers with the jobs of us-central1.
	config[options.Region] = cmp.Or(description.Location, ref.Location.Region)
	if labels, ok := config[options.Labels].(map[string]any); ok {
		maps.DeleteFunc(labels, func(key string, value any) bool {
			defaultValue, ok := d.defaults.Labels[key]
			return ok && value == defaultValue
		})
		if len(labels) == 0 {
			delete(config, options.Labels)
		}
	}
	status := convertStatus(ref, description)
	status.Details = &job.Details{
		Observed: observed, Config: removeScalingOptions(config), Hash: hash,
		Labels: FilterUserLabels(description.Labels), StreamingEngine: observe.ShowsStreamingEngine(fields),
	}
	noSecrets := len(observation.SecretParameterNames) == 0 && observed.Maps[options.Parameters] != nil && !observed.Partial
	record := job.NewImportedRecord(d, options.Resolve(kind, config), status, noSecrets)
	return ImportResult{record, buildImportWarnings(record, observation)}, observation.Kind
}

// buildImportWarnings lists what an import omitted, and the next launch would therefore lack.
func buildImportWarnings(record *job.Record, observation observe.Observation) []diagnostic.Diagnostic {
	var warnings []diagnostic.Diagnostic
	if len(observation.SecretParameterNames) > 0 {
		attribute := options.SecretParameters
		if record.Options.Kind == options.Program {
			attribute = options.Parameters
		}
		reason := "These look like secrets"
		if observation.MayHaveWriteOnlyValues {
			reason, attribute = "This provider may have launched the job with write-only values. Any of these could be one", options.Parameters+" or to a write-only attribute"
		}
		warnings = append(warnings, record.NewWarning("has parameters that were not imported", reason+", so they are kept out of state: "+
			strings.Join(observation.SecretParameterNames, ", ")+". Add each to "+attribute+", or the job's next launch will lack it."))
	}
	if len(observation.InvalidParameterNames) > 0 {
		warnings = append(warnings, record.NewWarning("has parameters that were not imported", "These cannot be used as the job shows them: "+
			strings.Join(observation.InvalidParameterNames, ", ")+". Add each to the configuration, or the job's next launch will lack it."))
	}
	if observation.ObservedOptions.Partial && observation.SDK == options.Python {
		warnings = append(warnings, record.NewWarning("may have parameters that were not imported", "A Python pipeline does not show the parameters "+
			"that it reads with argparse. Add any such to the configuration, or the job's next launch will lack them."))
	}
	if observation.ObservedOptions.Maps[options.Parameters] == nil {
		warnings = append(warnings, record.NewWarning("does not show its options", "Dataflow shows them only once a job has started, "+
			"so none were imported. Write the template's path, the parameters and the options into the configuration, or import the job when it runs."))
	}
	return warnings
}
