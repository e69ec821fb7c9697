# The package for Octave and MATLAB. Its tests run on a copy that `pkg install` has built.

octave := octave-cli --no-init-file --no-history --quiet
octave_folder := $(abspath $(BUILD))/octave
octave_source := $(octave_folder)/source/lissom-$(version)
octave_package := $(BUILD)/lissom-$(version).tar.gz
octave_files := $(shell find bindings/octave/inst bindings/octave/src bindings/*.h cmake include src)

.PHONY: octave-package test-octave lint-octave bench-octave

octave-package: $(octave_package)

$(octave_package): $(octave_files) bindings/octave/DESCRIPTION.in CMakeLists.txt
	rm -rf $(octave_source)
	scripts/copy-library $(octave_source)/src/library
	cp -R bindings/octave/inst bindings/octave/src $(octave_source)
	cp bindings/whole_file.h $(octave_source)/src
	cp LICENSE $(octave_source)/COPYING
	cp LICENSE $(octave_source)/src/library
	sed -e 's/@VERSION@/$(version)/' -e "s/@DATE@/$$(date -u +%F)/" \
	    bindings/octave/DESCRIPTION.in > $(octave_source)/DESCRIPTION
	tar -czf $@ -C $(dir $(octave_source)) $(notdir $(octave_source))

# A list of packages of its own keeps this copy out of the user's.
$(octave_folder)/packages: $(octave_package)
	@scripts/install-packages build octave
	rm -rf $@ $(octave_folder)/installed
	$(octave) --eval "pkg prefix $(octave_folder)/installed $(octave_folder)/installed; \
	    pkg local_list $@; pkg install -local $<"

with_octave_package := $(octave) --eval "pkg local_list $(octave_folder)/packages; pkg load lissom;

test: test-octave
test-octave: all $(octave_folder)/packages
	@scripts/install-packages plot octave
	$(with_octave_package) addpath('$(abspath bindings/octave/tests)'); run_tests"

lint: lint-octave
lint-octave:
	@scripts/install-packages lint octave
	clang-tidy --quiet bindings/octave/src/lissom_mex.c -- -std=c11 -D_GNU_SOURCE -Iinclude -Ibindings \
	    -isystem "$$(mkoctfile -p OCTINCLUDEDIR)" -Wall -Wextra -Wconversion -Wshadow -Werror

bench: bench-octave
bench-octave: all $(octave_folder)/packages
	$(compile) --target time_call
	$(with_octave_package) addpath('bench'); paper_sequence('$(BUILD)/time_call')"
