package resources

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// storage is the parts of a response that hold a job.
type storage struct {
	state    *tfsdk.State
	identity *tfsdk.ResourceIdentity
	private  privateKeys
}

// decodeInputs returns the attributes that a configuration can set.
func decodeInputs(object tftypes.Value) options.Config {
	config := tf.Decode(object)
	for name := range outputAttributes {
		delete(config, name)
	}
	return config
}

func decodeLabels(attributes options.Config) map[string]string {
	labels := map[string]string{}
	entries, _ := attributes[labelsAttribute].(map[string]any)
	for key := range entries {
		labels[key] = options.Config(entries).Text(key)
	}
	return labels
}

func encodeLabels(labels map[string]string) map[string]any {
	entries := make(map[string]any, len(labels))
	for key, value := range labels {
		entries[key] = value
	}
	return entries
}

func (r *jobResource) readRecord(ctx context.Context, state tftypes.Value, private privateKeys) (*job.Record, diag.Diagnostics) {
	attributes, inputs := tf.Decode(state), decodeInputs(state)
	stored, diags := readPrivateState(ctx, private)
	if defaults := getStoredDefaults(stored, attributes); defaults != nil {
		inputs[options.DefaultOptions] = defaults
	}
	config := options.Resolve(r.kind, inputs)
	record := &job.Record{
		Platform: r.provider.Executor.SelectDriver(config), Options: config, Labels: decodeLabels(attributes), PrivateState: stored.PrivateState,
		ID: attributes.Text(jobIDAttribute), State: job.State(attributes.Text(stateAttribute)), Type: job.Type(attributes.Text(typeAttribute)),
		IsLegacyState: attributes[plannedActionAttribute] == nil,
	}
	if stored.Summary == nil && stored.PlannedLaunch != nil { // Terraform passes no private state when it replaces a tainted resource
		retiringJobIDs, _ := attributes[retiringJobsAttribute].([]any)
		record.RecoverDiscardedState(attributes.Text(jobNameAttribute), retiringJobIDs)
	}
	return record, diags
}

// buildAttributes returns every attribute of record.
func buildAttributes(record *job.Record) map[string]any {
	attributes := map[string]any{
		stateAttribute: string(record.State), jobNameAttribute: record.Name(), labelsAttribute: encodeLabels(record.Labels),
		idAttribute: tf.NullIfEmpty(record.ID), jobIDAttribute: tf.NullIfEmpty(record.ID), typeAttribute: tf.NullIfEmpty(string(record.Type)),
		urlAttribute: tf.NullIfEmpty(record.ConsoleURL()), savepointPathAttribute: tf.NullIfEmpty(record.GetSavepointPath()),
		templateDigestAttribute: tf.NullIfEmpty(record.GetPinnedDigest()), optionsAttribute: record.Options.FormatEffectiveOptions(),
	}
	for _, retiring := range record.RetiringJobs {
		ids, _ := attributes[retiringJobsAttribute].([]any)
		attributes[retiringJobsAttribute] = append(ids, retiring.ID)
	}
	maps.Copy(attributes, record.Options.Config())
	return attributes
}

// writeRecord overwrites every attribute in target except planned_action.
func (r *jobResource) writeRecord(ctx context.Context, record *job.Record, target storage) diag.Diagnostics {
	attributes := buildAttributes(record)
	if target.state.Raw.IsNull() {
		target.state.Raw = tf.Encode(getJobSchemas()[r.kind].objectType, attributes)
	} else {
		target.state.Raw = tf.Rewrite(target.state.Raw, func(name string, previous any) any {
			if name == plannedActionAttribute {
				return previous
			}
			return attributes[name]
		})
	}
	return writeIdentityAndPrivateState(ctx, record, target)
}

// writePlannedRecord writes plan with its unknown values taken from record. Terraform rejects any other
// difference from the plan, so those wait for the next refresh.
func writePlannedRecord(ctx context.Context, record *job.Record, plan tftypes.Value, target storage) diag.Diagnostics {
	attributes := buildAttributes(record)
	target.state.Raw = tf.Rewrite(plan, func(name string, planned any) any {
		if planned == (options.Unknown{}) {
			return attributes[name]
		}
		return planned
	})
	return writeIdentityAndPrivateState(ctx, record, target)
}

func writeIdentityAndPrivateState(ctx context.Context, record *job.Record, target storage) diag.Diagnostics {
	writeIdentity(target.identity, record)
	return writePrivateState(ctx, target.private, storedPrivateState{
		PrivateState: record.PrivateState, DefaultOptions: record.Options.GetDefaults(),
		Summary: &jobSummary{record.ID, record.State, job.SummarizeOptions(record.Options, options.DeletionPolicy)},
	})
}

func writeIdentity(identity *tfsdk.ResourceIdentity, record *job.Record) {
	if ref := record.Ref(); identity != nil {
		identity.Raw = tf.Encode(getJobSchemas()[record.Options.Kind].identityType, map[string]any{
			options.Project: tf.NullIfEmpty(ref.Location.Project), options.Region: tf.NullIfEmpty(ref.Location.Region),
			options.Endpoint: tf.NullIfEmpty(ref.Endpoint), jobIDAttribute: ref.ID, // the framework rejects an identity of only nulls
		})
	}
}
