# The everyday commands; docs/install.md describes them. CMake does the work.

BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= python3
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?=

version := $(shell sed -n 's/^.define LISSOM_VERSION "\(.*\)"/\1/p' include/lissom/lissom.h)
venv := $(BUILD)/venv
python := $(venv)/bin/python
configure = cmake -S . -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) -j $(JOBS)
ctest = ctest -j $(JOBS) --output-on-failure --no-tests=error
development := -DLISSOM_TESTS=ON -DLISSOM_WERROR=ON
# Light optimisation, where compiling would take longer than running.
light := -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-Og -g1" -DCMAKE_CXX_FLAGS_DEBUG="-Og -g1"

export LISSOM := $(abspath $(BUILD))/lissom

.PHONY: all demo install package development test test-core sanitize races fuzz lint bench clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	$(configure) -B $(BUILD)
	$(compile)

demo: all
	@scripts/install-packages plot
	@examples/demo.sh $(LISSOM) $(BUILD)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

package: all
	@scripts/install-packages package
	$(compile) --target package

# From here on, the build folder also makes the C tests and treats warnings as errors.
development:
	@scripts/install-packages build test
	$(configure) -B $(BUILD) $(development)

test: test-core

test-core: development $(venv)/ready
	@scripts/install-packages plot package
	$(compile)
	$(ctest) --test-dir $(BUILD)
	$(python) -m pytest

sanitize:
	@scripts/install-packages build test
	$(configure) -B $(BUILD)/sanitize $(development) -DLISSOM_SANITIZE=address \
	    -DCMAKE_BUILD_TYPE=RelWithDebInfo
	cmake --build $(BUILD)/sanitize -j $(JOBS)
	$(ctest) --test-dir $(BUILD)/sanitize

# OpenBLAS is not instrumented, so its own threads stay off.
races:
	@scripts/install-packages build test
	$(configure) -B $(BUILD)/races $(development) $(light) -DLISSOM_SANITIZE=thread
	cmake --build $(BUILD)/races -j $(JOBS) --target c_tests
	OPENBLAS_NUM_THREADS=1 $(ctest) --test-dir $(BUILD)/races --tests-regex '$(or $(ONLY),.)'

fuzz:
	@scripts/install-packages build fuzz
	CC=clang CXX=clang++ $(configure) -B $(BUILD)/fuzz $(light) -DLISSOM_SANITIZE=address \
	    -DLISSOM_FUZZ=ON
	cmake --build $(BUILD)/fuzz -j $(JOBS) --target fuzz_table fuzz_model
	scripts/fuzz $(BUILD)/fuzz -max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS)

lint: development $(venv)/ready
	@scripts/install-packages lint
	scripts/lint $(BUILD) $(python)

bench: all $(venv)/ready
	@scripts/install-packages bench
	$(compile) --target time_call
	$(python) -m bench --build $(BUILD) $(ONLY)

# Each language's package adds its own targets, and its part of test, lint and bench.
include $(wildcard bindings/*/targets.mk)

clean:
	rm -rf $(BUILD)

# Packages that the system's Python already has are not fetched again.
$(venv)/ready: requirements-dev.txt
	@scripts/install-packages python
	$(PYTHON) -m venv --system-site-packages $(venv)
	$(python) -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
