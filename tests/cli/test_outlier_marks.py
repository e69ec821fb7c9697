"""Rows that a robust fit sets aside, in plots."""

import re
from xml.etree import ElementTree

import pytest

ROBUST = ("-y", "y", "--smoother", "lssvm", "--robust", "myriad")


@pytest.fixture
def spoilt(write_table, sample):
    sample["y"][3], sample["y"][7] = 1e6, -1e9
    return write_table(sample)


def texts(path):
    root = ElementTree.parse(path).getroot()
    return ["".join(text.itertext()).strip() for text in root.findall(".//{*}text")]


@pytest.mark.parametrize(
    "inputs", ["x", "x,z", "x,z --style surface", "x,z --style slices", "x,z --additive"]
)
def test_the_scale_is_that_of_the_other_rows(lissom, spoilt, inputs):
    lissom("fit", spoilt, *ROBUST, "-x", *inputs.split(), "--plot", "plot.svg")
    shown = texts("plot.svg")
    ticks = [float(text) for text in shown if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text)]
    assert "set aside" in shown
    assert 0.5 < max(map(abs, ticks)) < 3


def test_far_rows_are_at_the_edges(lissom, spoilt):
    lines = lissom("fit", spoilt, *ROBUST, "-x", "x", "--plot", "-").stdout.splitlines()
    panel = "".join(line for line in lines if "|" in line or "+" in line)
    marks = [mark for mark in panel if mark in "^v"]
    assert marks == ["^", "v"]


def test_a_long_key_wraps(lissom, spoilt):
    shown = lissom("fit", spoilt, *ROBUST, "-x", "x", "--truth", "truth", "--plot", "-").stdout
    assert "set aside, off the scale" in shown
    assert "ooo data" in shown


def test_a_plain_fit_marks_nothing(lissom, spoilt):
    lissom("fit", spoilt, "-x", "x", "-y", "y", "--smoother", "lssvm", "--plot", "plot.svg")
    assert not any("aside" in text for text in texts("plot.svg"))
