package options_test

import (
	"fmt"
	"testing"
)

func TestCheckScript_CoversEveryLaunch(t *testing.T) {
	const script = "parser = argparse.ArgumentParser(%s)\nparser.add_argument('--%s')\nparser.parse_known_args()"
	const dataflow, streaming = `"runner": "dataflow"`, `"runner": "dataflow", "streaming": true`
	for _, c := range []struct{ parserArguments, flag, attributes, expected string }{
		{``, "update_schema", streaming, `error: the provider's --update for its abbreviation`},
		{``, "update_schema", streaming + `, "parameters": {"update_schema": "a"}`, `error: the provider's --update for`},
		{``, "update_schema", dataflow, `warning: the provider's --update for its abbreviation`},
		{``, "update_schema", dataflow + `, "wait_until": "done"`, ``},
		{``, "update_schema", streaming + `, "rollout": {"strategy": "parallel"}`, ``},
		{``, "update_schema", `"runner": "direct", "streaming": true`, ``},
		{`allow_abbrev=False`, "update_schema", streaming, ``},
		{`allow_abbrev=False`, "update", streaming, `error: defines --update, and argparse would consume`},
		{`allow_abbrev=False`, "labels", dataflow, `error: defines --labels, and argparse would consume`},
		{``, "labels", `"runner": "direct"`, ``},
		{``, "streaming_mode", dataflow, `warning: the provider's --streaming for`},
		{``, "no_wait_until_finished", dataflow, `error: the provider's --no_wait_until_finish for`},
		{``, "input_file", dataflow + `, "parameters": {"input": "a"}`, ``},
	} {
		source := fmt.Sprintf(script, c.parserArguments, c.flag)
		actual := resolveJSON(t, "python", c.attributes).CheckScript("main.py", source)
		assertDiagnostic(t, diagnosticCase{source, c.attributes, c.expected}, actual)
	}
}
