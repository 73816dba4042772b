package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

const injectUsage = `
-inject FAILURE[:SELECTOR] makes every matching launch fail. FAILURE is one of:
  incompatible-update    an update fails its compatibility check; the old job keeps running
  failed-launch          the job fails before it reaches RUNNING
  workers-never-start    the job is RUNNING, but its workers never become ready
  worker-errors[=DELAY]  workers throw, DELAY after they are ready; a streaming job stays RUNNING
  late-failure[=DELAY]   the job fails DELAY after it reaches RUNNING (default 30s)
  idle-source            workers are healthy, but no counter grows
  endless-drain          a drain never ends; a cancel still works
SELECTOR is one of name=JOB, template=gs://PATH, image=IMAGE, parameter.NAME=VALUE or label.KEY=VALUE.
Example: -inject worker-errors:parameter.version=2
`

const defaultLateFailureDelay = 30 * time.Second

// parseInjection converts the value of one -inject flag to a script.
func parseInjection(text string) (simulator.Script, error) {
	failure, selector, hasSelector := strings.Cut(text, ":")
	script, err := parseFailure(failure)
	if err == nil && hasSelector {
		err = applySelector(&script, selector)
	}
	return script, err
}

func parseFailure(text string) (script simulator.Script, err error) {
	name, delayText, hasDelay := strings.Cut(text, "=")
	var delay time.Duration
	if hasDelay {
		if delay, err = time.ParseDuration(delayText); err != nil || delay <= 0 {
			return script, fmt.Errorf("the delay %q is not a positive duration such as 30s", delayText)
		}
	}
	switch name {
	case "worker-errors":
		return simulator.Script{WorkerError: "java.lang.RuntimeException: injected by dataflow-sim", WorkerErrorDelay: delay}, nil
	case "late-failure":
		return simulator.Script{
			FailRun: "Workflow failed. Causes: late failure injected by dataflow-sim.", FailAfter: cmp.Or(delay, defaultLateFailureDelay),
		}, nil
	case "incompatible-update":
		script.Incompatible = true
	case "failed-launch":
		script.FailStart = "Workflow failed. Causes: launch failure injected by dataflow-sim."
	case "workers-never-start":
		script.WorkersNeverStart = true
	case "idle-source":
		script.Idle = true
	case "endless-drain":
		script.HoldDrain = true
	default:
		return script, fmt.Errorf("unknown failure %q", name)
	}
	if hasDelay {
		return script, fmt.Errorf("the failure %s takes no delay", name)
	}
	return script, nil
}

func applySelector(script *simulator.Script, text string) error {
	field, value, _ := strings.Cut(text, "=")
	kind, key, _ := strings.Cut(field, ".")
	switch {
	case value == "":
		return fmt.Errorf("the selector %q has no value; expected a form such as name=orders", text)
	case field == "name":
		script.JobName = value
	case field == "template":
		script.Template = value
	case field == "image":
		script.Image = value
	case kind == "parameter" && key != "":
		script.Parameters = map[string]string{key: value}
	case kind == "label" && key != "":
		script.Labels = map[string]string{key: value}
	default:
		return fmt.Errorf("unknown selector %q; expected name, template, image, parameter.NAME or label.KEY", field)
	}
	return nil
}
