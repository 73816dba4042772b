package dataflow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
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
	described, err := b.describeJob(ctx, b.kind, ref)
	if actualKind := described.observation.Kind; err == nil && actualKind != 0 && actualKind != b.kind {
		return result, fmt.Errorf("job %s was launched from a %s. Import it as a %s", ref.ID, actualKind, actualKind.Resource())
	}
	if err == nil && job.Type(described.Type) == job.Streaming { // the hash of a batch job is unused
		err = b.verifyHash(ctx, ref.Location, described, []string{ref.ID})
	}
	if err != nil {
		return result, err
	}
	result = b.convertToImport(b.kind, ref, described)
	if record := result.Record; record.State == job.Running && record.IsStreaming() && record.HasStreamingEngine() {
		schedules, err := b.ListSchedules(ctx, record.Ref()) // a job's description may omit them
		record.ApplySchedules(schedules)
		return result, err
	}
	return result, nil
}

func (d *Driver) convertToImport(kind options.Kind, ref job.Ref, described describedJob) ImportResult {
	observation, config := described.observation, described.observation.Config
	config[options.Name], config[options.Project] = described.Name, ref.Location.Project
	// For a region that does not exist, Dataflow answers with the jobs of us-central1.
	config[options.Region] = cmp.Or(described.Location, ref.Location.Region)
	if labels, ok := config[options.Labels].(map[string]any); ok {
		maps.DeleteFunc(labels, func(key string, value any) bool {
			defaultValue, ok := d.defaults.Labels[key]
			return ok && value == defaultValue
		})
		if len(labels) == 0 {
			delete(config, options.Labels)
		}
	}
	status, observed := convertStatus(ref, described.Job), observation.ObservedOptions
	status.Details = described.details
	status.Details.Config = removeScalingOptions(config)
	noSecrets := len(observation.SecretParameterNames) == 0 && observed.Maps[options.Parameters] != nil && !observed.Partial
	record := job.NewImportedRecord(d, options.Resolve(kind, config), status, noSecrets)
	return ImportResult{record, buildImportWarnings(record, observation)}
}

// buildImportWarnings lists what an import omitted, and the next launch would therefore lack.
func buildImportWarnings(record *job.Record, observation observe.Observation) []diagnostic.Diagnostic {
	var warnings []diagnostic.Diagnostic
	warn := func(predicate, detail string) { warnings = append(warnings, record.NewWarning(predicate, detail)) }
	const omitted, consequence = "has parameters that were not imported", ", or the job's next launch will lack it."
	if len(observation.SecretParameterNames) > 0 {
		reason, attribute := "These look like secrets", options.SecretParameters
		if observation.MayHaveWriteOnlyValues {
			reason = "This provider may have launched the job with write-only values. Any of these could be one"
			attribute = options.Parameters + " or to a write-only attribute"
		} else if record.Options.Kind == options.Program {
			attribute = options.Parameters
		}
		warn(omitted, reason+", so they are kept out of state: "+strings.Join(observation.SecretParameterNames, ", ")+
			". Add each to "+attribute+consequence)
	}
	if names := observation.InvalidParameterNames; len(names) > 0 {
		warn(omitted, "These cannot be used as the job shows them: "+strings.Join(names, ", ")+". Add each to the configuration"+consequence)
	}
	if observation.ObservedOptions.Partial && observation.SDK == options.Python {
		warn("may have parameters that were not imported", "A Python pipeline does not show the parameters that it reads with argparse. "+
			"Add any such to the configuration, or the job's next launch will lack them.")
	}
	if observation.ObservedOptions.Maps[options.Parameters] == nil {
		warn("does not show its options", "Dataflow shows them only once a job has started, so none were imported. "+
			"Write the template's path, the parameters and the options into the configuration, or import the job when it runs.")
	}
	return warnings
}

// ImportID refers to a job or a snapshot. An empty project or region defaults to the provider's.
type ImportID struct {
	Location job.Location
	// Key is an ID or a job's name.
	Key string
}

var importIDPatterns = []*regexp.Regexp{
	regexp.MustCompile(`^(?:.*/)?projects/(?P<project>[^/]+)/(?:locations|regions)/(?P<region>[^/]+)/(?:jobs|snapshots)/(?P<key>[^/?#]+)/?$`),
	regexp.MustCompile(`^(?:https?://)?console\.[^/]+/dataflow/(?:jobs|jobsDetail/locations)/(?P<region>[^/]+)/` +
		`(?:jobs/)?(?P<key>[^/;?#]+)[^?]*(?:\?(?P<query>[^#]*).*)?$`),
	regexp.MustCompile(`^(?P<project>[^/]+)/(?P<region>[^/]+)/(?P<key>[^/]+)$`),
	regexp.MustCompile(`^(?P<key>[^/]+)$`),
}

// ParseImportID parses an import ID.
func ParseImportID(id string) (ImportID, error) {
	for _, pattern := range importIDPatterns {
		match := pattern.FindStringSubmatch(strings.TrimSpace(id))
		if match == nil {
			continue
		}
		getGroup := func(name string) string {
			if i := pattern.SubexpIndex(name); i > 0 {
				return match[i]
			}
			return ""
		}
		query, _ := url.ParseQuery(getGroup("query")) // the parameters that parse are enough
		location := job.Location{Project: cmp.Or(getGroup("project"), query.Get("project")), Region: getGroup("region")}
		return ImportID{location, getGroup("key")}, nil
	}
	return ImportID{}, fmt.Errorf("%q is not understood. Use PROJECT/REGION/ID, a bare ID or a full resource name. "+
		"For a job, its name can stand for the ID, as in example-project/us-central1/orders, and its console URL works too", id)
}
