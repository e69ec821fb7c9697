"""The package and the command give the same answers, and open each other's models."""

import json
import pickle

import lissom
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal


def flags(options):
    for name, value in options.items():
        yield f"--{name.replace('_', '-')}"
        if value is not True:
            yield str(value)


def assert_same(columns, path):
    expected = pd.read_csv(path, dtype=str)
    assert list(columns) == list(expected)
    for name, values in columns.items():
        assert_equal(
            values,
            expected[name].to_numpy().astype(float if values.dtype == bool else values.dtype),
        )


@pytest.fixture
def table(sample, tmp_path):
    x, y = sample
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.round(30 * x), "D")
    other = np.sin(np.arange(len(x)) ** 2)
    frame = pd.DataFrame({"x": x, "z": other, "day": days, "w": 2 + other, "y": y})
    frame["site"] = np.where(other > 0, "north", "south")
    frame.to_csv(tmp_path / "data.csv", index=False)
    return frame


@pytest.mark.parametrize(
    ("inputs", "fit", "band"),
    [
        ("x", {}, {}),
        ("x", {"kernel": "matern52", "tune": "cv", "seed": 3}, {"interval": "prediction"}),
        ("x", {"smoother": "local-poly", "degree": 2}, {"deriv": 1, "level": 0.9}),
        ("x", {"smoother": "nadaraya-watson", "robust": "huber"}, {"bias": "none"}),
        ("x", {"by": "site"}, {}),
        ("day", {"bandwidth": 4, "time_unit": "week"}, {"deriv": 1}),
        ("x,z", {"additive": True}, {"deriv": 1, "along": "z"}),
    ],
)
def test_curves_summaries_and_saved_models(command, table, tmp_path, inputs, fit, band):
    columns = inputs.split(",") + ([fit["by"]] if "by" in fit else [])
    model = lissom.Smoother(**fit).fit(table[columns], table.y, table.w)
    outputs = ["--json", "--curve", "curve.csv", "--save", "command.json"]
    summary = command(
        "fit", "data.csv", "-x", inputs, "-y", "y", "-w", "w", *flags(fit | band), *outputs
    )
    assert_same(model.band(**band), tmp_path / "curve.csv")
    assert model.summary(**band) == json.loads(summary)
    assert_same(lissom.load(tmp_path / "command.json").band(**band), tmp_path / "curve.csv")

    model.save(tmp_path / "python.json")
    command("predict", "python.json", *flags(band), "--at", "data.csv", "--curve", "at.csv")
    assert_same(pickle.loads(pickle.dumps(model)).band(table, **band), tmp_path / "at.csv")


def test_terms_residuals_and_text(command, table, tmp_path):
    model = lissom.Smoother(additive=True, robust="huber").fit(table[["x", "z"]], table.y)
    options = "-x x,z -y y --additive --robust huber --terms terms.csv --residuals rows.csv"
    text = command("fit", "data.csv", *options.split())
    assert_same(model.terms(), tmp_path / "terms.csv")
    rows = pd.read_csv(tmp_path / "rows.csv", dtype=str)
    for name in ("fit", "residual", "weight"):
        assert_equal(model.residuals()[name], rows[name].to_numpy().astype(float))
    assert str(model.summary()) == text.rstrip()


def test_the_smoother_matrix_gives_the_fit(sample):
    x, y = sample
    model = lissom.Smoother("lssvm").fit(x, y)
    assert_allclose(model.smoother_matrix([2, 5]) @ y, model.predict([2, 5]), atol=1e-8)
    assert_allclose(np.trace(model.smoother_matrix()), model.summary()["df"], rtol=1e-6)


def test_groups(sample):
    x, y = sample
    batch = np.array([7, np.nan, *[10, 2] * 59])
    with pytest.warns(RuntimeWarning, match="^no fit: group '7': .*too few rows"):
        model = lissom.Smoother("lssvm", by="batch").fit({"x": x, "batch": batch}, y)
    alone = lissom.Smoother("lssvm").fit(x[batch == 2], y[batch == 2])
    assert_equal(model.group(2).band(), alone.band())
    assert model.band([5])["batch"].tolist() == ["2", "10"]
    found = model.predict({"batch": [2, 7, None], "x": [5, 5, 5]})
    assert_equal(found, [*alone.predict([5]), np.nan, np.nan])
    with pytest.raises(ValueError, match="no group '3'"):
        model.predict({"batch": [3], "x": [5]})
    with pytest.raises(ValueError, match="no column 'batch'"):
        model.predict([5])


def test_a_damaged_model_is_refused(sample, tmp_path):
    path = tmp_path / "model.json"
    lissom.Smoother("lssvm").fit(*sample).save(path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(ValueError, match="model"):
        lissom.load(path)
