"""The words of a call, and the statuses of wrong ones."""

import json
import re

import pytest


def test_version(lissom):
    assert re.fullmatch(r"lissom \d+\.\d+\.\d+\n", lissom("--version").stdout)


def test_help_has_both_tables_of_options_and_fits_a_terminal(lissom):
    text = lissom("--help").stdout
    for word in ("-x ", "--curve", "--kernel", "--level", "--threads", "Examples:"):
        assert word in text
    assert max(map(len, text.splitlines())) <= 80
    assert lissom("fit", "--help").stdout == text


def test_the_examples_in_the_help_run(lissom, data, tmp_path):
    for line in re.findall(r"^ +\$ lissom (.*)$", lissom("--help").stdout, re.MULTILINE):
        lissom(*line.split())
    assert {"fit.png", "curve.csv", "model.json"} < {path.name for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("", "no command"),
        ("smooth data.csv", "unknown command 'smooth'"),
        ("fit", "needs a table"),
        ("predict", "needs a model"),
        ("fit data.csv other.csv", "other.csv"),
        ("fit data.csv --colour red", "unknown option '--colour'"),
        ("fit data.csv --kern gauss", "unknown option '--kern'"),
        ("fit data.csv --kernel square", "square"),
        ("fit data.csv --bandwidth 0", "bandwidth"),
        ("fit data.csv --bandwidth -1", "bandwidth"),
        ("fit data.csv --level 95", "level"),
        ("fit data.csv --curve", "--curve needs a value"),
        ("fit data.csv --curve --json", "--curve needs a value"),
        ("fit data.csv --curve=", "needs a file name"),
        ("fit data.csv --json=yes", "takes no value"),
        ("fit data.csv --plot a.png --plot b.png", "twice"),
        ("fit data.csv --skip -1", "--skip"),
        ("fit data.csv --skip 2x", "--skip"),
        ("fit data.csv --header maybe", "yes or no"),
        ("fit data.csv --decimal dot", "point or comma"),
        ("fit data.csv --at data.csv --grid 5", "--grid and --at"),
        ("fit data.csv --truth y", "--truth applies only to a plot"),
        ("fit data.csv --truth y --plot - --deriv 1", "--truth is not drawn with a slope"),
        ("fit data.csv --truth y --plot - --style surface", "--truth is drawn on slices"),
        ("fit data.csv --style surface", "--style applies only to a plot"),
        ("fit data.csv --style cubist --plot -", "cubist"),
        ("fit - --at -", "only once"),
        ("predict model.json --kernel gauss", "--kernel belongs to 'lissom fit'"),
        ("predict model.json -y y", "-y belongs to 'lissom fit'"),
        ("predict model.json --residuals r.csv", "needs --at"),
        ("predict model.json --skip 1", "needs --at"),
    ],
)
def test_a_wrong_call_has_status_2(lissom, data, call, cause):
    done = lissom(*call.split(), status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_a_value_may_follow_or_be_attached(lissom, data):
    apart = lissom("fit", data, "-x", "x", "--bandwidth", "0.25", "--json").stdout
    assert lissom("fit", "--json", "--bandwidth=0.25", "-xx", data).stdout == apart
    assert json.loads(apart)["bandwidth"] == pytest.approx([0.25])


def test_a_value_may_start_with_a_minus(lissom, write_table, sample):
    table = write_table({"x": sample["x"], "y": [-99.99, *sample["y"][1:]]})
    summary = json.loads(lissom("fit", table, "--na", "-99.99", "--json").stdout)
    assert (summary["rows"], summary["dropped"]) == (59, 1)


def test_a_file_may_start_with_a_minus(lissom, data):
    data.rename("-data.csv")
    assert json.loads(lissom("fit", "--json", "--", "-data.csv").stdout)["rows"] == 60


def test_standard_input(lissom, data):
    piped = lissom("fit", "-", "--json", input=data.read_text())
    assert piped.stdout == lissom("fit", data, "--json").stdout


def test_options_reach_the_reader(lissom, tmp_path, read_table):
    rows = "".join(f"{i},125\t{i * i % 7}\n" for i in range(1, 21))
    (tmp_path / "odd.txt").write_bytes(f"1\t2\n\xb5m\ty\n{rows}".encode("latin-1"))
    options = ["--skip", "1", "--encoding", "latin1", "--decimal", "comma"]
    lissom("fit", "odd.txt", *options, "--at", "odd.txt", "--curve", "curve.csv")
    assert read_table("curve.csv")["\xb5m"][:2] == [1.125, 2.125]


def test_years_can_name_the_columns_of_both_tables(lissom, write_table, read_table, sample):
    write_table({year: [4000 * v for v in sample[c]] for year, c in [("2019", "x"), ("2020", "y")]})
    write_table({"2019": [1000, 2000]}, "at.csv")
    assert "--header yes" in lissom("fit", "data.csv", status=1).stderr
    lissom("fit", "data.csv", "--header", "yes", "--at", "at.csv", "--curve", "curve.csv")
    assert read_table("curve.csv")["2019"] == [1000, 2000]
