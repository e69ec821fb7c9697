"""Dates and times from the table to every output."""

import csv
import json
import math
import os
import random
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest

START = datetime(2021, 3, 5)
DAY = timedelta(days=1)
FIXED = ("--smoother", "local-poly", "--bandwidth")


def series(step=DAY, form="%Y-%m-%d", start=START, rows=120):
    draw = random.Random(1)
    return {
        "when": [(start + i * step).strftime(form) for i in range(rows)],
        "y": [math.sin(6 * i / rows) + draw.gauss(0, 0.1) for i in range(rows)],
    }


def cells(text):
    names, *rows = csv.reader(text.splitlines())
    return {name: [row[j] for row in rows] for j, name in enumerate(names)}


def numbers(text, name):
    return [float(cell) for cell in cells(text)[name]]


@pytest.mark.parametrize("deriv", ["0", "1"])
@pytest.mark.parametrize("options", [(), (*FIXED, "9"), ("--kernel", "linear", "--gamma", "1e-4")])
def test_dates_fit_as_their_numbers_of_days_do(lissom, write_table, options, deriv):
    dated = write_table(series())
    counted = write_table(series() | {"when": range(120)}, "days.csv")
    found, expected = (
        lissom("fit", path, "--at", path, "--deriv", deriv, *options).stdout
        for path in (dated, counted)
    )
    for name in ("fit", "upper"):
        assert numbers(found, name) == pytest.approx(numbers(expected, name), abs=1e-6)


def test_the_unit_scales_bandwidths_and_slopes(lissom, write_table):
    path = write_table(series())
    slope = ("--deriv", "1", "--curve", "-")
    daily = lissom("fit", path, *FIXED, "14", *slope, "--save", "model.json")
    weekly = lissom("fit", path, *FIXED, "2", "--time-unit", "week", *slope, "--json")
    yearly = lissom("predict", "model.json", "--time-unit", "year", *slope)
    for done, days in ((weekly, 7), (yearly, 365.25)):
        expected = [days * value for value in numbers(daily.stdout, "fit")]
        assert numbers(done.stdout, "fit") == pytest.approx(expected)
    assert "bandwidth 14 days" in daily.stderr
    assert "per day" in daily.stderr
    assert "per year" in yearly.stderr
    summary = json.loads(weekly.stderr)
    assert summary["bandwidth"] == pytest.approx([2])
    assert summary["deriv"]["unit"] == summary["inputs"][0]["time"]["unit"] == "week"


def test_ranges_in_the_summary_are_dates(lissom, write_table):
    path = write_table(series())
    summary = json.loads(lissom("fit", path, "--json").stdout)
    [(first, last)] = summary["shape"]["falling"]
    assert "2021-04-05" < first < "2021-05-07" < last < "2021-06-08"
    assert summary["inputs"][0]["time"]["to"] == "2021-07-02"
    assert f"[{first}, {last}]" in lissom("fit", path).stdout


@pytest.mark.parametrize(
    ("step", "form", "first"),
    [
        (DAY, "%d.%m.%Y", "2021-03-05"),
        (timedelta(hours=5), "%m/%d/%Y %I:%M %p", "2021-03-05T00:00:00"),
        (timedelta(seconds=7), "%Y-%m-%dT%H:%M:%S+02:00", "2021-03-04T22:00:00Z"),
        (timedelta(milliseconds=3), "%Y-%m-%d %H:%M:%S.%f", "2021-03-05T00:00:00.000"),
        (timedelta(minutes=7), "%H:%M", "00:00:00"),
    ],
)
def test_written_times_read_back(lissom, write_table, step, form, first):
    path = write_table(series(step, form))
    outputs = ("--curve", "curve.csv", "--residuals", "rows.csv", "--save", "model.json")
    lissom("fit", path, "--grid", "50", *outputs, env=os.environ | {"TZ": "NZST-12NZDT"})
    curve, rows = Path("curve.csv").read_text(), Path("rows.csv").read_text()
    assert cells(curve)["when"][0] == cells(rows)["when"][0] == first
    assert len(set(cells(curve)["when"])) == 50
    assert lissom("predict", "model.json", "--at", "curve.csv").stdout == curve
    assert (
        lissom("fit", "rows.csv", "-x", "when", "-y", "y", "--grid=50", "--curve=-").stdout == curve
    )


