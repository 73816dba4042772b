package acctest

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// runTimeout fails a RunJSON call whose CLI does not exit.
const runTimeout = 3 * time.Minute

// Diagnostic is a warning or an error in the CLI's JSON output.
type Diagnostic struct{ Severity, Summary, Detail, Address string }

// IsInterruptNotice reports whether the CLI itself emitted d in response to SIGINT.
func (d Diagnostic) IsInterruptNotice() bool { return d.Summary == "execution halted" }

// Result is the parsed output of one plan, apply or query.
type Result struct {
	Failed bool
	// Output is the unparsed stdout and stderr.
	Output string
	// Actions maps the address of each resource with a planned change to its action.
	Actions     map[string]string
	Diagnostics []Diagnostic
}

// FormatErrors returns the error diagnostics, each as "address: summary: detail".
func (r Result) FormatErrors() (text string) {
	for _, d := range r.Diagnostics {
		if d.Severity == "error" {
			text += d.Address + ": " + d.Summary + ": " + d.Detail + "\n"
		}
	}
	return text
}

// Signal interrupts or kills the CLI.
type Signal struct {
	// ProcessAttributes are set on the CLI process before it starts.
	ProcessAttributes *syscall.SysProcAttr
	Send              func(*os.Process) error
}

// Watcher monitors a running CLI.
type Watcher struct {
	// ListPending is polled until it returns no conditions. The test fails if the CLI exits first.
	ListPending func() []string
	// Signal, if set, is sent once no condition is pending.
	Signal *Signal
}

// RunJSON runs subcommand with -json and parses its output. A non-zero exit code sets Result.Failed
// and does not fail the test. watcher may be nil.
func (w Workspace) RunJSON(tb testing.TB, watcher *Watcher, subcommand string, args ...string) Result {
	tb.Helper()
	if watcher == nil {
		watcher = &Watcher{ListPending: func() []string { return nil }}
	}
	var output bytes.Buffer
	flags := []string{subcommand, "-json"}
	if subcommand != "query" {
		// With the default parallelism, resources that block on the watcher would keep others from starting.
		flags = append(flags, "-parallelism=100")
	}
	command := w.Command(tb, append(flags, args...)...)
	command.Stdout, command.Stderr = &output, &output
	if watcher.Signal != nil {
		command.SysProcAttr = watcher.Signal.ProcessAttributes
	}
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()

	pending, ticks, deadline := watcher.ListPending(), time.Tick(100*time.Millisecond), time.After(runTimeout)
	for {
		select {
		case <-ticks:
			if pending = watcher.ListPending(); len(pending) > 0 {
				continue
			}
			if ticks = nil; watcher.Signal != nil {
				if err := watcher.Signal.Send(command.Process); err != nil {
					tb.Fatal(err)
				}
			}
		case <-deadline:
			tb.Fatalf("%s did not exit within %s; pending conditions: %q", subcommand, runTimeout, pending)
		case err := <-exited:
			if len(pending) > 0 {
				tb.Errorf("%s exited with pending conditions: %q", subcommand, pending)
			}
			return parseResult(output.String(), err != nil)
		}
	}
}

func parseResult(output string, failed bool) Result {
	result := Result{Failed: failed, Output: output, Actions: map[string]string{}}
	for line := range strings.Lines(output) {
		var message struct {
			Type       string
			Diagnostic Diagnostic
			Change     struct {
				Resource struct{ Addr string }
				Action   string
			}
		}
		switch err := json.Unmarshal([]byte(line), &message); {
		case err != nil: // the CLI prints some lines, such as the interrupt notice, as plain text
		case message.Type == "planned_change":
			result.Actions[message.Change.Resource.Addr] = message.Change.Action
		case message.Type == "diagnostic":
			result.Diagnostics = append(result.Diagnostics, message.Diagnostic)
		}
	}
	return result
}

// ParseLogMessages returns the messages of one type in result.Output. It fails the test on a line that is not a log message.
func ParseLogMessages[Message tfjson.LogMsg](tb testing.TB, result Result) (messages []Message) {
	tb.Helper()
	for line := range strings.Lines(result.Output) {
		parsed, err := tfjson.UnmarshalLogMessage([]byte(line))
		if err != nil {
			tb.Fatalf("%v in:\n%s", err, result.Output)
		}
		if message, ok := parsed.(Message); ok {
			messages = append(messages, message)
		}
	}
	return messages
}
