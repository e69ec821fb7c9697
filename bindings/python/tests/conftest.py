"""These tests run on an installed package: `make test-python`, or run.sh."""

import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest

matplotlib.use("agg")


@pytest.fixture
def sample():
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 120)
    return x, np.sin(x) + random.normal(scale=0.2, size=x.size)


@pytest.fixture
def plane():
    random = np.random.default_rng(2)
    x = random.uniform(size=(80, 2))
    return x, np.sin(4 * x[:, 0]) + 2 * x[:, 1] + random.normal(scale=0.1, size=len(x))


def runner(folder, *program):
    def run(*arguments):
        done = subprocess.run(
            [*program, *arguments], cwd=folder, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def command(tmp_path):
    """Runs the command that the package installed, in tmp_path."""
    return runner(tmp_path, Path(sys.executable).with_name("lissom"))


@pytest.fixture
def script(tmp_path):
    """Runs Python code in a process of its own."""
    return runner(tmp_path, sys.executable, "-c")
