"""Varying variance, corrections for bias, prediction intervals and slopes."""

import dense
import numpy as np
import pytest

from bench.library import Refused, fit, load
from bench.settings import CURVES, Setting

LSSVM = {"smoother": "lssvm"}
FIXED = {"smoother": "lssvm", "bandwidth": 0.15, "gamma": 25, "correlation": "none"}


def holds(curve, truth):
    return np.all((curve["lower"] <= truth) & (truth <= curve["upper"]))


def test_varying_variance_is_found_when_it_is_there():
    def found(noise):
        draws = (Setting("wave", noise=noise).draw(sample)[:2] for sample in range(100))
        return sum(fit(x, y, **LSSVM).summary["noise"]["variance"] == "varying" for x, y in draws)

    assert found("normal") <= 5
    assert found("fan") >= 98


@pytest.mark.parametrize("inputs", [1, 2])
def test_textbook_errors_follow_the_true_variance(inputs):
    rng = np.random.default_rng(0)
    x = rng.random((3000, inputs))
    deviation = 0.1 + x[:, -1] ** 2
    at = rng.uniform(0.1, 0.9, (20, inputs))
    model = fit(x, np.sin(4 * x[:, 0]) + deviation * rng.normal(size=3000), **FIXED)
    expected = np.sqrt(dense.lssvm_rows(x, at, 0.15, 25) ** 2 @ deviation**2)
    assert model.curve(at, bias="none", interval="pointwise")["se"] == pytest.approx(expected, 0.15)
    assert "changes with x" in model.text


@pytest.mark.parametrize("noise", ["normal", "fan", "lopsided"])
def test_prediction_intervals_hold_new_rows_in_each_third(noise):
    held = np.zeros(3)
    for sample in range(40):
        model = fit(*Setting("wave", 400, noise=noise).draw(sample)[:2], **LSSVM)
        x, y, *_ = Setting("wave", 900, noise=noise, design="even").draw(sample)
        curve = model.curve(x, interval="prediction")
        held += ((curve["lower"] <= y) & (y <= curve["upper"])).reshape(3, -1).mean(axis=1) / 40
    assert held == pytest.approx(0.95, abs=0.02)


def test_prediction_intervals_lean_with_the_noise():
    model = fit(*Setting("line", 5000, noise="lopsided").draw(0)[:2], **LSSVM)
    curve = model.curve([0.5], interval="prediction")
    assert curve["upper"] - curve["fit"] > 1.7 * (curve["fit"] - curve["lower"])


@pytest.mark.parametrize("kernel", ["gauss", "gauss4", "matern52", "linear"])
@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_slopes_are_the_derivatives_of_the_rows(kernel, inputs):
    x, y = dense.sample(0, 200, inputs)
    x *= 10
    at, step = x[:20] + 0.01, 1e-4 * np.eye(inputs)[-1]
    rows = [dense.lssvm_rows(x, at + way * step, 3, 25, kernel) for way in (-1, 1)]
    slopes = (rows[1] - rows[0]) / 2e-4
    model = fit(x, y, kernel=kernel, variance="constant", **FIXED | {"bandwidth": 3})
    curve = model.curve(at, deriv=1, along=inputs, bias="none", interval="pointwise")
    assert curve["fit"] == pytest.approx(slopes @ y, abs=1e-5)
    assert curve["se"] == pytest.approx(
        model.summary["sigma"] * np.linalg.norm(slopes, axis=1), 1e-4
    )


def test_the_slopes_band_holds_the_true_slope():
    held = 0
    for sample in range(100):
        x, y, at, _ = Setting("step", 400).draw(sample)
        truth = (CURVES["step"](at[:, 0] + 1e-6) - CURVES["step"](at[:, 0] - 1e-6)) / 2e-6
        held += holds(fit(x, y, **LSSVM).curve(at, deriv=1), truth)
    assert held >= 90


@pytest.mark.parametrize("bias", ["double-smooth", "undersmooth"])
def test_corrections_mend_an_oversmoothed_band(bias):
    held = {"none": 0, bias: 0}
    for sample in range(60):
        x, y, at, truth = Setting("wave", 300).draw(sample)
        model = fit(x, y, **FIXED | {"gamma": 4})
        for name in held:
            held[name] += holds(model.curve(at, bias=name), truth)
    assert held["none"] < 30
    assert held[bias] >= 50


def test_every_band_survives_saving():
    model = fit(*Setting("wave", 20_000, noise="fan").draw(0)[:2], **LSSVM)
    opened = load(model.save())
    for band in ({"interval": "prediction"}, {"bias": "double-smooth"}, {"bias": "undersmooth"}):
        np.testing.assert_array_equal(opened.curve(**band)["upper"], model.curve(**band)["upper"])


def test_requests_that_make_no_sense():
    model = fit(*dense.sample(0, 50))
    for options in (
        {"deriv": 1, "interval": "prediction"},
        {"along": 1},
        {"deriv": 1, "along": "z"},
    ):
        with pytest.raises(Refused, match="option"):
            model.curve(**options)
