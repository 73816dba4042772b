package resources

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// The attributes that only the provider sets.
const (
	idAttribute             = "id"
	jobIDAttribute          = "job_id"
	stateAttribute          = "state"
	typeAttribute           = "type"
	labelsAttribute         = "effective_labels"
	optionsAttribute        = "effective_options"
	urlAttribute            = "console_url"
	jobNameAttribute        = "job_name"
	plannedActionAttribute  = "planned_action"
	templateDigestAttribute = "template_digest"
	savepointPathAttribute  = "savepoint_path"
	retiringJobsAttribute   = "retiring_job_ids"
)

var outputAttributes = map[string]schema.Attribute{
	idAttribute:    schema.StringAttribute{Computed: true, MarkdownDescription: "The same as `job_id`."},
	jobIDAttribute: schema.StringAttribute{Computed: true, MarkdownDescription: "The ID of the current job. An update changes it."},
	stateAttribute: schema.StringAttribute{Computed: true, MarkdownDescription: "The job's state, such as `JOB_STATE_RUNNING`."},
	typeAttribute:  schema.StringAttribute{Computed: true, MarkdownDescription: "`JOB_TYPE_STREAMING` or `JOB_TYPE_BATCH`, once the service reports it."},
	urlAttribute:   schema.StringAttribute{Computed: true, MarkdownDescription: "The job's page in the Google Cloud console, or in Flink's web UI."},
	jobNameAttribute: schema.StringAttribute{
		Computed: true, MarkdownDescription: "The current job's name in the service. It differs from `name` after a `parallel` rollout.",
	},
	plannedActionAttribute: schema.StringAttribute{
		Computed: true,
		MarkdownDescription: "What the plan does to the job: `launch`, `none` (state only), `wait`, `scale`, `update`, `relaunch` (without pipeline state), " +
			"`rerun` (a batch job) or `stop`. A plan without changes keeps the previous value.",
	},
	templateDigestAttribute: schema.StringAttribute{
		Computed: true, MarkdownDescription: "The template's digest, if `triggers` holds it. An apply fails if the template has changed since the plan.",
	},
	savepointPathAttribute: schema.StringAttribute{
		Computed: true, MarkdownDescription: "The savepoint or checkpoint that the running job started from, or that the stopped job left.",
	},
	retiringJobsAttribute: schema.ListAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The resource's other active jobs, during and after a parallel rollout. A destroy stops them too. Null if there are none.",
	},
	optionsAttribute: schema.MapAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The job's value of each option that the provider's `default_options` takes, whether it is a default or the resource's own. " +
			"Lists and maps are JSON text. Null if the job was launched without `default_options`.",
	},
	labelsAttribute: schema.MapAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The labels that the job was launched with: `labels` over the provider's `default_labels`.",
	},
}

func hasOutput(kind options.Kind, name string) bool {
	switch name {
	case templateDigestAttribute:
		return kind.IsTemplate()
	case savepointPathAttribute:
		return kind == options.FlinkJar
	case labelsAttribute, optionsAttribute, retiringJobsAttribute:
		return kind != options.FlinkJar
	}
	return true
}

var resourceDescriptions = map[options.Kind]string{
	options.Classic:  "A Dataflow job launched from a classic template.",
	options.Flex:     "A Dataflow job launched from a Flex template.",
	options.YAML:     "A Dataflow job that runs a Beam YAML pipeline, through Google's YAML template.",
	options.FlinkJar: "A Beam pipeline's jar, run as a job on an Apache Flink session cluster.",
	options.Program:  "A run of a Java, Python or Go Beam program: on this machine, on Dataflow, or on another runner.",
}

// jobSchema is one kind's schema with its type, which the framework would compute at each use.
type jobSchema struct {
	schema     schema.Schema
	objectType tftypes.Object
}

var getJobSchemas = sync.OnceValue(func() map[options.Kind]jobSchema {
	schemas := map[options.Kind]jobSchema{}
	for _, kind := range options.ListResourceKinds() {
		built := schema.Schema{
			MarkdownDescription: resourceDescriptions[kind],
			Attributes:          map[string]schema.Attribute{},
			Blocks:              map[string]schema.Block{job.TimeoutsBlock: jobTimeoutsBlock},
		}
		for name, attribute := range outputAttributes {
			if hasOutput(kind, name) {
				built.Attributes[name] = attribute
			}
		}
		for _, option := range options.ListOptions(kind) {
			built.Attributes[option.Name] = tf.BuildResourceAttribute(option, kind)
		}
		objectType, _ := built.Type().TerraformType(context.Background()).(tftypes.Object)
		schemas[kind] = jobSchema{built, objectType}
	}
	return schemas
})

func (r *jobResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.kind.Resource()
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *jobResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = getJobSchemas()[r.kind].schema
}

func (r *jobResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identitySchema
}

var (
	identityType   = identitySchema.Type().TerraformType(context.Background())
	identitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		options.Project: identityschema.StringAttribute{OptionalForImport: true, Description: "The job's project. Default: the provider's."},
		options.Region:  identityschema.StringAttribute{OptionalForImport: true, Description: "The job's region. Default: the provider's."},
		jobIDAttribute:  identityschema.StringAttribute{RequiredForImport: true, Description: "The job's ID."},
	}}
)
