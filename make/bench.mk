# Benchmarks against the simulator, printed as Markdown. They read /proc, so they need Linux.
# test/bench/README.md describes the cases, RUN and FLAGS.

# Run from the package's directory, go test prints each table as soon as it is ready.
BENCH := TF_ACC_TERRAFORM_PATH='$(TERRAFORM)' go -C test/bench test -tags bench -timeout 0

.PHONY: bench
bench: $(TERRAFORM) $(call conda,terraform-provider-google)
	@$(BENCH) -run '$(or $(RUN),Plan)' $(FLAGS)

.PHONY: bench-wide
bench-wide: $(TERRAFORM) $(TOFU)
	@$(BENCH) -run '$(or $(RUN),Wide)' $(FLAGS)
