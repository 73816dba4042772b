package job

import (
	"slices"

	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/options/observe"
)

// changeSet holds the differences between a job and its configuration.
type changeSet struct {
	// byClass holds the names of the changed options.
	byClass map[options.ChangeClass][]string
	// replaceAttributes are the attributes that hold the options of class Replace.
	replaceAttributes []string
	// unverified names the configured options that the service does not report for an imported job.
	unverified []string
	// launchDiffers is true if the job's launch differs from the configuration in a way that state does not show.
	launchDiffers bool
	// successorMatches is true if the job is a Successor with the configured launch hash.
	successorMatches bool
	// firstSecretVersion is the attribute that gives a version to write-only values that the job already has, or "".
	firstSecretVersion string
}

func (c changeSet) has(class options.ChangeClass) bool { return len(c.byClass[class]) > 0 }

// needsLaunch reports whether only a new job can match the configuration.
func (c changeSet) needsLaunch() bool {
	return c.has(options.Update) || c.has(options.Replace) || c.launchDiffers
}

// needsNewResource reports whether no rollout can make the change: it moves the job, or names the state to start from.
func (c changeSet) needsNewResource() bool {
	return slices.ContainsFunc(c.byClass[options.Replace], func(name string) bool {
		return name == options.Project || name == options.Region || name == options.Runner || name == options.CreateFromSnapshot
	})
}

func classifyChanges(current *Record, desired *options.Resolved, policy Policy) changeSet {
	changes := changeSet{byClass: map[options.ChangeClass][]string{}}
	actual := current.Options
	if config := current.Private.LastRunConfig; config != nil {
		actual = options.Resolve(actual.Kind, config)
	}
	if successor := current.Private.Successor; successor != nil {
		changes.successorMatches = successor.Hash.Matches(desired.ComputeLaunchHash(), current.IsStreaming() && current.HasStreamingEngine()) &&
			!current.hasObservedMismatch(desired)
		switch {
		case changes.successorMatches:
		case !policy.KeepsExternalUpdates:
			changes.launchDiffers = true
		case successor.Config != nil && !GetPolicy(actual).KeepsExternalUpdates:
			actual = options.Resolve(actual.Kind, successor.Config)
		}
	}
	for _, change := range options.Diff(actual.WithUnmanaged(current.Private.UnmanagedOptions, desired), desired) {
		class := current.Platform.ClassifyChange(current, desired, change)
		if change.IsSecretVersion() && !actual.Has(change.Name) && current.hasRunWithUnversionedSecrets() {
			class, changes.firstSecretVersion = options.StateOnly, change.Name
		}
		if changes.successorMatches && isProvenByHash(change, class) {
			continue
		}
		if observed := current.Private.Imported; observed != nil && class != options.StateOnly {
			result := observed.CompareChange(change, current.Options, desired)
			// An in-flight option is sent even if it is unverified, since the job keeps running.
			assumed := result == observe.Unverified && class != options.InFlight
			if assumed && (change.IsPipelineOption() || change.IsSource()) {
				changes.unverified = append(changes.unverified, change.Name)
			}
			if assumed || result == observe.Match {
				continue
			}
		}
		changes.byClass[class] = append(changes.byClass[class], change.Name)
		if class == options.Replace {
			changes.replaceAttributes = append(changes.replaceAttributes, change.Attributes...)
		}
	}
	if current.Private.LastRunConfig != nil && changes.has(options.Replace) && !changes.needsNewResource() {
		// State already has these values, so Terraform would not replace the resource for them.
		changes.byClass[options.Update], changes.byClass[options.Replace], changes.replaceAttributes = changes.byClass[options.Replace], nil, nil
	}
	return changes
}

// isProvenByHash reports whether a matching launch hash shows that the job has the option of change.
func isProvenByHash(change options.Change, class options.ChangeClass) bool {
	return change.Change != options.StateOnly && change.Name != options.Project && change.Name != options.Region && class != options.InFlight
}

// hasObservedMismatch reports whether an imported job shows another value than desired for a hashed option. Its
// hash label may then have been copied from another job.
func (r *Record) hasObservedMismatch(desired *options.Resolved) bool {
	observed := r.Private.Imported
	return observed != nil && slices.ContainsFunc(options.Diff(r.Options, desired), func(change options.Change) bool {
		return isProvenByHash(change, r.Platform.ClassifyChange(r, desired, change)) && observed.CompareChange(change, r.Options, desired) == observe.Mismatch
	})
}

// hasRunWithUnversionedSecrets is false for a streaming job. State cannot show that the job has the current values,
// and an update deploys them without processing any input twice.
func (r *Record) hasRunWithUnversionedSecrets() bool {
	return r.IsLegacyState && !r.Private.NoSecrets && r.Private.Imported == nil && r.IsBatch()
}
