"""Robust cross-validation."""

import dense
import numpy as np
import pytest

from bench.library import Refused, fit


def spoilt(rows):
    rng = np.random.default_rng(0)
    x = rng.uniform(-5, 5, rows)
    noise = np.where(rng.random(rows) < 0.35, rng.standard_cauchy(rows), rng.normal(0, 0.1, rows))
    return x, np.sinc(x) + noise


def test_each_training_part_is_reweighted_on_its_own():
    x, y = dense.sample(0, 50)
    y[::8] += 3
    errors = []
    for kept in ~np.eye(50, dtype=bool):
        weights = np.ones(49)
        for _ in range(30):
            fitted = dense.lssvm_rows(x[kept], x, 0.2, 10, w=weights) @ y[kept]
            e = (y - fitted)[kept]
            weights = np.minimum(1, 1.2 * 1.483 * np.median(abs(e - np.median(e))) / abs(e))
        errors.append((y - fitted)[~kept])
    options = {"robust": "huber", "robust_constant": 1.2, "bandwidth": 0.2, "gamma": 10}
    model = fit(x, y, tune="robust-cv", folds=50, **options)
    assert model.summary["criterion"]["value"] == pytest.approx(np.mean(np.abs(errors)), 1e-3)


@pytest.mark.parametrize(
    ("rows", "options"),
    [(250, {}), (250, {"loss": "huber"}), (250, {"smoother": "local-poly"}), (6000, {})],
)
def test_the_curve_is_found_among_outliers(rows, options):
    x, y = spoilt(rows)
    y[0] = 1e8
    model = fit(x, y, tune="robust-cv", **options)
    assert model.summary["noise"]["robust"] == "myriad"
    assert np.std(model.curve(x, interval="none")["fit"] - np.sinc(x)) < 0.08


def test_threads_change_nothing():
    x, y = spoilt(150)
    assert (
        fit(x, y, tune="robust-cv", threads=1).save()
        == fit(x, y, tune="robust-cv", threads=3).save()
    )


@pytest.mark.parametrize(("name", "value"), [("robust", "none"), ("loss", "mse"), ("lag", 1)])
def test_what_is_refused(name, value):
    with pytest.raises(Refused, match=name):
        fit(*spoilt(50), tune="robust-cv", **{name: value})
