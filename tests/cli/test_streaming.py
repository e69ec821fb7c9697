"""A table past --memory gives what it gives in memory, from temporary files."""

import gzip
import json
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROWS = 120_000
SPOOLED = ("--memory", "1")


def curve_at(x):
    return np.sin(6 * x)


def noisy(rows=ROWS, seed=1):
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=rows)
    return x, curve_at(x) + 0.3 * rng.normal(size=rows)


def text_of(columns):
    cells = [np.asarray(column).astype(str) for column in columns.values()]
    return "\n".join([",".join(columns), *map(",".join, zip(*cells, strict=True))]) + "\n"


def write(columns, name="big.csv"):
    Path(name).write_text(text_of(columns))
    return name


def numbers(text):
    names, *rows = text.replace("NA", "nan").splitlines()
    return dict(zip(names.split(","), np.loadtxt(rows, delimiter=",").T, strict=True))


@pytest.fixture(scope="module")
def plain():
    x, y = noisy()
    return text_of({"x": x.round(7), "y": y.round(4)})


def assert_agree(lissom, *words):
    held, spooled = (lissom(*words, "--curve", "-", "--json", *more) for more in ((), SPOOLED))
    a, b = numbers(held.stdout), numbers(spooled.stdout)
    for name in ("fit", "lower", "upper"):
        assert np.max(np.abs(a[name] - b[name]) / a["se"]) < 0.01
    assert held.stdout != spooled.stdout, "the sums were not taken in another order"
    return json.loads(spooled.stderr)


def test_sorted_rows_with_outliers_weights_and_gaps(lissom):
    x, y = noisy()
    y = y + (x * np.random.default_rng(2).normal(size=ROWS)) + 30 * (np.arange(ROWS) % 50 == 0)
    y[::97] = np.nan
    order = np.argsort(x)
    table = write({"x": x[order], "y": y[order], "w": 1 + np.arange(ROWS) % 2})
    summary = assert_agree(lissom, "fit", table, "-x", "x", "-y", "y", "-w", "w")
    assert summary["noise"]["robust"] != "none"


def test_a_range_that_shows_only_at_the_end(lissom):
    x, y = noisy()
    x[-40:] += 3
    assert_agree(lissom, "fit", write({"x": x, "y": y}))


def test_an_additive_model_at_given_points(lissom):
    x, y = noisy(60_000)
    z = np.random.default_rng(3).uniform(size=(3, len(x))).round(5)
    table = write({"x": x, "a": z[0], "b": z[1], "c": z[2], "y": y + z[0] ** 2})
    at = write({name: [0.2, 0.7] for name in "xabc"}, "at.csv")
    assert_agree(lissom, "fit", table, "-y", "y", "--additive", "--at", at)


def test_no_bit_depends_on_the_threads_or_the_way_in(lissom, plain):
    Path("big.csv").write_text(plain)
    Path("big.csv.gz").write_bytes(gzip.compress(plain.encode(), 1))
    words = ("--curve", "-", *SPOOLED)
    expected = lissom("fit", "big.csv", *words, "--threads", "1", "--save", "model.json").stdout
    assert lissom("fit", "big.csv.gz", *words, "--threads", "3").stdout == expected
    assert lissom("fit", "-", *words, input=plain).stdout == expected
    assert lissom("predict", "model.json", "--curve", "-").stdout == expected


def test_residuals_are_those_of_the_saved_model_with_one_detail_of_time(lissom):
    rows = 300_000
    times = (np.datetime64("1300-01-01") + np.arange(rows)).astype(str).astype(object)
    times[-1] += "T06:30:00"
    table = write({"t": times, "y": noisy(rows)[1].round(2)})
    lissom("fit", table, *SPOOLED, "--residuals", "parts.csv", "--save", "model.json")
    lissom("predict", "model.json", "--at", table, "--residuals", "whole.csv")
    parts = Path("parts.csv").read_text()
    assert parts.count("\n") == rows + 1
    assert parts == Path("whole.csv").read_text()


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs gnuplot")
@pytest.mark.parametrize(("rows", "key"), [(100_000, "data"), (100_001, "data (a sample)")])
def test_a_plot_says_when_it_shows_a_sample(lissom, rows, key):
    noise = np.random.default_rng(5).normal(size=rows)
    table = "x,y\n" + "\n".join(f"{i},{value:.3f}" for i, value in enumerate(noise))
    lissom("fit", "-", *SPOOLED, "--plot", "fit.svg", input=table)
    assert f">{key}<" in Path("fit.svg").read_text()


def test_errors_name_the_line_among_irregular_comments(lissom):
    rng = np.random.default_rng(4)
    lines = ["x,y,w"]
    for i, remark in enumerate(rng.uniform(size=ROWS) < 0.4):
        lines += ["# remark"] * int(remark) + [f"{i},{i % 7},1"]
    for place in (3000, len(lines) - 9):
        faulty = [*lines[:place], "5,5,-2", *lines[place:]]
        words = ("fit", "-", "-x", "x", "-y", "y", "-w", "w", *SPOOLED)
        message = lissom(*words, input="\n".join(faulty), status=1).stderr
        assert f"line {place + 1}, column 'w': the weight -2 is negative" in message


@pytest.mark.parametrize("last", ["13/02", "02/13"])
def test_the_last_row_settles_the_order_of_dates(lissom, last):
    rows = [f"01/01/2020 {i % 24:02}:{i % 59:02} {i % 5}" for i in range(60_000)]
    table = "\n".join(["date time y", *rows, f"{last}/2020 12:00 1"])
    curve = lissom("fit", "-", "-x", "1", "-y", "y", "--curve", "-", *SPOOLED, input=table).stdout
    assert curve.splitlines()[-1].startswith("2020-02-13T12:00")


def test_modes_that_need_all_rows_are_refused_with_the_way_out(lissom, plain):
    message = lissom("fit", "-", "--tune", "cv", *SPOOLED, input=plain, status=1).stderr
    assert "within --memory: cross-validation needs all rows in memory; tune by reml" in message
    assert "megabytes" in lissom("fit", "-", "--memory", "0", status=2).stderr


def test_no_room_for_the_temporary_file(lissom, plain, monkeypatch, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    message = lissom("fit", "-", *SPOOLED, input=plain, status=1, preexec_fn=cap).stderr
    assert f"temporary file in {tmp_path}: File too large; set TMPDIR" in message
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("TMPDIR", "absent")
    assert "No such file" in lissom("fit", "-", *SPOOLED, input=plain, status=1).stderr


def test_a_table_larger_than_the_address_space(lissom):
    """Its columns take 480 MB."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    def run(*words, status):
        script = "echo x,y; yes '1,1\n2,4\n3,2\n1,2\n2,3\n3,3' | head -n 30000000"
        with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE) as writer:
            settings = {"stdin": writer.stdout, "preexec_fn": cap, "status": status}
            return lissom("fit", "-", "--threads", "1", *words, **settings)

    assert "30000000 rows used" in run(status=0).stdout
    assert "needs all rows in memory" in run("--tune", "cv", status=1).stderr


def test_threads_that_wait_for_room_give_the_same_bits(lissom):
    """Each stretch leaves its rows in narrow bins of their own, some megabytes of them."""
    x, y = noisy(1_000_000)
    table = write({"x": (x * 1e6).astype(int), "y": (y * 100).astype(int)})
    words = ("--smoother", "nadaraya-watson", "--kernel", "epanechnikov", "--bandwidth", "300")
    words += ("--interval", "none", "--curve", "-", *SPOOLED)
    few, many = (lissom("fit", table, *words, "--threads", count).stdout for count in ("2", "32"))
    assert few == many
