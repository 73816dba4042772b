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

// describeLastJob describes the last job of a chain of updates.
func (b *jobBackend) describeLastJob(ctx context.Context, location job.Location, chain []string) (*job.Details, error) {
	description, err := b.client.DescribeJob(ctx, gcp.Location(location), chain[len(chain)-1])
	if err != nil {
		return nil, err
	}
	return b.verifyDetails(ctx, location, description, chain)
}

// verifyDetails converts the description of the last job of chain. An update can copy the labels of the job that it
// replaces, so the hash label counts only if each earlier job with the same token is seen to have the same options.
// The earlier jobs are those of chain, and then those that replaceJobId links to.
func (b *jobBackend) verifyDetails(ctx context.Context, location job.Location, description *api.Job, chain []string) (*job.Details, error) {
	details, token := convertDetails(description, b.kind), description.Labels[options.LaunchLabel]
	visitedIDs := []string{description.Id}
	for later, index := description, len(chain)-2; token != ""; index-- {
		earlierID := later.ReplaceJobId
		if index >= 0 {
			earlierID = chain[index]
		} else if earlierID == "" || details.Hash == "" || backend.IsSuccessorToken(token, earlierID) || slices.Contains(visitedIDs, earlierID) {
			break
		}
		earlier, err := b.client.DescribeJob(ctx, gcp.Location(location), earlierID)
		if index < 0 && gcp.IsNotFound(err) { // purged, so its options cannot be compared
			details.Hash = ""
			break
		}
		if err != nil {
			return nil, backend.Mark(err, backend.ErrAboutPreviousJob)
		}
		if earlier.Labels[options.LaunchLabel] != token {
			break
		}
		if details.Observed.Maps[options.Parameters] == nil || !reflect.DeepEqual(convertDetails(earlier, b.kind).Config, details.Config) || !b.haveSameSecrets(earlier, description) {
			details.Hash = ""
			break
		}
		details.SameLaunch = index <= 0 && len(chain) > 1
		later, visitedIDs = earlier, append(visitedIDs, earlierID)
	}
	return details, nil
}

func convertDetails(description *api.Job, kind options.Kind) *job.Details {
	fields := convertToFields(description)
	observation := observe.ReadJob(fields, kind)
	details := &job.Details{
		Observed: observation.ObservedOptions, Config: removeScalingOptions(observation.Config),
		StreamingEngine: observe.ShowsStreamingEngine(fields), Hash: options.LaunchHash(description.Labels[options.HashLabel]),
	}
	if description.Labels != nil {
		details.Labels = FilterUserLabels(description.Labels)
	}
	return details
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
