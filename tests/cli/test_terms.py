"""The terms of an additive model: their file, their lines in the summary, and their plot."""

import random
from pathlib import Path

import pytest


@pytest.fixture
def table(write_table):
    rng = random.Random(0)
    a, b = ([rng.random() for _ in range(100)] for _ in range(2))
    return write_table({"a": a, "b": b, "y": [4 * v + rng.gauss(0, 0.1) for v in a]})


def test_terms_are_written_alike_by_fit_and_predict(lissom, table, read_table):
    done = lissom("fit", table, "-y", "y", "--additive", "--terms", "t.csv", "--save", "m.json")
    verdicts = [line.split()[::3] for line in done.stdout.splitlines()]
    assert ["a", "yes"] in verdicts
    terms = read_table("t.csv")
    assert list(terms)[:6] == ["a", "a_fit", "a_se", "a_lower", "a_upper", "b"]
    assert terms["a_fit"][-1] - terms["a_fit"][0] == pytest.approx(4, abs=0.3)
    lissom("predict", "m.json", "--terms", "again.csv")
    assert read_table("again.csv") == terms


def test_a_fine_grid_of_terms_needs_no_full_grid(lissom, table, read_table):
    words = ["fit", table, "-y", "y", "--additive", "--terms", "t.csv"]
    assert lissom(*words, "--grid", "5000").stdout == lissom(*words, "--curve", "c.csv").stdout
    lissom(*words, "--grid", "5000")
    assert len(read_table("t.csv")["a"]) == 5000


def test_terms_need_an_additive_model(lissom, table):
    assert "--additive" in lissom("fit", table, "-y", "y", "--terms", "t.csv", status=2).stderr


def test_two_inputs_get_panels_with_partial_residuals(lissom, table):
    lissom("fit", table, "-y", "y", "--additive", "--plot", "p.svg")
    drawn = Path("p.svg").read_text(encoding="utf-8")
    assert "partial residuals" in drawn
    assert "at their means" in drawn
