"""Past each limit of docs/limits.md the refusal names it, under caps on memory and time."""

import json
import resource
import subprocess
from pathlib import Path

import pytest

from tests.fixtures.checksum import sealed

MIB = 1 << 20


@pytest.fixture
def refusal(lissom):
    """The message of a call that has five seconds of processor time and `memory` to address."""

    def run(*words, status=1, memory=400 * MIB, **settings):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

        return lissom(*words, "--threads", "1", status=status, preexec_fn=cap, **settings).stderr

    return run


@pytest.fixture
def endless():
    """A stream of `head`, and then of `line` for ever, with or without its line breaks."""
    writers = []

    def start(head, line, joined=False):
        script = 'printf "$1"; yes "$2"' + (r" | tr -d '\n'" if joined else "")
        words = ["sh", "-c", script, "sh", head, line]
        writers.append(subprocess.Popen(words, stdout=subprocess.PIPE))
        return writers[-1].stdout

    yield start
    for writer in writers:
        writer.stdout.close()
        writer.wait()


def columns(count):
    rows = [[f"c{j}" for j in range(count)]] + [[str(i)] * count for i in range(5)]
    return "".join(",".join(row) + "\n" for row in rows)


def test_line_length(refusal, endless):
    for head in ("", "x,y\n1,2\n"):
        assert "1 MiB" in refusal("fit", "-", stdin=endless(head, "1234567", joined=True))
    assert "not closed" in refusal("fit", "-", stdin=endless('x,y\n1,"', "1234567"))


def test_columns(refusal):
    assert "limit of 20000" in refusal("fit", "-", input=columns(20_001))


def test_inputs(refusal):
    assert "at most 100" in refusal("fit", "-", "-y", "c0", input=columns(102), status=2)


def test_groups(refusal):
    table = "g,x,y\n" + "".join(f"g{i},{i},1\n" for i in range(100_001))
    assert "100000" in refusal("fit", "-", "--by", "g", input=table).replace(",", "")


def test_grid_points(refusal, write_table, sample):
    words = ["fit", write_table(sample), "-x", "x,z", "-y", "y", "--grid", "3873"]
    assert "the limit is 1.5e+07" in refusal(*words, status=2)


def test_size_of_a_model_file(refusal):
    with Path("model.json").open("wb") as file:
        file.truncate(1024 * MIB + 1)
    assert "limit of 1024 MiB" in refusal("predict", "model.json")


def test_size_of_a_model_stream(refusal, endless):
    stream = endless('{"a":[', "1," * 500)
    assert "limit of 1024 MiB" in refusal("predict", "-", stdin=stream, memory=1400 * MIB)
    assert "out of memory" in refusal("predict", "-", stdin=endless("{", " "))


def test_an_endless_stream_that_is_no_model(refusal, endless):
    assert "not a Lissom model" in refusal("predict", "/dev/zero")
    assert "not a Lissom model" in refusal("predict", "-", stdin=endless("", "1,2"))


def test_nesting(refusal):
    assert "cut off" in refusal("predict", "-", input='{"a":' + "[" * 15)
    for depth in (16, 1_000_000):
        assert "limit of 16" in refusal("predict", "-", input='{"a":' + "[" * depth)


@pytest.mark.parametrize(("members", "bandwidth"), [(4, 1e-7), (64, 1e-7), (64, 1e-4)])
def test_a_forged_average_asks_for_no_great_memory(refusal, lissom, data, members, bandwidth):
    lissom("fit", data, "--save", "model.json")
    model, rows = json.loads(Path("model.json").read_text()), 5000
    points = [number for i in range(rows) for number in (1, 1, i % 2, 0, i / rows)]
    tally = {"form": "distinct", "rho": 0, "levels": [], "points": points, "cells": []}
    model["frame"]["rows"] = rows
    model["tallies"], model["working_tallies"] = [tally], None
    model["members"] = [[1, bandwidth, 1e6, 1, 1]] * members
    assert "its 'fit' is not valid" in refusal("predict", "-", input=sealed(model))
