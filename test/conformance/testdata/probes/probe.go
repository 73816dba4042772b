// Probe writes the flags that a Go Beam program was given, as JSON, to the file named by PROBE_OUTPUT.
// It has one custom option, --text, and is built in the module of the example pipelines.
// If PROBE_MODE is "flags", it writes the name of every declared flag instead.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"

	// Declares the flags of every runner.
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"
)

func main() {
	flag.String("text", "", "A custom option.")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("arguments left unparsed: %q", flag.Args())
	}

	options := map[string]any{}
	if os.Getenv("PROBE_MODE") == "flags" {
		flag.VisitAll(func(f *flag.Flag) { options[f.Name] = "flag" })
	}
	flag.Visit(func(f *flag.Flag) {
		options[f.Name] = f.Value.String()
		if getter, ok := f.Value.(flag.Getter); ok {
			options[f.Name] = getter.Get()
		}
	})
	encoded, err := json.Marshal(options)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Getenv("PROBE_OUTPUT"), encoded, 0o600); err != nil {
		log.Fatal(err)
	}
}
