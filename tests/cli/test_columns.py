"""Which columns are fitted, and how a fault in them is reported."""

import json

import pytest


@pytest.mark.parametrize(
    ("names", "options", "inputs", "response"),
    [
        ("x y", "", ["x"], "y"),
        ("x y", "-x y", ["y"], "x"),
        ("x y", "-y x", ["y"], "x"),
        ("x y z", "-y y", ["x", "z"], "y"),
        ("x y z", "-x 3,1 -y 2", ["z", "x"], "y"),
        ("w x truth y", "-w w --truth truth", ["x"], "y"),
        ("x y z w truth", "-y y -w w --truth truth", ["x", "z"], "y"),
        ("label x y", "", ["x"], "y"),
    ],
)
def test_choice(lissom, write_table, sample, names, options, inputs, response):
    sample["label"] = ["left", "right"] * 30
    table = write_table({name: sample[name] for name in names.split()})
    plot = ["--plot", "-"] if "--truth" in options else []
    summary = json.loads(lissom("fit", table, *options.split(), *plot, "--json").stdout)
    assert [entry["name"] for entry in summary["inputs"]] == inputs
    assert summary["response"] == response


def test_a_name_may_hold_a_comma(lissom, write_table, sample):
    table = write_table({"depth, m": sample["x"], "y": sample["y"], "z": sample["z"]})
    summary = json.loads(lissom("fit", table, "-x", "depth, m", "-y", "y", "--json").stdout)
    assert [entry["name"] for entry in summary["inputs"]] == ["depth, m"]


@pytest.mark.parametrize("options", ["", "-x x", "-x x,z,w,truth"])
def test_an_open_choice_lists_the_columns(lissom, write_table, sample, options):
    message = lissom("fit", write_table(sample), *options.split(), status=2).stderr
    assert "-y" in message
    assert all(f"'{name}'" in message for name in sample)


def test_a_long_list_of_columns_is_cut_short(lissom, write_table, sample):
    table = write_table({f"column_{j}": sample["x"] for j in range(150)})
    assert lissom("fit", table, status=2).stderr.endswith(" more\n")
    assert "at most 100 inputs" in lissom("fit", table, "-y", "1", status=2).stderr


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("-x y -y 2", 2, "'y' is both an input and the response"),
        ("-x x,1 -y y", 2, "'x' is given twice"),
        ("-x depth -y y", 1, "depth"),
        ("-y y -w x", 2, "no other column"),
    ],
)
def test_a_bad_choice(lissom, data, options, status, cause):
    assert cause in lissom("fit", data, *options.split(), status=status).stderr


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [("y", "inf", "infinite"), ("w", -1, "negative"), ("x", "oops", "not a number")],
)
def test_a_bad_value_is_placed_by_file_line_and_column(
    lissom, write_table, sample, tmp_path, column, value, cause
):
    sample[column][40] = value
    table = write_table(sample)
    table.write_text("# a comment\n" + table.read_text())
    done = lissom("fit", "data.csv", "-x", "x", "-y", "y", "-w", "w", "--curve", "c.csv", status=1)
    for part in ("data.csv", "line 43", f"'{column}'", cause):
        assert part in done.stderr
    assert list(tmp_path.iterdir()) == [table]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"x": [3] * 20, "y": range(20)}, "constant"),
        ({"x": [1.5, 2.5], "y": [3, 5]}, "rows"),
        ({"x": [], "y": []}, "no data"),
    ],
)
def test_a_table_that_cannot_be_fitted(lissom, write_table, columns, cause):
    write_table(columns)
    message = lissom("fit", "data.csv", status=1).stderr
    assert "data.csv" in message
    assert cause in message


def test_a_missing_file(lissom):
    assert "absent.csv" in lissom("fit", "absent.csv", status=1).stderr
