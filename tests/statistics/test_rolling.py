"""Noise that has been through a rolling mean, and what the summary says of the noise."""

import numpy as np
import pytest

from bench.library import fit, load

X = np.linspace(0, 1, 200)


def rolled(seed, taps):
    white = np.random.default_rng(seed).normal(size=len(X) + len(taps) - 1)
    return np.convolve(white, taps / np.linalg.norm(taps), "valid")


def seasons():
    month = np.arange(600.0)
    cycle = 3 * np.sin(np.pi * month / 6) + 0.8 * np.cos(np.pi * month / 3)
    noise = np.random.default_rng(0).normal(0, 0.25, len(month))
    return month, 0.1 * month + 1e-4 * month**2 + cycle + noise


@pytest.mark.parametrize("taps", [[1] * 2, [1] * 3, [1] * 5, [1] * 7, [1, 2, 3, 2, 1]])
def test_a_rolling_mean_of_noise_is_not_a_curve(taps):
    models = [fit(X, rolled(seed, taps)) for seed in range(8)]
    assert sum("no range shows a clear rise or fall" in model.text for model in models) >= 7
    assert np.median([model.summary["df"] for model in models]) < 12
    lag_one = np.dot(taps[1:], taps[:-1]) / np.dot(taps, taps)
    found = [model.summary["noise"].get("rho", 0) for model in models]
    assert np.median(found) == pytest.approx(lag_one, abs=0.08)


@pytest.mark.parametrize("sd", [0.1, 0.4])
@pytest.mark.parametrize("truth", [np.sin(90 * X**2), np.sin(105 * X)], ids=["chirp", "cycle"])
def test_a_fast_curve_in_white_noise_is_kept(truth, sd):
    for seed in range(3):
        model = fit(X, truth + np.random.default_rng(seed).normal(0, sd, len(X)))
        assert model.summary["noise"]["correlation"] == "none"
        assert np.std(model.curve(X)["fit"] - truth) < 0.8 * sd


def test_a_fast_curve_without_noise_is_kept():
    truth = np.sin(105 * X)
    assert fit(X, truth).curve(X)["fit"] == pytest.approx(truth, abs=0.1)


def test_a_seasonal_cycle_is_kept_with_advice():
    assert fit(*seasons()).summary["noise"]["correlation"] == "none"
    cycle = np.sin(60 * X) + np.random.default_rng(0).normal(0, 0.1, len(X))
    assert "--correlation serial" in fit(X, cycle).text


def test_the_reported_correlation_is_that_of_the_residuals():
    x, y = seasons()
    model = fit(x, y, correlation="serial")
    left = y - model.curve(x)["fit"]
    lag_one = left[1:] @ left[:-1] / (left @ left)
    assert model.summary["noise"]["rho"] == pytest.approx(lag_one, abs=0.05)
    assert load(model.save()).summary["noise"] == model.summary["noise"]


@pytest.mark.parametrize("seed", range(12))
def test_an_exact_line_has_no_changing_noise(seed):
    x = np.round(np.random.default_rng(seed).uniform(0, 10, 50), 3)
    summary = fit(x, 3 - 2 * x).summary
    assert summary["noise"]["variance"] == "constant"
    assert summary["df"] == pytest.approx(2)
    assert summary["sigma"] < 1e-5
    assert not summary["shape"]["rules_out_line"]


def test_an_exact_line_has_no_detail_and_no_pattern_in_its_noise():
    x = np.round(np.random.default_rng(0).uniform(0, 10, 50), 3)
    text = fit(x, 3 - 2 * x).text
    assert "more detail" not in text
    assert "changes with" not in text
    assert "too faint" in fit(x, 3 - 2 * x, correlation="serial").text


def test_a_variance_that_does_not_change_is_not_said_to():
    text = fit(X, np.resize([1.0, -1.0], len(X)), variance="varying", correlation="none").text
    assert "throughout" in text.split("Noise")[1]
