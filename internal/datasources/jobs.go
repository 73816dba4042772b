package datasources

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/providerdata"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

func buildJobsSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The Dataflow jobs in a region. Dataflow lists a job for 30 days after it terminates.",
		Attributes: addLocationAttributes(map[string]schema.Attribute{
			"name": schema.StringAttribute{Optional: true, MarkdownDescription: "Only jobs of exactly this name."},
			"state": schema.StringAttribute{
				Optional: true, MarkdownDescription: "Only jobs in this state: " + dataflow.StateFilterHelp + ". Default: `all`.",
				Validators: validators.Parses(dataflow.StateFilterHelp, dataflow.ParseStateFilter),
			},
			"jobs": schema.ListNestedAttribute{
				Computed: true, MarkdownDescription: "The jobs, newest first.",
				NestedObject: schema.NestedAttributeObject{Attributes: buildListedJobAttributes()},
			},
		}),
	}
}

func readJobs(ctx context.Context, provider *providerdata.Data, config options.Config) (options.Config, diagnostics) {
	var listed []dataflow.Summary
	location, computed, err := resolveLocation(provider.Defaults, config)
	if err == nil {
		query := dataflow.Query{Location: location, State: config.Text("state"), Name: config.Text("name")}
		listed, err = provider.Dataflow.ListJobSummaries(ctx, query)
	}
	if err != nil {
		return nil, newReadError("", "Unable to list jobs", err)
	}
	var jobs []any
	for _, summary := range listed {
		jobs = append(jobs, convertListedJob(summary))
	}
	computed["jobs"] = jobs
	return computed, nil
}

// resolveLocation returns the location to look in, and the attributes of it that config omits.
func resolveLocation(defaults job.Defaults, config options.Config) (job.Location, options.Config, error) {
	location, err := defaults.ResolveLocation(job.Location{Project: config.Text(options.Project), Region: config.Text(options.Region)}, nil)
	computed := options.Config{options.Project: location.Project, options.Region: location.Region}
	maps.DeleteFunc(computed, func(name string, _ any) bool { return config[name] != nil })
	return location, computed, err
}

func addLocationAttributes(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	for name, rule := range map[string]options.Rule{options.Project: options.ProjectRule, options.Region: options.RegionRule} {
		attributes[name] = schema.StringAttribute{
			Optional: true, Computed: true, Validators: validators.Rule(rule),
			MarkdownDescription: "The " + name + " to look in. Default: the provider's.",
		}
	}
	return attributes
}

func buildJobSchema() schema.Schema {
	attributes := addLocationAttributes(buildListedJobAttributes())
	attributes["name"] = schema.StringAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "The job's name. It means the active job of that name, or else the one launched last. Set this or `job_id`.",
	}
	attributes["job_id"] = schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: "The job's ID. Set this or `name`."}
	attributes["id"] = tf.BuildOutput("The same as `job_id`.")
	attributes["replaced_by_job_id"] = tf.BuildOutput("The job that an update replaced this one with.")
	attributes["labels"] = schema.MapAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The job's labels, without those that Google's tools and this provider add.",
	}
	return schema.Schema{MarkdownDescription: "One Dataflow job, by name or by ID.", Attributes: attributes}
}

func validateJob(config options.Config) diagnostics {
	isUnknown := config["name"] == options.Unknown{} || config["job_id"] == options.Unknown{}
	if isUnknown || (strings.TrimSpace(config.Text("name")) == "") != (strings.TrimSpace(config.Text("job_id")) == "") {
		return nil
	}
	const detail = `Exactly one of them must be set and not blank, such as name = "orders".`
	return diagnostics{diagnostic.NewError("Set name or job_id", detail).WithAttribute("name")}
}

func readJob(ctx context.Context, provider *providerdata.Data, config options.Config) (options.Config, diagnostics) {
	name, id := config.Text("name"), config.Text("job_id")
	var summary dataflow.Summary
	location, computed, err := resolveLocation(provider.Defaults, config)
	if err == nil {
		ref := job.Ref{ID: strings.TrimSpace(id), Name: strings.TrimSpace(name), Location: location}
		summary, err = provider.Dataflow.GetJobSummary(ctx, ref)
	}
	if err != nil {
		return nil, newReadError("", fmt.Sprintf("Unable to read job %q", cmp.Or(name, id)), err)
	}
	maps.Copy(computed, convertListedJob(summary))
	computed["id"], computed["replaced_by_job_id"] = computed["job_id"], tf.NullIfEmpty(summary.ReplacedByJobID)
	if summary.Labels != nil {
		labels := map[string]any{}
		for key, value := range summary.Labels {
			labels[key] = value
		}
		computed["labels"] = labels
	}
	return computed, nil
}

// buildListedJobAttributes returns what a job list shows of each job.
func buildListedJobAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"job_id":      tf.BuildOutput("The job's ID."),
		"name":        tf.BuildOutput("The job's name."),
		"state":       tf.BuildOutput("The job's state, such as `JOB_STATE_RUNNING`."),
		"type":        tf.BuildOutput("`JOB_TYPE_STREAMING` or `JOB_TYPE_BATCH`. Null while a Flex job is queued."),
		"create_time": tf.BuildOutput("When the job was launched, in RFC 3339 form."),
		"sdk_version": tf.BuildOutput("The version of the Beam SDK that built the job."),
		"console_url": tf.BuildOutput("The job's page in the Google Cloud console."),
	}
}

func convertListedJob(summary dataflow.Summary) map[string]any {
	return map[string]any{
		"job_id": tf.NullIfEmpty(summary.ID), "name": tf.NullIfEmpty(summary.Name), "state": tf.NullIfEmpty(string(summary.State)),
		"type": tf.NullIfEmpty(string(summary.Type)), "create_time": tf.NullIfEmpty(summary.CreateTime),
		"sdk_version": tf.NullIfEmpty(summary.SDKVersion), "console_url": tf.NullIfEmpty(summary.ConsoleURL),
	}
}
