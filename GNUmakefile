.DEFAULT_GOAL := build

VERSION ?= 0.1.0

# The provider's directory inside a filesystem mirror.
PLUGIN     := terraform.local/local/beam/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)
PLUGIN_DIR ?= $(HOME)/.terraform.d/plugins
LDFLAGS    := -s -w -X main.version=$(VERSION)

include make/tools.mk
include $(filter-out make/tools.mk,$(wildcard make/*.mk))

.PHONY: build
build:
	go build -ldflags '$(LDFLAGS)' -o bin/ . ./cmd/dataflow-sim

.PHONY: install
install:
	go build -ldflags '$(LDFLAGS)' -o '$(PLUGIN_DIR)/$(PLUGIN)/terraform-provider-beam_v$(VERSION)$(shell go env GOEXE)' .

.PHONY: demo
demo: build $(CLI) $(TOOLS)/pipelines/go-wordcount
	@CLI='$(CLI)' PLUGIN='$(PLUGIN)' WORDCOUNT='$(TOOLS)/pipelines/go-wordcount' bash examples/demo/run.sh

# Go's test cache sees neither the CLI nor the provider binary that tests build, hence -count 1.
# The plugin's TLS handshakes take a third of a small plan's CPU time. The other targets keep them.
GO_TEST := TF_DISABLE_PLUGIN_TLS=1 TF_ACC_TERRAFORM_PATH='$(CLI)' go test -count 1 -timeout 30m

.PHONY: test
test: $(CLI) $(JQ)
	$(GO_TEST) ./...

# Only the packages whose tests drive the CLI, to try another one: make test-cli CLI=tofu
.PHONY: test-cli
test-cli: $(CLI) $(JQ)
	$(GO_TEST) $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/ .*\/internal\/acctest[] ]/ && $$1 !~ /model$$/ { print $$1 }')

# The cache holds absolute paths, so one shared between checkouts reports issues for files of another checkout.
.PHONY: lint
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/golangci-lint-cache
lint: $(call conda,golangci-lint) lint-python
	$(GOLANGCI_LINT) run
	cd $(GO_EXAMPLES) && $(GOLANGCI_LINT) run
	go vet -tags $(TEST_TAGS) ./...

GOLANGCI_LINT := $(TOOLS)/golangci-lint/bin/golangci-lint
TEST_TAGS     := peers,conformance,bench,live,release,flink
