# The Python package. The main lint covers its files.

.PHONY: wheel test-python bench-python

wheels := $(BUILD)/wheel

# The build folder is kept, so a second run compiles only what has changed.
# libmvec is a part of glibc, and works only with its own release of the rest.
wheel: $(venv)/ready
	@scripts/install-packages build wheel
	rm -rf $(wheels)/plain $(BUILD)/lissom-*.whl
	$(python) -m pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation \
	    --config-settings build-dir=$(wheels)/cmake --wheel-dir $(wheels)/plain .
	$(python) -m auditwheel repair --exclude libmvec.so.1 --wheel-dir $(BUILD) $(wheels)/plain/*.whl

test: test-python

# The tests run on the repaired wheel, in a new environment outside the checkout.
test-python: wheel
	bindings/python/tests/run.sh $(python) $(BUILD)/lissom-$(version)-*.whl

bench: bench-python
bench-python: wheel
	rm -rf $(wheels)/installed
	$(python) -m pip install --quiet --disable-pip-version-check --no-deps \
	    --target $(wheels)/installed $(BUILD)/lissom-$(version)-*.whl
