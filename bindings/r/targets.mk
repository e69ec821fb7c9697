# The R package; docs/r.md describes it.

r_stage := $(BUILD)/r
r_tarball := $(abspath $(BUILD))/lissom_$(version).tar.gz
r_files = $(shell git ls-files --cached --others --exclude-standard -- '*.R')

.PHONY: r-package test-r lint-r bench-r

r-package:
	@scripts/install-packages build r
	rm -rf $(r_stage)/lissom
	scripts/copy-library $(r_stage)/lissom/tools/library
	cp -R $(filter-out %/targets.mk,$(wildcard bindings/r/*)) $(r_stage)/lissom
	cp bindings/whole_file.h $(r_stage)/lissom/src
	cp LICENSE $(r_stage)/lissom/tools/library
	sed -i 's/@VERSION@/$(version)/' $(r_stage)/lissom/DESCRIPTION
	cd $(BUILD) && R CMD build --no-manual r/lissom

# The check compiles the library once, and leaves the package installed in its folder. An empty
# list of repositories keeps it off the network.
test-r: all r-package
	mkdir -p $(r_stage)/repository/src/contrib && touch $(r_stage)/repository/src/contrib/PACKAGES
	echo 'options(repos = "file://$(abspath $(r_stage))/repository")' >$(r_stage)/profile
	LISSOM_CHECKOUT=$(CURDIR) R_PROFILE_USER=$(abspath $(r_stage))/profile _R_CHECK_TESTS_NLINES_=0 \
	    R CMD check --no-manual --output=$(r_stage) $(r_tarball)
	! grep '^Status:.*\(ERROR\|WARNING\)' $(r_stage)/lissom.Rcheck/00check.log

lint-r:
	@scripts/install-packages build lint r r-lint
	shellcheck bindings/r/configure bindings/r/cleanup
	clang-tidy --quiet bindings/r/src/*.c -- -D_GNU_SOURCE -Iinclude -Ibindings -fno-caret-diagnostics \
	    $$(R CMD config --cppflags | sed "s/-I/-isystem /")
	Rscript -e 'found <- lapply(commandArgs(TRUE), lintr::lint)' \
	    -e 'for (lints in found) print(lints)' -e 'quit(status = any(lengths(found) > 0))' $(r_files)

test: test-r
lint: lint-r

bench: bench-r
bench-r: r-package
	mkdir -p $(r_stage)/library
	R CMD INSTALL --library=$(r_stage)/library $(r_tarball)
