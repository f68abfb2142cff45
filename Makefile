MVN := mvn --batch-mode --no-transfer-progress
ARCH := $(shell uname -m)

# The AArch64 agent is cross-built for the tests, and for the ls64 profile. Its libraries come through apt.
APT := $(shell command -v apt-get)
CROSS := $(if $(filter x86_64,$(ARCH)),$(if $(APT),cross))
WITH_CROSS := $(if $(CROSS),-DskipAarch64=false)
LS64 := $(filter ls64,$(PROFILE))

.PHONY: run build portable dist packages image test-image test-clone test lint fuzz format clean bench soak sweep

run: build
	@PROFILE=$(PROFILE) scripts/run $(ARGS)

build:
	@scripts/setup build $(if $(LS64),$(CROSS))
	$(MVN) --quiet -Dquick -Dmaven.test.skip -DskipTests $(if $(LS64),$(WITH_CROSS)) package

# What leaves this machine is built against glibc 2.28, which has to be installed first.
portable:
	@scripts/setup dist
	@$(MAKE) --no-print-directory build

dist: portable
	@scripts/package tar

# For this machine's architecture and, on x86-64, for AArch64 too. MAINTAINER and RELEASE go into the packages.
packages:
	@scripts/setup build $(CROSS) dist rpm
	$(MVN) --quiet -Dquick -Dmaven.test.skip -DskipTests $(WITH_CROSS) package
	@set -e; for arch in $(ARCH) $(if $(CROSS),aarch64); do \
		for format in tar $(if $(APT),deb) rpm; do scripts/package $$format $$arch; done; \
	done

IMAGE ?= belfry:$(shell sed -n 's/^appVersion: //p' helm/belfry/Chart.yaml)
BASE ?= debian:bookworm-slim

# For the other architecture, run make packages first, and then make image ARCH=aarch64.
image: $(if $(filter $(shell uname -m),$(ARCH)),portable)
	@scripts/setup image
	scripts/image $(IMAGE) $(BASE) $(ARCH)

test-image: portable
	@scripts/setup image
	scripts/test-image

# Builds a fresh clone of HEAD, and runs the main job from its tarball, its .deb and its RPM. It needs root.
test-clone:
	scripts/test-clone

# Error Prone and NullAway run inside the compiler, so classes built without them must go.
test: lint
	rm -rf service/target/classes service/target/test-classes
	$(MVN) $(WITH_CROSS) verify

lint:
	@scripts/setup build $(CROSS) dist rpm test
	$(MVN) --quiet spotless:check
	native-agent/build lint
	clang-format --dry-run --Werror service/src/test/c/*.c
	clang-tidy --quiet service/src/test/c/*.c -- -D_GNU_SOURCE
	git grep -lE '^#!(/usr/bin/env |/bin/)(ba)?sh' -- ':!*.java' ':!*.md' | xargs shellcheck --external-sources
	flake8 --max-line-length 120 config/ansible

fuzz:
	@scripts/setup build fuzz
	scripts/fuzz
	native-agent/build fuzz

bench: build
	@scripts/setup test bench
	@status=0; for benchmark in $$(find bench -maxdepth 1 -type f -executable | sort); do \
		echo "== $$benchmark"; $$benchmark || status=1; \
	done; echo "== native-agent/build bench"; native-agent/build bench && exit $$status

STEPS ?= 10000
SETTINGS ?= 500
SEED ?= $(shell date +%s)

soak: build
	@scripts/setup test
	$(MVN) -pl service -Dquick -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false \
		-Dit.test=SoakIT,LeakIT -Dsoak.steps=$(STEPS) -Dsoak.seed=$(SEED) -Druns=10000 verify

sweep: build
	@scripts/setup test
	$(MVN) -pl service -Dquick -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.redirectTestOutputToFile=false \
		-Dit.test=SweepIT -Dsweep.settings=$(SETTINGS) -Dsweep.seed=$(SEED) verify

format:
	$(MVN) --quiet spotless:apply
	native-agent/build format

clean:
	rm -rf target service/target native-agent/target
