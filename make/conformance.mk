# Real Beam SDKs: the example pipelines, and a probe of each SDK's option parser.

PIPELINES := $(TOOLS)/pipelines
PROBES    := $(CURDIR)/test/conformance/testdata/probes

VERSION_ruff := 0.17.8
VERSION_mypy := 2.5.0

# The Java probe parses with a later Beam than the examples run on, so that it knows the newest options.
VERSION_java-probe-beam := 2.76.0

GO_EXAMPLES     := examples/pipelines/go
JAVA_EXAMPLES   := examples/pipelines/java
PYTHON_EXAMPLES := examples/pipelines/python

.PHONY: conformance
conformance: conformance-programs $(CLI)
	TF_ACC_TERRAFORM_PATH=$(CLI) BEAM_PIPELINES=$(PIPELINES) go test -tags conformance -count=1 -timeout 30m ./test/conformance/...

.PHONY: conformance-programs
conformance-programs: $(addprefix $(PIPELINES)/,go-wordcount go-streaming go-probe prism venv/.installed java/pipelines.jar java-probe/Probe.class)

$(PIPELINES)/go-%: $(GO_EXAMPLES)/%/main.go $(GO_EXAMPLES)/go.mod
	go -C $(GO_EXAMPLES) build -o $@ ./$*
	@touch $@

$(PIPELINES)/go-probe: $(PROBES)/probe.go $(GO_EXAMPLES)/go.mod
	go -C $(GO_EXAMPLES) build -o $@ $<
	@touch $@

# A portable job server, from the Beam module that the Go examples use.
$(PIPELINES)/prism: $(GO_EXAMPLES)/go.mod
	go -C $(GO_EXAMPLES) build -o $@ github.com/apache/beam/sdks/v2/go/cmd/prism
	@touch $@

$(PIPELINES)/venv/.installed: $(PYTHON_EXAMPLES)/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@

# Run with java -cp '$(PIPELINES)/java/*' example.WordCount.
$(PIPELINES)/java/pipelines.jar: $(JAVA_EXAMPLES)/pom.xml $(wildcard $(JAVA_EXAMPLES)/src/main/java/example/*.java)
	rm -rf $(@D) $(JAVA_EXAMPLES)/target
	mvn --batch-mode --quiet --file $< package
	mkdir -p $(PIPELINES)
	mv $(JAVA_EXAMPLES)/target/lib $(@D)
	cp $(JAVA_EXAMPLES)/target/pipelines.jar $@

# Every runner of the examples' Beam release, and Spark.
$(PIPELINES)/java-runners/.installed: $(PROBES)/pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --file $< dependency:copy-dependencies -DoutputDirectory=$(@D)
	@touch $@

# Run with java -cp '$(PIPELINES)/java-probe:$(PIPELINES)/java-probe/*:$(PIPELINES)/java-runners/*' Probe.
$(PIPELINES)/java-probe/Probe.class: $(PROBES)/Probe.java $(PIPELINES)/java-runners/.installed
	rm -rf $(@D)
	for artifact in beam-sdks-java-core beam-model-pipeline beam-runners-google-cloud-dataflow-java; do \
		mvn --batch-mode --quiet --file $(PROBES)/pom.xml dependency:copy -DoutputDirectory=$(@D) \
			-Dartifact=org.apache.beam:$$artifact:$(VERSION_java-probe-beam) || exit; \
	done
	javac -proc:none -cp '$(PIPELINES)/java-runners/*' -d $(@D) $<

PYTHON_LINTERS := $(TOOLS)/ruff-$(VERSION_ruff)-mypy-$(VERSION_mypy)
PYTHON_SOURCES := $(PYTHON_EXAMPLES) $(PROBES)

$(PYTHON_LINTERS)/.installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet ruff==$(VERSION_ruff) mypy==$(VERSION_mypy)
	@touch $@

# Beam is left out to keep this light, so mypy takes Beam's names as Any.
.PHONY: lint-python
lint-python: $(PYTHON_LINTERS)/.installed
	$(PYTHON_LINTERS)/bin/ruff check $(PYTHON_SOURCES)
	$(PYTHON_LINTERS)/bin/ruff format --check $(PYTHON_SOURCES)
	$(PYTHON_LINTERS)/bin/mypy --strict --allow-subclassing-any --ignore-missing-imports $(PYTHON_SOURCES)
