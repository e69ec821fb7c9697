"""Robust fits: their definition, their bands, and the data that breaks others."""

import dense
import numpy as np
import pytest

from bench.library import Refused, fit, load
from bench.settings import Setting

WEIGHTS = {
    "huber": lambda r: 1 / np.maximum(1, r / 1.2),
    "hampel": lambda r: np.interp(r, [2.5, 3], [1, 0]),
    "logistic": lambda r: np.tanh(r) / r,
    "myriad": lambda r: 1 / (1 + (r / 1.2) ** 2),
}
MYRIAD = {"smoother": "lssvm", "robust": "myriad"}


def error(model, at, truth):
    return np.sqrt(np.mean((model.curve(at, interval="none")["fit"] - truth) ** 2))


@pytest.mark.parametrize("name", WEIGHTS)
@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_the_fit_is_the_fixed_point_of_its_weights(name, inputs):
    x, y = dense.sample(0, 300, inputs)
    w = np.random.default_rng(1).uniform(0.5, 4, 300)
    y[::9] += 12
    constant = {"robust_constant": 1.2} if name in ("huber", "myriad") else {}
    model = fit(x, y, w, bandwidth=0.25 * inputs, gamma=30, robust=name, **constant)
    rows = model.residuals(x, y, w)
    e = np.sqrt(w) * rows["residual"]
    weight = w * WEIGHTS[name](np.abs(e) / (1.483 * np.median(np.abs(e - np.median(e)))))
    again = dense.lssvm_rows(x, x, 0.25 * inputs, 30, w=np.maximum(weight, 1e-12)) @ y
    assert rows["weight"] == pytest.approx(weight, abs=1e-6)
    assert again == pytest.approx(rows["fit"], abs=1e-3)
    assert rows["aside"].sum() == model.summary["noise"]["aside"] == np.sum(weight < 0.1 * w)
    np.testing.assert_array_equal(load(model.save()).residuals(x, y, w)["weight"], rows["weight"])


@pytest.mark.parametrize("smoother", ["lssvm", "local-poly", "nadaraya-watson"])
@pytest.mark.parametrize("rows", [300, 20_000])
def test_tuning_is_robust_too(smoother, rows):
    x, y, at, truth = Setting("wave", rows, noise="outliers").draw(0)
    assert error(fit(x, y, smoother=smoother, robust="huber"), at, truth) < 1.5 * rows**-0.4


@pytest.mark.parametrize("size", [5, 1e4, 1e30])
def test_outliers_on_one_side_and_at_an_edge(size):
    x, y, at, truth = Setting("bowl", 300, 0.1, design="even").draw(1)
    y[::6] += size
    y[:3] += size
    assert error(fit(x, y, **MYRIAD), at, truth) < 0.04


def test_a_zero_scale():
    x = np.arange(100.0)
    y = np.where(x % 17 == 3, 50, 2)
    for name in WEIGHTS:
        assert fit(x, y, smoother="lssvm", robust=name).curve(x)["fit"] == pytest.approx(
            2, abs=1e-5
        )


def test_a_leverage_point():
    x, y, at, truth = Setting("wave", 300).draw(2)
    assert error(fit(np.r_[x, [[40]]], np.r_[y, 500], **MYRIAD), at, truth) < 0.1


@pytest.mark.parametrize("bias", ["auto", "double-smooth"])
def test_the_band_holds_among_outliers(bias):
    held = 0
    for sample in range(80):
        x, y, at, truth = Setting("wave", 300, noise="outliers").draw(sample)
        curve = fit(x, y, **MYRIAD).curve(at, bias=bias)
        held += np.all((curve["lower"] <= truth) & (truth <= curve["upper"]))
        assert np.mean(curve["upper"] - curve["lower"]) < 1
    assert held >= 70


def test_a_constant_needs_a_function_that_has_one():
    with pytest.raises(Refused, match="robust-constant"):
        fit(*dense.sample(0, 50), robust="hampel", robust_constant=2)


def test_the_scale_does_not_collapse():
    """Neither onto the commonest of a few rounded values, nor under a run of outliers at an end."""
    for sample in range(20):
        x, y, at, truth = Setting("wave", 200, 0.35, design="even").draw(sample)
        assert error(fit(x, np.round(y), **MYRIAD), at, truth) < 0.2
        y[-4:] += 20
        assert fit(x, y, **MYRIAD).summary["df"] < 20


@pytest.mark.parametrize("inputs", [2, 3])
@pytest.mark.parametrize("outliers", [0, 20])
def test_precise_rows_are_not_taken_for_outliers(inputs, outliers):
    x, truth = dense.sample(0, 400, inputs, noise=0)
    rng = np.random.default_rng(1)
    w, noise = 10 ** rng.uniform(-4, 4, 400), rng.normal(0, 0.2, 400)
    noise[:outliers] += 6
    model = fit(x, truth + noise / np.sqrt(w), w)
    assert (model.summary["noise"]["robust"] != "none") == (outliers > 0)
    assert error(model, x, truth) < 0.1 * truth.std()


@pytest.mark.parametrize(("rows", "inputs"), [(30, 1), (80, 1), (30, 3), (80, 3)])
def test_uneven_weights_alone_raise_no_suspicion(rows, inputs):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x, w = rng.random((rows, inputs)), 10 ** rng.uniform(-4, 4, rows)
        y = np.sin(5 * x[:, 0]) + np.cos(3 * x[:, -1]) + rng.normal(0, 0.2, rows) / np.sqrt(w)
        assert fit(x, y, w).summary["noise"]["robust"] == "none"
