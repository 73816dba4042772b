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
	if current.LastRunConfig != nil {
		actual = options.Resolve(actual.Kind, current.LastRunConfig)
	}
	switch successor := current.Successor; {
	case successor == nil:
	case current.hasHashOf(desired):
		changes.successorMatches = true
	case !policy.KeepsExternalUpdates:
		changes.launchDiffers = true
	case successor.Config != nil && !GetPolicy(actual).KeepsExternalUpdates:
		actual = options.Resolve(actual.Kind, successor.Config)
	}
	for _, change := range options.Diff(actual.WithUnmanaged(current.UnmanagedOptions, desired), desired) {
		class := current.Platform.ClassifyChange(*current, desired, change)
		if change.IsSecretVersion() && !actual.Has(change.Name) && current.hasRunWithUnversionedSecrets() {
			class, changes.firstSecretVersion = options.StateOnly, change.Name
		}
		changes.addChange(current, desired, change, class)
	}
	if current.LastRunConfig != nil && changes.has(options.Replace) && !changes.needsNewResource() {
		// State already has these values, so Terraform would not replace the resource for them.
		changes.byClass[options.Update] = changes.byClass[options.Replace]
		changes.byClass[options.Replace], changes.replaceAttributes = nil, nil
	}
	return changes
}

// addChange adds change, unless the job's launch hash or its observed options show that the job has it.
func (c *changeSet) addChange(current *Record, desired *options.Resolved, change options.Change, class options.ChangeClass) {
	if c.successorMatches && isProvenByHash(change, class) {
		return
	}
	if current.Imported != nil && class != options.StateOnly {
		result := current.Imported.CompareChange(change, current.Options, desired)
		// An in-flight option is sent even if it is unverified, since the job keeps running.
		assumed := result == observe.Unverified && class != options.InFlight
		if assumed && (change.IsPipelineOption() || change.IsSource()) {
			c.unverified = append(c.unverified, change.Name)
		}
		if assumed || result == observe.Match {
			return
		}
	}
	c.byClass[class] = append(c.byClass[class], change.Name)
	if class == options.Replace {
		c.replaceAttributes = append(c.replaceAttributes, change.Attributes...)
	}
}

// isProvenByHash reports whether a matching launch hash shows that the job has the option of change.
func isProvenByHash(change options.Change, class options.ChangeClass) bool {
	return change.Change != options.StateOnly && change.Name != options.Project && change.Name != options.Region && class != options.InFlight
}

// hasHashOf reports whether the Successor has the launch hash of desired. An imported job that shows another value for
// a hashed option does not, since its label may have been copied from another job.
func (r *Record) hasHashOf(desired *options.Resolved) bool {
	isMismatch := func(change options.Change) bool {
		return isProvenByHash(change, r.Platform.ClassifyChange(*r, desired, change)) &&
			r.Imported.CompareChange(change, r.Options, desired) == observe.Mismatch
	}
	return r.Successor.Hash.Matches(desired.ComputeLaunchHash(), r.IsStreaming() && r.HasStreamingEngine()) &&
		(r.Imported == nil || !slices.ContainsFunc(options.Diff(r.Options, desired), isMismatch))
}

// hasRunWithUnversionedSecrets is false for a streaming job. State cannot show that the job has the current values,
// and an update deploys them without processing any input twice.
func (r *Record) hasRunWithUnversionedSecrets() bool {
	return r.IsLegacyState && !r.NoSecrets && r.Imported == nil && r.IsBatch()
}
