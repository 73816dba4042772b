package resources

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
	"terraform.local/terraform-provider-beam/internal/validators"
)

const (
	snapshotIDAttribute = "snapshot_id"
	sourceJobAttribute  = "source_job_id"
	createTimeAttribute = "create_time"
)

func (*snapshotResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "beam_dataflow_snapshot"
}

func (*snapshotResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const appliesToNext = " A change applies to the next snapshot."
	const locationHelp = " Default: the provider's, at creation. A change takes a new snapshot."
	buildDefaulted := func(rule options.Rule, help string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: help, Validators: validators.Rule(rule)}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "A snapshot of a running streaming job, which a Java or Python program can be restored from. " +
			"One is taken at creation and when `triggers` changes. An expired snapshot stays in state.",
		Attributes: map[string]schema.Attribute{
			jobNameAttribute: schema.StringAttribute{
				Required: true, MarkdownDescription: "The name of the job, which pauses while the snapshot is taken." + appliesToNext,
				Validators: validators.Rule(options.Lookup(options.Classic, options.Name).Rule),
			},
			options.Project: buildDefaulted(options.ProjectRule, "The job's project."+locationHelp),
			options.Region:  buildDefaulted(options.RegionRule, "The job's region."+locationHelp),
			dataflow.TTLAttribute: tf.BuildOptionalString("How long the snapshot lasts: "+dataflow.SnapshotTTLHelp+". Default: "+
				"7 days."+appliesToNext,
				validators.Parses(dataflow.SnapshotTTLHelp, dataflow.ParseSnapshotTTL)),
			dataflow.SourcesAttribute: schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Whether to snapshot Pub/Sub sources too. Those snapshots last at most 7 days. Default: `false`." + appliesToNext,
			},
			dataflow.DescriptionAttribute: tf.BuildOptionalString("A note to keep with the snapshot."+appliesToNext, nil),
			options.Triggers: schema.MapAttribute{
				Optional: true, ElementType: types.StringType, MarkdownDescription: "Values that take a new snapshot when they change.",
			},
			options.DeletionPolicy: buildDefaulted(options.DeletionPolicyRule,
				"`ABANDON` leaves the snapshot to expire, `DELETE` deletes it, and `PREVENT` refuses to destroy or replace it. Default: `ABANDON`."),
			idAttribute:         tf.BuildOutput("The same as `snapshot_id`."),
			snapshotIDAttribute: tf.BuildOutput("The snapshot's ID, for a program's `create_from_snapshot`."),
			sourceJobAttribute:  tf.BuildOutput("The ID of the job that was snapshotted."),
			stateAttribute:      tf.BuildOutput("`READY`, or `DELETED` once the snapshot has expired."),
			createTimeAttribute: tf.BuildOutput("When the snapshot was taken, in RFC 3339 form."),
		},
		Blocks: map[string]schema.Block{job.TimeoutsBlock: buildTimeoutsBlock(map[string]string{
			"create": "How long to wait until the snapshot is ready. Default: no limit.",
		})},
	}
}

// snapshotState is a snapshot's attributes.
type snapshotState struct{ options.Config }

func decodeSnapshot(object tftypes.Value) snapshotState {
	return snapshotState{tf.Decode(object)}
}

// getNormalized returns an attribute in normal form. Validation has rejected any invalid value.
func (s snapshotState) getNormalized(name string, rule options.Rule) string {
	value, _ := rule.Normalize(s.Text(name))
	return value
}

func (s snapshotState) getLocation() job.Location {
	project := s.getNormalized(options.Project, options.ProjectRule)
	return job.Location{Project: project, Region: s.getNormalized(options.Region, options.RegionRule)}
}

func (s snapshotState) getJobRef() job.Ref {
	return job.Ref{Name: s.Text(jobNameAttribute), Location: s.getLocation()}
}

func (s snapshotState) getDeletionPolicy() string {
	return cmp.Or(s.getNormalized(options.DeletionPolicy, options.DeletionPolicyRule), options.PolicyAbandon)
}

func (s snapshotState) getSnapshot() dataflow.Snapshot {
	return dataflow.Snapshot{
		ID: s.Text(idAttribute), SourceJobID: s.Text(sourceJobAttribute), State: s.Text(stateAttribute), CreateTime: s.Text(createTimeAttribute),
	}
}

func (s snapshotState) getTriggers() any {
	configured, known := s.Config[options.Triggers].(map[string]any)
	if !known && s.Config[options.Triggers] != nil {
		return options.Unknown{}
	}
	triggers := map[string]any{}
	maps.Copy(triggers, configured)
	maps.DeleteFunc(triggers, func(_ string, value any) bool { return value == nil })
	return triggers
}

func (s snapshotState) checkDeletionPolicy() diag.Diagnostics {
	if s.getDeletionPolicy() != options.PolicyPrevent || s.Text(stateAttribute) == dataflow.SnapshotFailed {
		return nil
	}
	return diag.Diagnostics{diag.NewErrorDiagnostic(fmt.Sprintf("Snapshot %s is protected", s.Text(idAttribute)),
		`deletion_policy is "PREVENT". To destroy or replace the snapshot, first apply another deletion_policy by itself.`)}
}

func buildSnapshotOutputs(snapshot dataflow.Snapshot) map[string]any {
	return map[string]any{
		idAttribute: snapshot.ID, snapshotIDAttribute: snapshot.ID, sourceJobAttribute: tf.NullIfEmpty(snapshot.SourceJobID),
		stateAttribute: tf.NullIfEmpty(snapshot.State), createTimeAttribute: tf.NullIfEmpty(snapshot.CreateTime),
	}
}

// writeSnapshot returns object with the outputs of snapshot. An empty field keeps the previous value.
func writeSnapshot(object tftypes.Value, snapshot dataflow.Snapshot) tftypes.Value {
	outputs := buildSnapshotOutputs(snapshot)
	return tf.Rewrite(object, func(name string, previous any) any {
		if previous == (options.Unknown{}) || outputs[name] != nil && (previous == nil || name == stateAttribute) {
			return outputs[name]
		}
		return previous
	})
}
