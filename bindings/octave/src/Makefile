# Run by `pkg install`: builds the bundled library, and links the gateway to it.

MKOCTFILE ?= mkoctfile

../inst/private/lissom_mex.mex: lissom_mex.c $(wildcard *.h)
	cmake -S library -B build --log-level=WARNING -DLISSOM_COMMAND=OFF
	+cmake --build build --target lissom_static
	$(MKOCTFILE) --mex -o $@ -D_GNU_SOURCE -Ilibrary/include $< build/liblissom.a \
	    $$(pkg-config --libs-only-L openblas gsl jansson) \
	    $$(sed -n 's/^Libs.private://p' build/lissom.pc)
