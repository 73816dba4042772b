package acctest

import (
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/simulator"
)

// CLIFixture is a workspace for the real CLI, and the simulator that its provider calls. The provider block is
// in its own file, so the configuration that a test passes to Write or Apply omits it.
type CLIFixture struct {
	Workspace
	Sim *Service
}

// NewCLIFixture starts a simulator and initializes a workspace. providerLines are added to the provider block.
func NewCLIFixture(tb testing.TB, config simulator.Config, providerLines ...string) *CLIFixture {
	tb.Helper()
	return NewService(tb, config).NewCLIFixture(tb, providerLines...)
}

// NewCLIFixture initializes a workspace with empty state for s. The workspaces of one simulator share the
// local launch journal, unless they call UseEmptyCacheDirectory.
func (s *Service) NewCLIFixture(tb testing.TB, providerLines ...string) *CLIFixture {
	tb.Helper()
	f := &CLIFixture{NewWorkspace(tb), s}
	f.WriteProviders(tb, s.Provider(providerLines...))
	return f
}

// WriteProviders replaces the workspace's provider blocks.
func (f *CLIFixture) WriteProviders(tb testing.TB, blocks string) {
	tb.Helper()
	WriteFile(tb, filepath.Join(f.Dir, "beam.tf"), blocks)
}
