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
	"terraform.local/terraform-provider-beam/internal/validators"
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
	idAttribute:      tf.BuildOutput("The same as `job_id`."),
	jobIDAttribute:   tf.BuildOutput("The ID of the current job. An update changes it."),
	stateAttribute:   tf.BuildOutput("The job's state, such as `JOB_STATE_RUNNING`."),
	typeAttribute:    tf.BuildOutput("`JOB_TYPE_STREAMING` or `JOB_TYPE_BATCH`, once the service reports it."),
	urlAttribute:     tf.BuildOutput("The job's page in the Google Cloud console, or in Flink's web UI."),
	jobNameAttribute: tf.BuildOutput("The current job's name in the service. It differs from `name` after a `parallel` rollout."),
	plannedActionAttribute: tf.BuildOutput("The plan's worst outcome for the job: `launch`, `none` (state only), `wait`, `scale`, `update`, " +
		"`relaunch` (without pipeline state), `rerun` (a batch job) or `stop`. A plan without changes keeps the previous value."),
	templateDigestAttribute: tf.BuildOutput(
		"The template's digest, if `triggers` holds it. An apply fails if the template has changed since the plan."),
	savepointPathAttribute: tf.BuildOutput("The savepoint or checkpoint that the running job started from, or that the stopped job left."),
	retiringJobsAttribute: schema.ListAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The resource's other active jobs, during and after a parallel rollout. " +
			"A destroy stops them too. Null if there are none.",
	},
	optionsAttribute: schema.MapAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "The job's value of each option that the provider's `default_options` takes, whether it is a default or the " +
			"resource's own. Lists and maps are JSON text. Null if the job was launched without `default_options`.",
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

// jobSchema is one kind's schemas with their types, which the framework would compute at each use.
type jobSchema struct {
	schema       schema.Schema
	objectType   tftypes.Object
	identity     identityschema.Schema
	identityType tftypes.Type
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
		identity := buildIdentitySchema(kind)
		schemas[kind] = jobSchema{built, objectType, identity, identity.Type().TerraformType(context.Background())}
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
	resp.IdentitySchema = getJobSchemas()[r.kind].identity
}

// buildIdentitySchema identifies a job by its ID, and by those of its cluster, project and region that kind has.
func buildIdentitySchema(kind options.Kind) identityschema.Schema {
	attributes := map[string]identityschema.Attribute{
		jobIDAttribute: identityschema.StringAttribute{RequiredForImport: true, Description: "The job's ID."},
	}
	for name, subject := range map[string]string{
		options.Endpoint: "The cluster's URL", options.Project: "The job's project", options.Region: "The job's region",
	} {
		if options.Lookup(kind, name) != nil {
			attributes[name] = identityschema.StringAttribute{OptionalForImport: true, Description: subject + ". Default: the provider's."}
		}
	}
	return identityschema.Schema{Attributes: attributes}
}

var jobTimeoutsBlock = buildTimeoutsBlock(map[string]string{
	"create": "How long to wait for a new job. Default: no limit.",
	"update": "How long to wait for a change. Default: no limit. The next apply continues an update that exceeds it.",
	"delete": "How long to wait for a job to stop, in a destroy or before a launch that needs its name. Default: `1h`.",
})

func buildTimeoutsBlock(helpByOperation map[string]string) schema.Block {
	attributes := map[string]schema.Attribute{}
	for operation, help := range helpByOperation {
		attributes[operation] = tf.BuildOptionalString(help, validators.Parses(job.DurationHelp, job.ParseDuration))
	}
	return schema.SingleNestedBlock{MarkdownDescription: "Limits on waiting, each " + job.DurationHelp + ".", Attributes: attributes}
}

func hasValidTimeouts(config options.Config) bool {
	block, _ := config[job.TimeoutsBlock].(map[string]any)
	for operation := range block {
		if _, err := job.ParseDuration(options.Config(block).Text(operation)); err != nil {
			return false
		}
	}
	return true
}
