# Programs that the other targets need. Each is installed on first use into the ignored .tools directory.

TOOLS := $(CURDIR)/.tools

VERSION_terraform                 := 1.15.5
VERSION_opentofu                  := 1.11.5
VERSION_terraform-provider-google := 7.33.0
VERSION_golangci-lint             := 2.12.2
VERSION_goreleaser                := 2.11.2
VERSION_jq                        := 1.8.1
VERSION_google-cloud-sdk          := 588.0.0

# $(call conda,NAME) is a prerequisite that installs a package under $(TOOLS)/NAME: PACKAGE_NAME if set, else NAME.
conda = $(TOOLS)/$(1)/.installed

.PRECIOUS: $(TOOLS)/%/.installed
$(TOOLS)/%/.installed:
	@command -v micromamba >/dev/null || { echo "This target installs $* with micromamba, which is not on PATH." >&2; exit 1; }
	micromamba create --yes --quiet --root-prefix $(TOOLS)/mamba --prefix $(@D) --channel conda-forge $(or $(PACKAGE_$*),$*)=$(VERSION_$*)
	@touch $@

TERRAFORM := $(TOOLS)/terraform/bin/terraform
TOFU      := $(TOOLS)/opentofu/bin/tofu

# The oldest release series that the provider supports, as write-only attributes need 1.11.
VERSION_terraform-oldest := 1.11.2
PACKAGE_terraform-oldest := terraform
TERRAFORM_OLDEST         := $(TOOLS)/terraform-oldest/bin/terraform

$(TERRAFORM_OLDEST): | $(call conda,terraform-oldest)
$(TERRAFORM): | $(call conda,terraform)
$(TOFU): | $(call conda,opentofu)

$(TOOLS)/hc-install/terraform:
	go -C tools tool hc-install install -version $(VERSION_terraform) -path $(@D) terraform

# The CLI that the demo and the tests drive: the one on PATH, else conda-forge's, else HashiCorp's download.
ifndef CLI
CLI := $(or $(shell command -v terraform || command -v tofu),$(if $(shell command -v micromamba),$(TERRAFORM),$(TOOLS)/hc-install/terraform))
endif

# Tests run in their own directories, so a name on PATH or a relative path has to become absolute.
override CLI := $(abspath $(or $(shell command -v '$(CLI)'),$(CLI)))

# examples/releases/review.sh, which a test runs, needs jq.
JQ := $(if $(shell command -v jq),,$(call conda,jq))
export PATH := $(PATH):$(TOOLS)/jq/bin

# The CLIs would otherwise ask the network for their latest version.
export CHECKPOINT_DISABLE := 1
