package model

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	templatePath = "gs://example-bucket/template"
	// invalidTemplatePath holds a template that requires a parameter which no configuration sets.
	invalidTemplatePath = "gs://example-bucket/invalid-template"
	// versionParameter holds config.version. It is the only parameter that acctest.FakeProgram submits.
	versionParameter = "message"
	secretParameter  = "header"
	secretPrefix     = "write-only-value-"
	importedAccount  = "imported@example-project.iam.gserviceaccount.com"
	otherZone        = protocol.Region + "-a"
)

// launchSettings are the attributes whose change needs a new streaming job.
type launchSettings struct {
	name, zone, team, serviceAccount string
	version, secretVersion, trigger  int
	invalidTemplate                  bool
}

// config is a resource's configuration. toValues omits zero values.
type config struct {
	flex, program, streaming, streamingEngine bool

	launchSettings
	maxWorkers, minWorkers              int
	waitUntil, onDelete, onIncompatible string
	skipWait                            bool
	timeout                             string

	deletionPolicy, onExternalUpdate, restartPolicy, strategy string
	healthCheck, noRollback, stopped                          bool
}

func (c config) getResourceType() string {
	switch {
	case c.program:
		return "beam_pipeline_job"
	case c.flex:
		return "beam_flex_template_job"
	}
	return "beam_dataflow_job"
}

func (c config) getSourceAttribute() string {
	switch {
	case c.program:
		return "command"
	case c.flex:
		return "container_spec_gcs_path"
	}
	return "template_gcs_path"
}

// getResultKey identifies the settings whose change runs a finished batch job again.
func (c config) getResultKey() string {
	return fmt.Sprintln(c.name, c.version, c.secretVersion, c.trigger, c.invalidTemplate)
}

func (c config) formatVersion() string { return "v" + strconv.Itoa(c.version) }

func (c config) formatSecret() string {
	if c.secretVersion == 0 {
		return ""
	}
	return secretPrefix + strconv.Itoa(c.secretVersion)
}

func (c config) hasRollback() bool {
	return c.strategy != "" && !c.noRollback || c.strategy == "" && c.healthCheck
}

func setNonZero[T comparable](values map[string]any, entries map[string]T) {
	for name, value := range entries {
		if value != *new(T) {
			values[name] = value
		}
	}
}

func (c config) toValues() protocol.Config {
	values := protocol.Config{
		c.getSourceAttribute(): templatePath,
		"temp_location":        "gs://example-bucket/temp",
		"parameters":           map[string]any{versionParameter: c.formatVersion()},
		"timeouts":             map[string]any{"create": c.timeout, "update": c.timeout, "delete": "5m"},
	}
	setNonZero(values, map[string]string{
		"name": c.name, "worker_zone": c.zone, "service_account_email": c.serviceAccount, "wait_until": c.waitUntil,
		"on_delete": c.onDelete, "on_incompatible_update": c.onIncompatible, "deletion_policy": c.deletionPolicy,
		"on_external_update": c.onExternalUpdate, "restart_policy": c.restartPolicy,
	})
	setNonZero(values, map[string]int{
		"max_workers": c.maxWorkers, "min_workers": c.minWorkers, "secret_parameters_wo_version": c.secretVersion,
	})
	setNonZero(values, map[string]bool{"enable_streaming_engine": c.streamingEngine, "skip_wait_on_job_termination": c.skipWait})
	if c.invalidTemplate {
		values[c.getSourceAttribute()] = invalidTemplatePath
	}
	if c.team != "" {
		values["labels"] = map[string]any{"team": c.team}
	}
	if c.trigger != 0 {
		values["triggers"] = map[string]any{"run": strconv.Itoa(c.trigger)}
	}
	if c.secretVersion != 0 {
		values["secret_parameters_wo"] = map[string]any{secretParameter: c.formatSecret()}
	}
	if c.healthCheck {
		values["health_check"] = map[string]any{"stable_for": "12s", "timeout": "150s"}
	}
	if c.strategy != "" {
		values["rollout"] = map[string]any{"strategy": c.strategy, "rollback": !c.noRollback}
	}
	if c.stopped {
		values["desired_state"] = "stopped"
	}
	if c.program {
		maps.Copy(values, protocol.Config{"command": getProgramCommand(), "sdk": "python", "runner": "dataflow", "streaming": c.streaming})
	}
	return values
}

// defaults are the provider's default_options.
type defaults struct{ machineType, serviceAccount string }

func (d defaults) toValues() protocol.Config {
	if d == (defaults{}) {
		return protocol.Config{}
	}
	values := map[string]any{}
	setNonZero(values, map[string]string{"machine_type": d.machineType, "service_account_email": d.serviceAccount})
	return protocol.Config{"default_options": values}
}

// getServiceAccount returns the account that a launch of c gets.
func (d defaults) getServiceAccount(c config) string {
	return cmp.Or(c.serviceAccount, d.serviceAccount)
}

// setUnknown replaces the value at path, which is NAME or NAME.KEY, with an unknown one. It does nothing if values lacks NAME
// and path has a KEY.
func setUnknown(values protocol.Config, path string) protocol.Config {
	name, key, isNested := strings.Cut(path, ".")
	if entries, isMap := values[name].(map[string]any); isNested && isMap {
		entries[key] = options.Unknown{}
	} else if !isNested && name != "" {
		values[name] = options.Unknown{}
	}
	return values
}
