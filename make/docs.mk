# docs/ is generated from the schema, templates/ and examples/. Do not edit it.
# The schema comes from the pinned Terraform, since older ones leave out identities and list resources.

.PHONY: docs
docs: docs-render
	rm -rf docs
	cp -R $(DOCS_WORK)/docs docs

.PHONY: docs-check
docs-check: docs-render
	@diff -ru docs $(DOCS_WORK)/docs || { echo "docs/ is stale: run make docs." >&2; exit 1; }
	$(TFPLUGINDOCS) validate $(TFPLUGINDOCS_FLAGS) >/dev/null
	@bash tools/check-links.sh $$(git ls-files --cached --others --exclude-standard '*.md' ':!internal')

# tfplugindocs takes its folders relative to the repository.
DOCS_WORK          := .tools/docs
DOCS_CLI           := TF_CLI_CONFIG_FILE=/dev/null $(TERRAFORM) -chdir=$(DOCS_WORK)
TFPLUGINDOCS       := go -C tools tool tfplugindocs
TFPLUGINDOCS_FLAGS := --provider-dir '$(CURDIR)' --provider-name beam --providers-schema '$(CURDIR)/$(DOCS_WORK)/schema.json'

.PHONY: docs-render
docs-render: $(TERRAFORM)
	@rm -rf $(DOCS_WORK)
	@$(MAKE) --no-print-directory --silent install PLUGIN_DIR=$(DOCS_WORK)/mirror
	@cp -R templates examples/provider/provider.tf $(DOCS_WORK)
	$(DOCS_CLI) init -plugin-dir=mirror >/dev/null
	$(DOCS_CLI) providers schema -json | sed 's|"terraform.local/local/beam"|"beam"|' >$(DOCS_WORK)/schema.json
	go run ./internal/optionspage $(DOCS_WORK)/schema.json $(DOCS_WORK)/templates
	$(TFPLUGINDOCS) generate $(TFPLUGINDOCS_FLAGS) --website-source-dir $(DOCS_WORK)/templates --rendered-website-dir $(DOCS_WORK)/docs >/dev/null
