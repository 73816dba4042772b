package resources

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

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
	return job.Location{Project: s.getNormalized(options.Project, options.ProjectRule), Region: s.getNormalized(options.Region, options.RegionRule)}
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
