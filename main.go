// Command terraform-provider-beam is the Terraform and OpenTofu provider for Apache Beam pipelines.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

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
