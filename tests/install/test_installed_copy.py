"""An installed copy serves a user outside the checkout."""

import math
import re

import pytest

COPY_EXAMPLE = "cp -R examples/c source"


def assert_example_found_the_sine(output):
    rows = [[float(cell) for cell in line.split()] for line in output.splitlines()[-7:]]
    for expected_x, (x, fit, lower, upper) in zip(range(7), rows, strict=True):
        assert x == expected_x
        assert fit == pytest.approx(math.sin(x), abs=0.1)
        assert lower < fit < upper


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_example_builds_with_pkg_config(shell, static):
    flag = "--static" if static else ""
    shell(COPY_EXAMPLE)
    shell(f"cc {flag} source/fit_curve.c $(pkg-config {flag} --cflags --libs lissom) -lm -o fit")
    assert ("liblissom.so." in shell("readelf --dynamic fit")) != static
    assert_example_found_the_sine(shell("./fit"))


def test_example_builds_with_find_package(shell):
    shell(f"{COPY_EXAMPLE}; cmake -S source -B out -G Ninja; cmake --build out")
    assert "liblissom.so." in shell("readelf --dynamic out/fit_curve")
    assert "liblissom.so." not in shell("readelf --dynamic out/fit_curve_static")
    assert_example_found_the_sine(shell("out/fit_curve"))
    assert_example_found_the_sine(shell("out/fit_curve_static"))


@pytest.mark.parametrize("compiler", ["cc -x c -std=c11", "c++ -x c++ -std=c++11"])
def test_each_header_stands_alone(shell, prefix, compiler):
    checks = "-Wall -Wextra -Wpedantic -Werror -fsyntax-only"
    shell(f"{compiler} {checks} $(pkg-config --cflags lissom) {prefix}/include/lissom/*.h")


def test_shared_library_exports_exactly_the_public_functions(shell, prefix, library_folder):
    headers = "".join(header.read_text() for header in prefix.glob("include/lissom/*.h"))
    declared = re.findall(r"^LISSOM_API[^(]*?(\w+)\(", headers, re.MULTILINE)
    exported = shell(f"nm --dynamic --defined-only --just-symbols {library_folder}/liblissom.so")
    assert sorted(exported.split()) == sorted(declared)


def test_blas_calls_bind_to_openblas(shell):
    shell("cc examples/c/fit_curve.c $(pkg-config --cflags --libs lissom) -lm -o fit")
    bindings = shell("LD_BIND_NOW=1 LD_DEBUG=bindings ./fit 2>&1")
    providers = set(re.findall(r"to \S*/(lib[a-z]+)\S* .* symbol `cblas_dgemm'", bindings))
    assert providers == {"libopenblas"}


def test_command_and_pkg_config_agree_on_the_version(shell):
    assert shell("pkg-config --modversion lissom").strip() in shell("lissom --version").split()


def test_manual_page_lists_the_options(prefix):
    page = (prefix / "share/man/man1/lissom.1").read_text()
    assert r"\fB\-\-bandwidth\fR" in page


def test_demo_draws_its_picture(shell, tmp_path):
    shell("examples/demo.sh lissom .")
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")
