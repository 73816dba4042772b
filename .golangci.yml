version: "2"

run:
  tests: true
  build-tags: [peers, conformance, bench, live, release, flink]
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  # A named list, so that an upgrade brings no new linter.
  default: none
  enable:
    - bodyclose
    - contextcheck
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errorlint
    - exhaustive
    - forcetypeassert
    - gocyclo
    - godot
    - govet
    - ineffassign
    - lll
    - makezero
    - misspell
    - nilerr
    - noctx
    - predeclared
    - revive
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usetesting

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 140

    # The layers in CONTRIBUTING.md. A layer may import only the packages of this module that it
    # allows. Test files are outside the layers, so that they can use the simulator and acctest.
    depguard:
      rules:
        framework-only:
          list-mode: lax
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework and terraform-plugin-testing
        no-terraform:
          list-mode: lax
          files:
            - "**/internal/{diagnostic,redact,wait,options,job,backend,lifecycle,namedjob,gcp,flink,program,simulator,startup}/**"
            - "**/cmd/dataflow-sim/**"
            - "!$test"
          deny:
            - pkg: github.com/hashicorp/terraform
              desc: only provider, resources, datasources, actions, validators, sourcecheck and tf import Terraform
        no-io:
          list-mode: lax
          files: ["**/internal/{diagnostic,options,job}/**", "!$test"]
          allow: [net/url]
          deny:
            - { pkg: net, desc: the option table and the planner do no I/O }
            - { pkg: os, desc: the option table and the planner do no I/O }
            - { pkg: context, desc: the option table and the planner do no I/O }
        no-dataflow-types:
          list-mode: lax
          files:
            - "**/internal/{options,job,lifecycle,namedjob,resources,datasources,actions,validators,tf,provider}/**"
            - "**/internal/backend/*.go"
            - "!$test"
          deny:
            - { pkg: google.golang.org/api, desc: "Dataflow's API types stay in backend/dataflow and gcp" }
        leaves:
          list-mode: lax
          files: ["**/internal/{diagnostic,redact,wait,simulator,startup}/**", "**/internal/options/beamyaml/**", "!$test"]
          deny: &other-layers
            - pkg: terraform.local/terraform-provider-beam
              desc: this layer may not import it; see the package map in CONTRIBUTING.md
        options:
          list-mode: lax
          files: ["**/internal/options/*.go", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/options/beamyaml
        options-subjects:
          list-mode: lax
          files: ["**/internal/options/{observe,templates}/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/options
        clients:
          list-mode: lax
          files: ["**/internal/{gcp,flink,program}/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/redact
            - terraform.local/terraform-provider-beam/internal/wait
        job:
          list-mode: lax
          files: ["**/internal/job/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/options
        backend-interface:
          list-mode: lax
          files: ["**/internal/backend/*.go", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/job
            - terraform.local/terraform-provider-beam/internal/options
            - terraform.local/terraform-provider-beam/internal/program
            - terraform.local/terraform-provider-beam/internal/redact
            - terraform.local/terraform-provider-beam/internal/wait
        backends:
          list-mode: lax
          files: ["**/internal/backend/*/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/backend$
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/flink
            - terraform.local/terraform-provider-beam/internal/gcp
            - terraform.local/terraform-provider-beam/internal/job
            - terraform.local/terraform-provider-beam/internal/options
            - terraform.local/terraform-provider-beam/internal/program
            - terraform.local/terraform-provider-beam/internal/redact
            - terraform.local/terraform-provider-beam/internal/wait
        lifecycle:
          list-mode: lax
          files: ["**/internal/lifecycle/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/backend$
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/job
            - terraform.local/terraform-provider-beam/internal/options
            - terraform.local/terraform-provider-beam/internal/redact
            - terraform.local/terraform-provider-beam/internal/wait
        over-options:
          list-mode: lax
          files: ["**/internal/{tf,validators,optionspage,sourcecheck}/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/options
        resources:
          list-mode: lax
          files: ["**/internal/{resources,datasources,actions,namedjob}/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/backend
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/job
            - terraform.local/terraform-provider-beam/internal/lifecycle
            - terraform.local/terraform-provider-beam/internal/namedjob
            - terraform.local/terraform-provider-beam/internal/options
            - terraform.local/terraform-provider-beam/internal/providerdata
            - terraform.local/terraform-provider-beam/internal/tf
            - terraform.local/terraform-provider-beam/internal/validators
            - terraform.local/terraform-provider-beam/internal/wait
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/actions
            - terraform.local/terraform-provider-beam/internal/backend
            - terraform.local/terraform-provider-beam/internal/datasources
            - terraform.local/terraform-provider-beam/internal/diagnostic
            - terraform.local/terraform-provider-beam/internal/flink
            - terraform.local/terraform-provider-beam/internal/gcp
            - terraform.local/terraform-provider-beam/internal/job
            - terraform.local/terraform-provider-beam/internal/lifecycle
            - terraform.local/terraform-provider-beam/internal/options
            - terraform.local/terraform-provider-beam/internal/providerdata
            - terraform.local/terraform-provider-beam/internal/redact
            - terraform.local/terraform-provider-beam/internal/resources
            - terraform.local/terraform-provider-beam/internal/sourcecheck
            - terraform.local/terraform-provider-beam/internal/tf
        simulator-command:
          list-mode: lax
          files: ["**/cmd/dataflow-sim/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/simulator
        acctest:
          list-mode: lax
          files: ["**/internal/acctest/**", "!$test"]
          deny: *other-layers
          allow:
            - terraform.local/terraform-provider-beam/internal/acctest
            - terraform.local/terraform-provider-beam/internal/provider
            - terraform.local/terraform-provider-beam/internal/resources
            - terraform.local/terraform-provider-beam/internal/simulator
            - terraform.local/terraform-provider-beam/internal/tf
