// Command terraform-provider-beam is the Terraform and OpenTofu provider for Apache Beam pipelines.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform.local/terraform-provider-beam/internal/program"
	"terraform.local/terraform-provider-beam/internal/provider"
	_ "terraform.local/terraform-provider-beam/internal/startup"
)

// version is set by the linker.
var version = "dev"

func main() {
	attach := flag.Bool("debug", false, "run until stopped and print TF_REATTACH_PROVIDERS, so that a debugger can follow a CLI's calls")
	showVersion := flag.Bool("version", false, "print the version and exit")
	flag.Parse()
	if *showVersion {
		fmt.Println("terraform-provider-beam", version)
		return
	}
	server := provider.NewProcessServer(version)
	var serveOptions []tf6server.ServeOpt
	if *attach {
		serveOptions = append(serveOptions, tf6server.WithManagedDebug())
	} else {
		handleSignals()
	}
	if err := tf6server.Serve(provider.Address, func() tfprotov6.ProviderServer { return server }, serveOptions...); err != nil {
		log.Fatal(err)
	}
}

// parentPollInterval must be well below cliExitDelay in the lifecycle package.
const parentPollInterval = 100 * time.Millisecond

// handleSignals ties the provider's lifetime to the CLI's.
//
// The CLI treats SIGTERM as SIGINT: it cancels the provider's operations and saves their results. The
// provider must therefore survive a SIGTERM that is sent to the whole process group. SIGHUP kills the
// CLI, so nothing can be saved, and the provider only kills its programs and exits.
func handleSignals() {
	// Child programs would inherit signal.Ignore, but exec resets a handler to the default action.
	// SIGPIPE comes from a log line written after the CLI has exited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGPIPE)

	hangup := make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGHUP) { // nohup
		signal.Notify(hangup, syscall.SIGHUP)
	}
	go func(parentID int) {
		for os.Getppid() == parentID {
			time.Sleep(parentPollInterval)
		}
		hangup <- syscall.SIGHUP
	}(os.Getppid())
	go func() {
		<-hangup
		program.KillAll()
		os.Exit(1)
	}()
}
