MVN := mvn --batch-mode --no-transfer-progress
VERSION := $(shell sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)
ARCH := $(shell uname -m)

# The AArch64 agent is cross-built for the tests, and for the ls64 profile.
CROSS := $(if $(filter x86_64,$(ARCH)),cross)
WITH_CROSS := $(if $(CROSS),-DskipAarch64=false)
LS64 := $(filter ls64,$(PROFILE))

.PHONY: run build dist test lint fuzz format clean

run: build
	@PROFILE=$(PROFILE) scripts/run $(ARGS)

build:
	@scripts/setup build $(if $(LS64),$(CROSS))
	$(MVN) --quiet -Dquick -Dmaven.test.skip -DskipTests $(if $(LS64),$(WITH_CROSS)) package

dist: build
	tar -C target -czf target/belfry-$(VERSION)-linux-$(ARCH).tar.gz --owner=0 --group=0 --exclude=shell.jsa belfry

# Error Prone and NullAway run inside the compiler, so classes built without them must go.
test: lint
	rm -rf service/target/classes service/target/test-classes
	$(MVN) $(WITH_CROSS) verify

lint:
	@scripts/setup build $(CROSS) test
	$(MVN) --quiet spotless:check
	native-agent/build lint
	git grep -lE '^#!(/usr/bin/env |/bin/)(ba)?sh' -- ':!*.java' ':!*.md' | xargs shellcheck --external-sources

fuzz:
	@scripts/setup build fuzz
	scripts/fuzz
	native-agent/build fuzz

format:
	$(MVN) --quiet spotless:apply
	native-agent/build format

clean:
	rm -rf target service/target native-agent/target
