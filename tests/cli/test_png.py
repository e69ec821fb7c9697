"""A PNG that the command paints from gnuplot's SVG, against the one that gnuplot paints itself."""

import datetime
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import uniform_filter

KINDS = {
    "curve": "-x a -y y --truth truth",
    "outliers": "-x a -y wild",
    "slope": "-x a -y y --deriv 1",
    "dates": "-x day -y y",
    "groups": "-x a -y y --by few",
    "curves": "-x a -y y --by many --kernel linear",
    "additive": "-x a,b -y y --additive",
    "contour": "-x a,b -y y",
    "surface": "-x a,b -y y --style surface",
}


@pytest.fixture
def table(write_table):
    draw, rows = np.random.default_rng(4), np.arange(900)
    a = np.sort(draw.random(rows.size))
    b, truth = a * draw.random(rows.size), np.sin(5 * a)
    y = truth + b + draw.normal(0, 0.15, rows.size)
    wild = y + np.select([rows == 100, rows == 500, rows == 300], [30, -30, -2.2])
    day = [datetime.date(2020, 1, 1) + datetime.timedelta(int(row)) for row in rows]
    columns = {"a": a, "b": b, "day": day, "y": y, "truth": truth, "wild": wild}
    return write_table(columns | {"few": rows % 3, "many": rows % 90})


def with_edited_svg(edit):
    """An environment whose gnuplot has its SVG edited by sed."""
    Path("gnuplot").write_text(f"#!/bin/sh\n{shutil.which('gnuplot')} \"$@\" | sed '{edit}'\n")
    Path("gnuplot").chmod(0o755)
    return os.environ | {"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}


def is_by_gnuplot(path):
    return b"bKGD" in Path(path).read_bytes()[:100]


def blurred(path):
    pixels = np.asarray(Image.open(path).convert("RGB"), dtype=np.float32)
    return uniform_filter(pixels[::2, ::2], (12, 12, 1))


@pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)
def test_both_painters_give_the_same_picture(lissom, table, options):
    call = ("fit", table, *options.split(), "--plot")
    assert lissom(*call, "ours.png").stderr == ""
    lissom(*call, "theirs.png", env=with_edited_svg("s|<desc>|<novelty/><desc>|"))
    assert is_by_gnuplot("theirs.png")
    assert not is_by_gnuplot("ours.png")
    ours, theirs = blurred("ours.png"), blurred("theirs.png")
    rows = min(len(ours), len(theirs))
    assert ours.shape[1:] == theirs.shape[1:]
    assert abs(len(ours) - len(theirs)) <= 2
    gaps = np.abs(ours[:rows] - theirs[:rows])
    assert gaps.max() < 50
    assert gaps.sum() < 0.12 * (255 - theirs).sum()
    assert Path("ours.png").stat().st_size < 1.6 * Path("theirs.png").stat().st_size


@pytest.mark.parametrize(
    "edit",
    ['s|<polygon|& mask="a"|', "s|#gpPt6|#gpPt5|", "s| L| Q|", "s|rgb(|hsl(|", "s|</svg>||"],
)
def test_gnuplot_paints_what_is_not_understood(lissom, data, edit):
    lissom("fit", data, "--plot", "a.png", env=with_edited_svg(edit))
    assert is_by_gnuplot("a.png")


def test_gnuplot_paints_when_a_library_does_not_open(lissom, data, tmp_path):
    Path("libisal.so.2").touch()
    lissom("fit", data, "--plot", "a.png", env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert is_by_gnuplot("a.png")


def test_the_bytes_do_not_depend_on_the_threads(lissom, data):
    for threads in "13":
        lissom("fit", data, "--threads", threads, "--plot", f"{threads}.png")
    assert Path("1.png").read_bytes() == Path("3.png").read_bytes()


@pytest.mark.parametrize(("name", "as_markup"), [("&#x41;", "A"), ("<b>a</b>", "a")])
def test_a_name_is_not_markup(lissom, write_table, sample, name, as_markup):
    def ink(title):
        lissom("fit", write_table({title: sample["x"], "y": sample["y"]}), "--plot", "a.png")
        assert not is_by_gnuplot("a.png")
        return (np.asarray(Image.open("a.png").convert("L")) < 128).sum()

    assert ink(name) > ink(as_markup) + 300
