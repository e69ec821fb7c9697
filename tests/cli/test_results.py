"""Curves, residuals and saved models."""

import json
import random
from pathlib import Path

import pytest


def test_the_curve_is_on_a_grid_over_the_data(lissom, data, sample, read_table):
    lissom("fit", data, "--curve", "curve.csv", "--grid", "7")
    curve = read_table("curve.csv")
    assert list(curve)[:5] == ["x", "fit", "se", "lower", "upper"]
    assert len(curve["x"]) == 7
    assert curve["x"][::6] == pytest.approx([min(sample["x"]), max(sample["x"])])


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_a_curve_on_standard_output_moves_the_summary(lissom, data, path):
    to_file = lissom("fit", data, "--curve", "curve.csv", "--json")
    to_pipe = lissom("fit", data, "--curve", path, "--json")
    assert to_pipe.stdout == Path("curve.csv").read_text()
    assert to_pipe.stderr == to_file.stdout


def test_at_matches_by_name_and_keeps_every_row(lissom, write_table, sample, read_table):
    fit = ["fit", write_table(sample), "-x", "x,z", "-y", "y", "--at", "at.csv", "--curve", "c.csv"]
    write_table({"z": [0.5, 0.5, 0.25], "note": "abc", "x": [0.9, "NA", 0.3]}, "at.csv")
    lissom(*fit)
    curve = read_table("c.csv")
    assert (curve["x"], curve["z"]) == ([0.9, None, 0.3], [0.5, 0.5, 0.25])
    assert curve["fit"] == [pytest.approx(-1, abs=0.3), None, pytest.approx(1, abs=0.3)]


def test_at_alone_prints_the_curve(lissom, data):
    assert len(lissom("fit", data, "--at", data).stdout.splitlines()) == 61
    assert "add --curve" in lissom("fit", data, "--at", data, "--json").stderr


def test_a_fault_in_at_names_that_file(lissom, data, write_table):
    write_table({"t": [0.5, 0.6]}, "at.csv")
    message = lissom("fit", data, "--at", "at.csv", status=1).stderr
    assert "at.csv: the model needs one column named 'x'" in message
    write_table({"x": [0.5, "inf"]}, "at.csv")
    assert "at.csv, line 3" in lissom("fit", data, "--at", "at.csv", status=1).stderr


@pytest.mark.parametrize("threads", ["1", "3"])
def test_many_numbers_read_back_exactly(lissom, data, write_table, read_table, threads):
    draw = random.Random(2)
    x = [0.1, -2.2250738585072014e-308, 5e-324, *(draw.random() for _ in range(50_000))]
    write_table({"x": x}, "at.csv")
    lissom("fit", data, "--at", "at.csv", "--curve", "curve.csv", "--threads", threads)
    assert read_table("curve.csv")["x"] == x
    assert Path("curve.csv").read_text().splitlines()[1].startswith("0.1,")


def test_residuals_stand_beside_their_rows(lissom, write_table, sample, read_table):
    sample["y"][3] = "NA"
    lissom("fit", write_table(sample), "-x", "x", "-y", "y", "--residuals", "r.csv")
    rows = read_table("r.csv")
    assert list(rows) == ["x", "y", "fit", "residual", "weight"]
    assert rows["x"] == sample["x"]
    assert (rows["y"][3], rows["residual"][3], rows["weight"][3]) == (None, None, 0)
    assert rows["residual"][0] == pytest.approx(rows["y"][0] - rows["fit"][0])


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("=A1+1", "'=A1+1"),
        ("+a", "'+a"),
        ("-log p", "'-log p"),
        ("@a,b", "'@a,b"),
        ('a "b",\nc', 'a "b",\nc'),
    ],
)
def test_a_name_stays_text(lissom, write_table, sample, read_table, name, written):
    lissom("fit", write_table({name: sample["x"], "y": sample["y"]}), "--curve", "curve.csv")
    assert list(read_table("curve.csv"))[:2] == [written, "fit"]


def test_a_saved_model_gives_the_same_files(lissom, data):
    lissom("fit", data, "--save", "model.json")
    for options in (["--curve", "-", "--level", "0.8"], ["--at", data, "--residuals", "-"]):
        fitted = lissom("fit", data, *options).stdout
        assert lissom("predict", "model.json", *options).stdout == fitted


def test_a_model_may_go_through_a_pipe(lissom, data):
    saved = lissom("fit", data, "--save", "-").stdout
    assert json.loads(lissom("predict", "-", "--json", input=saved).stdout)["rows"] == 60


def test_a_bad_model_is_named(lissom, data):
    saved = lissom("fit", data, "--save", "-").stdout
    Path("cut.json").write_text(saved[: len(saved) // 2])
    Path("empty.json").touch()
    Path("folder").mkdir()
    for name in ("cut.json", "empty.json", "folder", "absent.json", "data.csv"):
        assert lissom("predict", name, status=1).stderr.startswith(f"lissom: {name}: ")
