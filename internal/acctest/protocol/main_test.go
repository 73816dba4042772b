package protocol_test

import (
	"os"
	"testing"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

func TestMain(m *testing.M) { os.Exit(acctest.RunWithTemporaryCache(m)) }
