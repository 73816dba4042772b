package flink

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform.local/terraform-provider-beam/internal/backend"
	"terraform.local/terraform-provider-beam/internal/diagnostic"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

// This file holds the checks that run at plan time. None of them changes the cluster.

// ComputeInputs returns the planned values of the options.Computed attributes, each of which may be options.Unknown.
func (d *Driver) ComputeInputs(configured *options.Resolved) (options.Config, []diagnostic.Diagnostic) {
	computed := options.Config{options.JarSHA256: options.Unknown{}}
	if configured.IsUnknown(options.Jar) {
		return computed, nil
	}
	jar, err := d.jarFiles.getJarFile(configured.Text(options.Jar))
	if err != nil {
		return computed, []diagnostic.Diagnostic{diagnostic.FromError("Invalid value for jar", err).WithAttribute(options.Jar)}
	}
	computed[options.JarSHA256] = jar.sha256
	if jar.portableJobName == "" {
		return computed, nil
	}
	return computed, checkPortableOptions(configured, jar.portableJobName)
}

// checkPortableOptions rejects the options that a portable jar would ignore.
func checkPortableOptions(configured *options.Resolved, jobName string) (diagnostics []diagnostic.Diagnostic) {
	const reason = "The jar was built with --output_executable_path, so it holds its pipeline options. "
	if name := configured.Text(options.Name); name != "" && name != jobName {
		diagnostics = append(diagnostics, diagnostic.NewError("Invalid value for name",
			reason+fmt.Sprintf("Its job name is %q. Build it with --job_name=%s, or change name.", jobName, name)).WithAttribute(options.Name))
	}
	supported := append(slices.Collect(maps.Values(portableConfigurationKeys)), options.Name, options.AllowNonRestoredState)
	for _, change := range options.Diff(options.Resolve(options.FlinkJar, nil), configured) {
		if change.IsPipelineOption() && change.Type != options.Group && !slices.Contains(supported, change.Name) {
			diagnostics = append(diagnostics, diagnostic.NewError("Unsupported option",
				reason+fmt.Sprintf("Remove %s, and pass it to the command that builds the jar.", change.Name)).WithAttribute(change.Name))
		}
	}
	return diagnostics
}

// CheckPlan implements backend.Driver.
func (d *Driver) CheckPlan(ctx context.Context, check backend.PlanCheck) (diagnostics []diagnostic.Diagnostic) {
	if check.Current.IsActive() && d.defaults.CanCallService() {
		diagnostics = d.checkActiveJob(ctx, check)
	}
	if check.Desired == nil {
		return diagnostics
	}
	path := check.Desired.Text(options.RestoreFrom)
	if check.IsNewResource && check.Current.RepeatsRestore(check.Desired) {
		return check.Current.NewErrors("would go back to an old savepoint",
			fmt.Sprintf("Its replacement would start from restore_from = %q again, and so lose all progress since. "+
				"Give a newer path, or remove restore_from to start without state.", path))
	}
	// A launch is checked without a request, since the same apply may create the cluster.
	if check.SubmitsJob && !check.Desired.Has(options.Endpoint) && d.defaultEndpoint == "" && d.defaults.CanCallService() {
		diagnostics = append(diagnostics, diagnostic.FromError("Missing endpoint", errMissingEndpoint).WithAttribute(options.Endpoint))
	}
	if check.SubmitsJob && drainedPathPattern.MatchString(path) {
		detail := fmt.Sprintf("restore_from = %q is the savepoint of a drain, which has ended all windows and discarded their state. "+
			"Use an earlier savepoint, or remove restore_from.", path)
		diagnostics = append(diagnostics, diagnostic.NewError("Invalid value for restore_from", detail).WithAttribute(options.RestoreFrom))
	}
	return diagnostics
}

// checkActiveJob fails if the plan could not reach or stop the current job.
func (d *Driver) checkActiveJob(ctx context.Context, check backend.PlanCheck) []diagnostic.Diagnostic {
	current, config := check.Current, check.Desired
	if config == nil || check.IsNewResource {
		config = current.Options
	}
	target, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil || config.IsUnknown(options.Endpoint) {
		return nil
	}
	if previous, _ := d.getCluster(current.Options.Text(options.Endpoint)); previous != target {
		if _, err := target.GetJobState(ctx, current.ID); err != nil {
			const advice = `To move the job to another cluster, first apply desired_state = "stopped". It then resumes there from its savepoint.`
			finding := current.NewWarning("was not found at the new endpoint", diagnostic.FormatSentence(err.Error()), advice)
			return []diagnostic.Diagnostic{finding.AsError().WithAttribute(options.Endpoint)}
		}
	}
	takesSavepoint := check.StopMode != "" && check.StopMode != options.Cancel && current.IsStreaming()
	if !takesSavepoint || config.Has(options.SavepointDirectory) || config.IsUnknown(options.FlinkConfiguration) {
		return nil
	}
	if settings, err := target.readConfig(ctx); err == nil && settings.getSavepointDirectory(config) == "" {
		return current.NewErrors("cannot be stopped", diagnostic.FormatSentence(errMissingSavepointDirectory.Error()),
			`Before a destroy, apply that attribute by itself, or apply on_delete = "cancel".`)
	}
	return nil // the apply reports a failed read before it stops the job
}

// ReadSource implements backend.Driver. A jar that the cluster has is launched from there.
func (d *Driver) ReadSource(ctx context.Context, config *options.Resolved) (backend.Source, error) {
	digest := config.Text(options.JarSHA256)
	jar, err := d.jarFiles.getJarFile(config.Text(options.Jar))
	local := backend.Source{Digest: jar.sha256}
	if digest == "" || err == nil && jar.sha256 == digest {
		return local, err
	}
	if !d.defaults.CanCallService() {
		return local, job.ErrUnknownAttributes
	}
	target, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil {
		return local, err
	}
	stored, err := target.jars.listJars(ctx)
	if findJarID(stored, digest, "") != "" {
		return backend.Source{Digest: digest}, nil
	}
	return local, err
}
