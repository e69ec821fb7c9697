"""A scratch folder with a small table, and a way to run the command in it."""

import csv
import math
import os
import random
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    return os.environ["LISSOM"]


@pytest.fixture
def lissom(command):
    """Runs the command, checks its status, and returns the finished process."""

    def run(*words, status=0, **settings):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        if "input" not in settings:
            streams["stdin"] = subprocess.DEVNULL
        done = subprocess.run([command, *words], text=True, timeout=120, **streams | settings)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def write_table(tmp_path):
    """Writes columns, given by name, and returns the path."""

    def write(columns, name="data.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return tmp_path / name

    return write


@pytest.fixture
def read_table():
    """Reads columns by name, with None for NA."""

    def read(path):
        with Path(path).open(newline="", encoding="utf-8") as file:
            names, *rows = csv.reader(file)
        return {
            name: [None if row[j] == "NA" else float(row[j]) for row in rows]
            for j, name in enumerate(names)
        }

    return read


@pytest.fixture
def sample():
    """A noisy sine, with an idle input and weights."""
    draw = random.Random(1)
    x = [draw.random() for _ in range(60)]
    truth = [math.sin(5 * value) for value in x]
    return {
        "x": x,
        "y": [value + draw.gauss(0, 0.2) for value in truth],
        "z": [draw.random() for _ in x],
        "w": [draw.uniform(0.5, 2) for _ in x],
        "truth": truth,
    }


@pytest.fixture
def data(write_table, sample):
    """data.csv, with the columns x and y."""
    return write_table({"x": sample["x"], "y": sample["y"]})
