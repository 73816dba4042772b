# A real Flink session cluster on loopback. These targets need Python (for pip), a JDK and Maven.
#
#   make test-flink RUN=Update
#   make test-flink FLINK_VERSION=2.0.2

FLINK_VERSION ?= 1.20.5
VERSION_nginx := 1.30.0

FLINK_HOME     := $(TOOLS)/flink-$(FLINK_VERSION)
FLINK_PIPELINE := examples/pipelines/flink
FLINK_FILES    := $(FLINK_HOME)/lib/.installed $(FLINK_HOME)/counter.jar
FLINK_TEST     := FLINK_HOME='$(FLINK_HOME)' TF_ACC_TERRAFORM_PATH='$(CLI)' go -C test/flink test -tags flink -count 1 -timeout 40m

# The Flink project publishes its distribution's jars as the Python package apache-flink-libraries.
$(FLINK_HOME)/lib/.installed:
	python3 -m pip download --quiet --disable-pip-version-check --no-deps --dest $(@D) apache-flink-libraries==$(FLINK_VERSION)
	tar -xzf $(@D)/apache*.tar.gz -C $(@D) --strip-components 3 \
		$$(tar -tzf $(@D)/apache*.tar.gz | grep -E '/deps/lib/(flink-dist|log4j)[^/]*\.jar$$')
	rm $(@D)/apache*.tar.gz
	@touch $@

$(FLINK_HOME)/counter.jar: $(FLINK_PIPELINE)/pom.xml $(wildcard $(FLINK_PIPELINE)/src/main/java/example/*.java)
	rm -rf $(FLINK_PIPELINE)/target
	mvn --batch-mode --quiet --file $< -Dflink.minor.version=$(basename $(FLINK_VERSION)) package
	mkdir -p $(@D)
	mv $(FLINK_PIPELINE)/target/counter.jar $@

.PHONY: flink-files
flink-files: $(FLINK_FILES)

.PHONY: test-flink
test-flink: $(FLINK_FILES) $(CLI) $(call conda,nginx)
	$(FLINK_TEST) -v -run '$(RUN)'

.PHONY: demo-flink
demo-flink: build $(FLINK_FILES) $(CLI)
	@CLI='$(CLI)' PLUGIN='$(PLUGIN)' FLINK_HOME='$(FLINK_HOME)' bash examples/flink/demo.sh

.PHONY: bench-flink
bench-flink: $(FLINK_FILES) $(CLI)
	$(FLINK_TEST) -run '^$$' -bench '$(or $(RUN),.)' -benchtime 5x
