//go:build conformance

package conformance_test

import (
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
	"terraform.local/terraform-provider-beam/internal/options"
)

func TestArgparse_ProviderFlagNeverOverwritesOwnFlag(t *testing.T) {
	t.Parallel()
	r, s := newTestFixture(t), getInstalledSDK(t, options.Python)
	report := filepath.Join(r.Dir, "report")
	formatJob := func(arguments ...string) string {
		command := append([]string{s.probe[0], filepath.Join(filepath.Dir(s.probe[1]), "own_flag.py")}, arguments...)
		return s.formatJob("own", command, attributes{"labels": attributes{"team": "data"}, "environment": attributes{reportVariable: report}})
	}

	r.Write(t, formatJob())
	acctest.AssertContains(t, r.RunExpectingError(t, "plan"), "own_flag.py defines --labels_path", "allow_abbrev=False")

	acctest.AssertContains(t, r.Apply(t, formatJob("--labels_path", "mine.txt")), "Flag may be taken for an abbreviation")
	acctest.AssertEqual(t, "--labels_path", acctest.ReadFile(t, report), "mine.txt")
}
