package model

import (
	"fmt"
	"strconv"

	"pgregory.net/rapid"

	"terraform.local/terraform-provider-beam/internal/acctest/protocol"
)

const (
	templatePath = "gs://example-bucket/template"
	secretPrefix = "write-only-value-"
)

// config is a resource's configuration. toValues omits zero values.
type config struct {
	flex, streaming, streamingEngine bool

	name, zone, team                    string
	version, maxWorkers, minWorkers     int
	secretVersion                       int
	waitUntil, onDelete, onIncompatible string
	skipWait                            bool
	timeout                             string

	deletionPolicy, onExternalUpdate, restartPolicy, strategy string
	healthCheck, noRollback, stopped                          bool
}

func (c config) resourceType() string {
	if c.flex {
		return "beam_flex_template_job"
	}
	return "beam_dataflow_job"
}

// launchKey identifies the settings whose change runs a finished batch job again.
func (c config) launchKey() string { return fmt.Sprint(c.name, c.version, c.secretVersion) }

func (c config) toValues() protocol.Config {
	source := "template_gcs_path"
	if c.flex {
		source = "container_spec_gcs_path"
	}
	values := protocol.Config{
		source:          templatePath,
		"temp_location": "gs://example-bucket/temp",
		"parameters":    map[string]any{"version": "v" + strconv.Itoa(c.version)},
		"timeouts":      map[string]any{"create": c.timeout, "update": c.timeout, "delete": "5m"},
	}
	for name, value := range map[string]string{
		"name": c.name, "worker_zone": c.zone, "wait_until": c.waitUntil, "on_delete": c.onDelete, "on_incompatible_update": c.onIncompatible,
		"deletion_policy": c.deletionPolicy, "on_external_update": c.onExternalUpdate, "restart_policy": c.restartPolicy,
	} {
		if value != "" {
			values[name] = value
		}
	}
	for name, value := range map[string]int{"max_workers": c.maxWorkers, "min_workers": c.minWorkers, "secret_parameters_wo_version": c.secretVersion} {
		if value != 0 {
			values[name] = value
		}
	}
	for name, value := range map[string]bool{"enable_streaming_engine": c.streamingEngine, "skip_wait_on_job_termination": c.skipWait} {
		if value {
			values[name] = true
		}
	}
	if c.team != "" {
		values["labels"] = map[string]any{"team": c.team}
	}
	if c.secretVersion != 0 {
		values["secret_parameters_wo"] = map[string]any{"header": secretPrefix + strconv.Itoa(c.secretVersion)}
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
	return values
}

func drawOne[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func drawConfig(t *rapid.T) config {
	c := config{name: "orders", flex: rapid.Bool().Draw(t, "flex"), streaming: drawOne(t, "streaming", true, true, false)}
	c.streamingEngine = c.streaming && drawOne(t, "engine", true, true, false)
	c.healthCheck, c.strategy = drawOne(t, "health check", false, false, true), drawOne(t, "strategy", "", "", "update", "parallel")
	c.secretVersion = drawOne(t, "secret version", 0, 0, 1)
	return c
}

// editSetting changes one setting, possibly back to an earlier value.
func (c *config) editSetting(t *rapid.T) {
	switch setting := drawOne(t, "setting", "version", "version", "max", "version", "release", "max", "min", "team", "zone", "name", "wait", "delete",
		"incompatible", "skip", "timeout", "secret", "version", "release"); setting {
	case "version":
		c.version = (c.version + drawOne(t, "step", 1, 2)) % 3
	case "max":
		c.maxWorkers = drawOne(t, setting, 0, 5, 10)
	case "min":
		if c.streamingEngine {
			c.minWorkers = drawOne(t, setting, 0, 2, 3)
		}
	case "team":
		c.team = drawOne(t, setting, "", "data", "ads")
	case "zone":
		c.zone = drawOne(t, setting, "", protocol.Region+"-a")
	case "name":
		c.name = drawOne(t, setting, "orders", "orders-v2")
	case "wait":
		if c.waitUntil = drawOne(t, setting, "", "submitted", "done"); c.streaming && c.waitUntil == "done" {
			c.waitUntil = "running"
		}
	case "delete":
		c.onDelete = drawOne(t, setting, "", "cancel", "drain_then_cancel")
	case "incompatible":
		c.onIncompatible = drawOne(t, setting, "", "drain_and_relaunch")
	case "skip":
		c.skipWait = !c.skipWait
	case "timeout":
		c.timeout = drawOne(t, setting, "", "2s", "1m")
	case "secret":
		c.secretVersion = drawOne(t, setting, 0, 1, 2)
	case "release":
		c.editReleaseSetting(t)
	}
}

func (c *config) editReleaseSetting(t *rapid.T) {
	switch setting := drawOne(t, "release setting", "deletion policy", "stopped", "external update", "restart policy", "strategy", "health check", "rollback"); setting {
	case "deletion policy":
		c.deletionPolicy = drawOne(t, setting, "", "PREVENT", "ABANDON")
	case "stopped":
		c.stopped = !c.stopped
	case "external update":
		c.onExternalUpdate = drawOne(t, setting, "", "keep")
	case "restart policy":
		c.restartPolicy = drawOne(t, setting, "", "on_failure", "never")
	case "strategy":
		c.strategy = drawOne(t, setting, "", "update", "parallel")
	case "health check":
		c.healthCheck = !c.healthCheck
	case "rollback":
		c.noRollback = !c.noRollback
	}
}
