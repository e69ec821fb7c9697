# The everyday commands; docs/install.md describes them. CMake does the work.

BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= python3
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)

venv := $(BUILD)/venv
python := $(venv)/bin/python
configure = cmake -S . -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) -j $(JOBS)
ctest = ctest -j $(JOBS) --output-on-failure --no-tests=error
development := -DLISSOM_TESTS=ON -DLISSOM_WERROR=ON

export LISSOM := $(abspath $(BUILD))/lissom

.PHONY: all demo install package development test sanitize lint bench clean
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

test: development $(venv)/ready
	@scripts/install-packages plot package
	$(compile)
	$(ctest) --test-dir $(BUILD)
	$(python) -m pytest

sanitize:
	@scripts/install-packages build test
	$(configure) -B $(BUILD)/sanitize $(development) -DLISSOM_SANITIZE=ON \
	    -DCMAKE_BUILD_TYPE=RelWithDebInfo
	cmake --build $(BUILD)/sanitize -j $(JOBS)
	$(ctest) --test-dir $(BUILD)/sanitize

lint: development $(venv)/ready
	@scripts/install-packages lint
	scripts/lint $(BUILD) $(python)

bench: all $(venv)/ready
	@scripts/install-packages bench
	$(compile) --target time_call
	$(python) -m bench --build $(BUILD) $(ONLY)

clean:
	rm -rf $(BUILD)

# Packages that the system's Python already has are not fetched again.
$(venv)/ready: requirements-dev.txt
	@scripts/install-packages python
	$(PYTHON) -m venv --system-site-packages $(venv)
	$(python) -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
