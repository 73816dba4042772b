package dataflow

import (
	"context"
	"maps"
	"reflect"
	"slices"

	api "google.golang.org/api/dataflow/v1b3"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// verifyHash clears details.Hash, that of the last job of chain, unless each earlier job with the same token is seen to have
// the same options, since an update can copy labels. The earlier jobs are those of chain, and then those of replaceJobId.
func (b *jobBackend) verifyHash(ctx context.Context, location job.Location, last describedJob, chain []string) error {
	description, details, token := last.Job, last.details, last.Labels[options.LaunchLabel]
	visitedIDs := []string{description.Id}
	for later, index := description, len(chain)-2; token != ""; index-- {
		earlierID := later.ReplaceJobId
		if index >= 0 {
			earlierID = chain[index]
		} else if earlierID == "" || details.Hash == "" || backend.IsSuccessorToken(token, earlierID) || slices.Contains(visitedIDs, earlierID) {
			break
		}
		earlier, err := b.describeJob(ctx, b.kind, job.Ref{ID: earlierID, Location: location})
		if index < 0 && gcp.IsNotFound(err) { // purged, so its options cannot be compared
			details.Hash = ""
			break
		}
		if err != nil {
			return backend.Mark(err, backend.ErrAboutPreviousJob)
		}
		if earlier.Labels[options.LaunchLabel] != token {
			break
		}
		if !haveSameOptions(earlier.observation, last.observation) {
			details.Hash = ""
			break
		}
		details.SameLaunch = index <= 0 && len(chain) > 1
		later, visitedIDs = earlier.Job, append(visitedIDs, earlierID)
	}
	return nil
}

// describedJob is a job with its options.
type describedJob struct {
	*api.Job
	observation observe.Observation
	details     *job.Details
}

// describeJob reads a job as one of kind. Its hash is not verified.
func (d *Driver) describeJob(ctx context.Context, kind options.Kind, ref job.Ref) (describedJob, error) {
	description, err := d.client.DescribeJob(ctx, gcp.Location(ref.Location), ref.ID)
	if err != nil {
		return describedJob{}, err
	}
	fields := convertToFields(description)
	observation := observe.ReadJob(fields, kind)
	details := &job.Details{
		Observed: observation.ObservedOptions, Config: removeScalingOptions(observation.Config),
		HasSecrets:      description.Labels[options.SecretsLabel] != "",
		StreamingEngine: observe.ShowsStreamingEngine(fields), Hash: options.LaunchHash(description.Labels[options.HashLabel]),
	}
	if description.Labels != nil {
		details.Labels = FilterUserLabels(description.Labels)
	}
	return describedJob{description, observation, details}, nil
}

// haveSameOptions is false if later does not show its parameters.
func haveSameOptions(earlier, later observe.Observation) bool {
	return later.ObservedOptions.Maps[options.Parameters] != nil && earlier.HasSameSecrets(later) &&
		reflect.DeepEqual(removeScalingOptions(earlier.Config), removeScalingOptions(later.Config))
}

// removeScalingOptions returns config without the in-flight options, which change without a launch.
func removeScalingOptions(config options.Config) options.Config {
	config = maps.Clone(config)
	for _, option := range options.InFlightOptions {
		delete(config, option.Name)
	}
	return config
}

// FilterUserLabels returns labels without those that Google's tools and the provider add.
func FilterUserLabels(labels map[string]string) map[string]string {
	filtered := map[string]string{}
	maps.Copy(filtered, labels)
	maps.DeleteFunc(filtered, func(key, _ string) bool { return !options.IsUserLabel(key) })
	return filtered
}
