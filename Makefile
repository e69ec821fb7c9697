# The everyday commands. CMake does the work.

BUILD ?= build
JOBS ?= $(shell nproc)

.PHONY: all test clean

all:
	cmake -S . -B $(BUILD) -G Ninja -DLISSOM_TESTS=ON -DLISSOM_WERROR=ON
	cmake --build $(BUILD) -j $(JOBS) $(if $(TARGET),--target $(TARGET))

test: all
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

clean:
	rm -rf $(BUILD)