def test_terms_and_groups_speak_dates(lissom, write_table):
    path = write_table(series() | {"z": [i * 7 % 11 for i in range(120)], "g": "ab" * 60})
    terms = lissom("fit", path, "-y", "y", "--additive", "--terms=-", "--grid=50")
    groups = lissom("fit", path, "-x", "when", "-y", "y", "--by=g", "--curve=-", "--grid=50")
    assert cells(terms.stdout)["when"][0] == cells(groups.stdout)["when"][0] == "2021-03-05"
    assert re.search(r"when +[\d.]+ days", terms.stderr)
    lissom("fit", path, "-x", "when", "-y", "y", "--by=g", "--plot=groups.svg")
    assert ">1 May<" in Path("groups.svg").read_text()


@pytest.mark.parametrize(
    ("fitted", "point", "cause"),
    [
        (series(), "18700", "holds numbers, but the model was fitted to dates"),
        (series(), "2021-04-01T00:00Z", "holds dates with a time zone, but"),
        (series(), "10:00", "holds times of day, but"),
        (series(form="%j"), "2021-04-01", "but the model was fitted to numbers"),
        (series(form="%d/%m/%Y"), "01/04/2021", "--dates dmy"),
    ],
)
def test_points_of_another_kind_are_refused(lissom, write_table, fitted, point, cause):
    points = write_table({"when": [point]}, "points.csv")
    assert cause in lissom("fit", write_table(fitted), "--at", points, status=1).stderr


def test_a_given_order_serves_both_tables(lissom, write_table):
    path = write_table(series(form="%d/%m/%Y"))
    points = write_table({"when": ["01/04/2021"]}, "points.csv")
    done = lissom("fit", path, "--at", points, "--dates", "dmy")
    assert cells(done.stdout)["when"] == ["2021-04-01"]


def test_dates_are_only_inputs(lissom, write_table):
    path = write_table(dict(reversed(series().items())))
    assert "y against when" in lissom("fit", path).stdout
    assert "not the response" in lissom("fit", path, "-y", "when", status=1).stderr
    done = lissom("fit", path, "-x", "when", "-y", "y", "-w", "when", status=1)
    assert "not the weights" in done.stderr


@pytest.mark.parametrize("option", ["--dates=dmy", "--time-unit=day"])
def test_options_for_dates_need_dates(lissom, data, option):
    assert option[2:].split("=")[0] in lissom("fit", data, option, status=2).stderr


@pytest.mark.parametrize(
    ("step", "labels"),
    [
        (timedelta(milliseconds=1), ["09:30:00.10", "when (5 Mar 2021)"]),
        (timedelta(minutes=1), ["10:00", "11:00", "when (5 Mar 2021)"]),
        (timedelta(minutes=20), ["12:00", "6 Mar", "when (2021)"]),
        (timedelta(hours=8), ["15 Mar", "1 Apr", "when (2021)"]),
        (2 * DAY, ["May 2021", "Sep 2021", "when"]),
        (900 * DAY, ["2100", "2200", "when"]),
    ],
)
def test_ticks_follow_the_calendar(lissom, write_table, step, labels):
    path = write_table(series(step, "%Y-%m-%d %H:%M:%S.%f", START.replace(hour=9, minute=30)))
    lissom("fit", path, "--plot", "fit.svg")
    assert set(labels) <= set(re.findall(r">([^<>]+)</t", Path("fit.svg").read_text()))


@pytest.mark.parametrize("inputs", ["when,z", "z,when"])
@pytest.mark.parametrize("style", ["contour", "surface", "slices"])
def test_every_style_has_dates(lissom, write_table, style, inputs):
    path = write_table(series(30 * DAY) | {"z": [i * 7 % 11 for i in range(120)]})
    done = lissom("fit", path, "-x", inputs, "-y", "y", "--style", style, "--plot=-", "--json")
    assert re.search(r"\b202[4-6]\b", done.stderr)
