package resources

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/lifecycle"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// privateStateKey is part of the state format. A second key would disable FastPathServer.
const privateStateKey = "memo"

// privateKeys is the part of the framework's private state that this package uses.
type privateKeys interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// storedPrivateState is the value of privateStateKey. Its JSON is part of the state format, so
// job.PrivateState must stay embedded.
type storedPrivateState struct {
	job.PrivateState
	Summary *jobSummary `json:"outline,omitempty"`
	// DefaultOptions holds the provider defaults that the job was launched with.
	DefaultOptions options.Defaults `json:"default_options,omitzero"`
	// PlannedLaunch is set only in the plan of a creation. In a replacement, Terraform passes it to Delete.
	PlannedLaunch *lifecycle.PlannedLaunch `json:"planned_launch,omitempty"`
}

// jobSummary is what the checks of a replacement need of the replaced job. With -replace or
// replace_triggered_by, the provider sees only a creation that has the replaced job's private state.
type jobSummary struct {
	ID     string         `json:"id"`
	State  job.State      `json:"state"`
	Config options.Config `json:"config"`
}

// readReplacedRecord returns the job that a creation replaces, or nil if private has none.
func (r *jobResource) readReplacedRecord(ctx context.Context, private privateKeys) (*job.Record, diag.Diagnostics) {
	stored, diags := readPrivateState(ctx, private)
	if stored.Summary == nil {
		return nil, diags
	}
	config := options.Resolve(r.kind, stored.Summary.Config)
	return &job.Record{
		Platform: r.provider.Executor.SelectDriver(config), Options: config,
		ID: stored.Summary.ID, State: stored.Summary.State, PrivateState: stored.PrivateState,
	}, diags
}

func readPrivateState(ctx context.Context, private privateKeys) (stored storedPrivateState, diags diag.Diagnostics) {
	encoded, diags := private.GetKey(ctx, privateStateKey)
	if len(encoded) > 0 {
		if err := json.Unmarshal(encoded, &stored); err != nil {
			diags.Append(tf.ConvertError("Unable to read the job's private state", err)...)
		}
	}
	return stored, diags
}

func writePrivateState(ctx context.Context, private privateKeys, stored storedPrivateState) diag.Diagnostics {
	encoded, err := json.Marshal(stored)
	if err != nil {
		return tf.ConvertError("Unable to write the job's private state", err)
	}
	return private.SetKey(ctx, privateStateKey, encoded)
}

// getStoredDefaults returns the defaults that the job was launched with. The Delete of a tainted resource's replacement
// gets no private state of the job, so the defaults that locate its launch journal then come from effective_options.
func getStoredDefaults(stored storedPrivateState, attributes options.Config) options.Defaults {
	effective, isSet := attributes[optionsAttribute].(map[string]any)
	if stored.DefaultOptions != nil || !isSet {
		return stored.DefaultOptions
	}
	return options.Defaults{options.TempLocation: effective[options.TempLocation], options.StagingLocation: effective[options.StagingLocation]}
}
