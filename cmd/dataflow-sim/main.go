// Command dataflow-sim serves a simulated Dataflow and Cloud Storage, for testing Terraform modules
// without a cloud account.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // autoscaling schedules name time zones, which a container or Windows may lack
)

const banner = `Simulating Dataflow and Cloud Storage. No pipeline really runs.

  Dataflow  %[1]s/v1b3/
  Storage   %[1]s/storage/v1/

provider "beam" {
  project                  = "example-project"
  access_token             = "simulated"
  dataflow_custom_endpoint = "%[1]s/v1b3/"
  storage_custom_endpoint  = "%[1]s/storage/v1/"
}

`

// logInterval is the maximum delay before a job event is logged while no call arrives.
const logInterval = 200 * time.Millisecond

func main() {
	parsed, err := parseFlags(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = serve(ctx, parsed, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dataflow-sim:", err)
		os.Exit(1)
	}
}

// serve runs the simulator until ctx is cancelled.
func serve(ctx context.Context, parsed settings, out io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", parsed.address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	url := "http://" + listener.Addr().String()
	if _, err := fmt.Fprintf(out, banner, url); err != nil {
		return err
	}
	if parsed.urlFile != "" {
		if err := writeAtomically(parsed.urlFile, url+"\n"); err != nil {
			return err
		}
		defer func() { _ = os.Remove(parsed.urlFile) }()
	}

	sim := parsed.newSimulator(out)
	server := &http.Server{Handler: sim, ReadHeaderTimeout: time.Minute}
	serveErrors := make(chan error, 1)
	go func() { serveErrors <- server.Serve(listener) }()
	for tick := time.Tick(logInterval); ; {
		select {
		case <-tick:
			sim.Advance()
		case err := <-serveErrors:
			return err
		case <-ctx.Done():
			return server.Close()
		}
	}
}

// writeAtomically writes and renames a temporary file, so that a reader never sees partial content.
func writeAtomically(path, content string) error {
	if err := os.WriteFile(path+".tmp", []byte(content), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}
