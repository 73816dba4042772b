package acctest

import (
	"bytes"
	"os"
	"testing"
)

// ApplyUntil applies config, and sends signal once isReady returns true. The test fails if the CLI exits first.
func (w Workspace) ApplyUntil(tb testing.TB, config string, signal *Signal, isReady func() bool) Result {
	tb.Helper()
	w.Write(tb, config)
	return w.RunJSON(tb, &Watcher{Signal: signal, ListPending: func() []string {
		if isReady() {
			return nil
		}
		return []string{"isReady"}
	}}, "apply", "-auto-approve")
}

// StartApply starts an apply of config. finish sends signals to the CLI, waits for it to exit and returns its output.
func (w Workspace) StartApply(tb testing.TB, config string) (finish func(signals ...os.Signal) (string, error)) {
	tb.Helper()
	w.Write(tb, config)
	var output bytes.Buffer
	apply := w.Command(tb, "apply", "-auto-approve")
	apply.Stdout, apply.Stderr = &output, &output
	RequireNoError(tb, apply.Start())
	return func(signals ...os.Signal) (string, error) {
		for _, signal := range signals {
			if err := apply.Process.Signal(signal); err != nil {
				tb.Error(err)
			}
		}
		err := apply.Wait()
		return output.String(), err
	}
}
