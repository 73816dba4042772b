package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

const usage = `Usage: dataflow-sim [flags]

Serves a simulated Dataflow and Cloud Storage, and logs each job event. Jobs change state as
Dataflow's do, but no pipeline runs. Any token is accepted, and nothing is kept after exit.

A launch needs its template. Put the file at DIR/BUCKET/PATH and pass -templates DIR:
  classic  {"type": "JOB_TYPE_STREAMING", "steps": []}, with metadata, if any, in PATH_metadata
  Flex     {"image": "...", "sdkInfo": {"language": "JAVA"}, "metadata": {"streaming": true}}
A Flex job streams if its metadata says so or its image's name contains "stream".

Flags:
`

// Dataflow's default quotas.
const (
	requestsPerMinute = 60
	readsPerMinute    = 15000
	jobsPerProject    = 25
)

type settings struct {
	address, urlFile string
	failRate         float64
	scripts          []simulator.Script
	config           simulator.Config
}

// parseFlags parses args, and writes any error to output.
func parseFlags(args []string, output io.Writer) (settings, error) {
	var parsed settings
	config := &parsed.config
	flags := flag.NewFlagSet("dataflow-sim", flag.ContinueOnError)
	flags.SetOutput(output)
	flags.Usage = func() {
		_, _ = io.WriteString(output, usage)
		flags.PrintDefaults()
		_, _ = io.WriteString(output, injectUsage)
	}
	flags.StringVar(&parsed.address, "address", "127.0.0.1:0", "`host:port` to listen on; port 0 picks a free one")
	flags.StringVar(&parsed.urlFile, "url-file", "", "once listening, write the base URL to this `file`; it is removed on exit")
	flags.DurationVar(&config.Latency, "latency", 0, "time added to every call")
	flags.DurationVar(&config.StateDuration, "pace", time.Second, "how long a job stays queued, pending, draining or cancelling")
	flags.DurationVar(&config.BatchRun, "batch-run", 0, "how long a batch job runs (default: the pace)")
	flags.DurationVar(&config.WorkerStartup, "worker-startup", 0,
		"how long workers take to become ready once a job is RUNNING (default: the pace)")
	flags.Float64Var(&parsed.failRate, "fail-rate", 0,
		"`fraction` of calls, from 0 to 1, that return HTTP 503; half of them take effect first")
	quotas := flags.Bool("quotas", false, fmt.Sprintf(
		"allow %d launches, updates and template requests and %d reads a minute, and %d active jobs a project",
		requestsPerMinute, readsPerMinute, jobsPerProject))
	flags.IntVar(&config.JobQuota, "job-quota", 0, "active `jobs` allowed in a project, which overrides the limit of -quotas")
	flags.Func("templates", "serve `DIR`/BUCKET/PATH as gs://BUCKET/PATH", func(directory string) error {
		config.Objects = os.DirFS(directory)
		_, err := os.ReadDir(directory)
		return err
	})
	flags.Func("inject", "inject `FAILURE[:SELECTOR]` into matching launches, as described below; repeatable", func(text string) error {
		script, err := parseInjection(text)
		parsed.scripts = append(parsed.scripts, script)
		return err
	})
	flags.Func("counter", "report the user counter `NAME` besides "+simulator.DefaultCounter+"; repeatable", func(name string) error {
		parsed.scripts = append(parsed.scripts, simulator.Script{Counters: []string{name}})
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return parsed, err
	}
	if *quotas {
		config.MonitoringQuota = readsPerMinute
		config.RateQuota, config.JobQuota = requestsPerMinute, cmp.Or(config.JobQuota, jobsPerProject)
	}
	err := parsed.validate(flags.Args())
	if err != nil {
		_, _ = fmt.Fprintf(output, "%v; see dataflow-sim -h\n", err)
	}
	return parsed, err
}

func (s settings) validate(positionalArgs []string) error {
	switch {
	case len(positionalArgs) > 0:
		return fmt.Errorf("unexpected argument %q", positionalArgs[0])
	case s.failRate < 0 || s.failRate > 1:
		return errors.New("-fail-rate must be from 0 to 1")
	case min(s.config.Latency, s.config.StateDuration, s.config.BatchRun, s.config.WorkerStartup) < 0 || s.config.JobQuota < 0:
		return errors.New("-latency, -pace, -batch-run, -worker-startup and -job-quota must not be negative")
	}
	return nil
}

func (s settings) newSimulator(log io.Writer) *simulator.Simulator {
	s.config.Log, s.config.DisableCallLog = log, true
	sim := simulator.New(s.config)
	for _, script := range s.scripts {
		sim.AddScript(script)
	}
	if halfRate := s.failRate / 2; halfRate > 0 {
		sim.InjectFault(simulator.Fault{Probability: halfRate, Seed: rand.Uint64()})
		// The second fault applies only to calls that the first did not affect.
		sim.InjectFault(simulator.Fault{Probability: halfRate / (1 - halfRate), Seed: rand.Uint64(), After: true})
	}
	return sim
}
