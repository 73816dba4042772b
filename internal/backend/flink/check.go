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

// ComputeInputs implements backend.InputComputer.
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

// CheckLaunch implements backend.Driver. It makes no request, since the same apply may create the cluster.
func (d *Driver) CheckLaunch(_ context.Context, desired *options.Resolved, _ backend.LaunchCheck) (diagnostics []diagnostic.Diagnostic) {
	if !desired.Has(options.Endpoint) && d.defaultEndpoint == "" && d.defaults.CanCallService() {
		diagnostics = append(diagnostics, diagnostic.FromError("Missing endpoint", errMissingEndpoint).WithAttribute(options.Endpoint))
	}
	if path := desired.Text(options.RestoreFrom); drainedPathPattern.MatchString(path) {
		diagnostics = append(diagnostics, diagnostic.NewError("Invalid value for restore_from", fmt.Sprintf("restore_from = %q is the savepoint of a drain, "+
			"which has ended all windows and discarded their state. Use an earlier savepoint, or remove restore_from.", path)).WithAttribute(options.RestoreFrom))
	}
	return diagnostics
}

// CheckPlan implements backend.PlanChecker.
func (d *Driver) CheckPlan(ctx context.Context, current *job.Record, config *options.Resolved, plan job.Plan) []diagnostic.Diagnostic {
	target, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil || !current.IsActive() || !d.defaults.CanCallService() || config.IsUnknown(options.Endpoint) {
		return nil
	}
	if previous, _ := d.getCluster(current.Options.Text(options.Endpoint)); previous != target {
		if _, err := target.GetJobState(ctx, current.ID); err != nil {
			return []diagnostic.Diagnostic{current.NewError("was not found at the new endpoint", diagnostic.FormatSentence(err.Error()),
				`To move the job to another cluster, first apply desired_state = "stopped". It then resumes there from its savepoint.`).WithAttribute(options.Endpoint)}
		}
	}
	stop, stops := job.FindStep[job.StopStep](plan.Steps)
	if !stops || stop.Mode == options.Cancel || !current.IsStreaming() || config.Has(options.SavepointDirectory) || config.IsUnknown(options.FlinkConfiguration) {
		return nil
	}
	if settings, err := target.readConfig(ctx); err == nil && settings.getSavepointDirectory(config) == "" {
		return []diagnostic.Diagnostic{current.NewError("cannot be stopped", diagnostic.FormatSentence(errMissingSavepointDirectory.Error()),
			`Before a destroy, apply that attribute by itself, or apply on_delete = "cancel".`)}
	}
	return nil // the apply reports a failed read before it stops the job
}

// GetSourceDigest implements backend.SourceReader. A jar that the cluster has is launched from there.
func (d *Driver) GetSourceDigest(ctx context.Context, config *options.Resolved) (string, error) {
	digest := config.Text(options.JarSHA256)
	jar, err := d.jarFiles.getJarFile(config.Text(options.Jar))
	if digest == "" || err == nil && jar.sha256 == digest {
		return jar.sha256, err
	}
	if !d.defaults.CanCallService() {
		return "", job.ErrUnknownAttributes
	}
	target, err := d.getCluster(config.Text(options.Endpoint))
	if err != nil {
		return "", err
	}
	stored, err := target.jars.listJars(ctx)
	if findJarID(stored, digest, "") != "" {
		return digest, nil
	}
	return jar.sha256, err
}
