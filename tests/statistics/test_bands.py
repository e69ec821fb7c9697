"""Bands against their formulas, and against simulation."""

import dense
import numpy as np
import pytest
from scipy import stats

from bench.library import fit

PLAIN = {"smoother": "lssvm", "variance": "constant", "correlation": "none"}


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_pointwise_band_is_students(level):
    x, y = dense.sample(0, 40)
    model = fit(x, y, **PLAIN)
    curve = model.curve(interval="pointwise", bias="none", level=level)
    critical = stats.t.ppf((1 + level) / 2, 40 - model.summary["df"])
    assert curve["upper"] - curve["fit"] == pytest.approx(critical * curve["se"], rel=1e-6)


@pytest.mark.parametrize("skew", [1, 5])
def test_tube_matches_the_path_and_the_simulated_maximum(skew):
    x, y = dense.sample(1, 500, skew=skew)
    model = fit(x, y, bandwidth=0.05, gamma=20, **PLAIN)
    model.curve(bias="none")
    tube = model.summary["tube"]
    rows = dense.lssvm_rows(x, np.linspace(x.min(), x.max(), 1500), 0.05, 20)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert tube["kappa0"] == pytest.approx(
        np.linalg.norm(np.diff(rows, axis=0), axis=1).sum(), 5e-3
    )
    largest = np.abs(rows @ np.random.default_rng(0).normal(size=(500, 5000))).max(axis=0)
    assert 0.94 < np.mean(largest < tube["critical"]) < 0.965


def test_default_band_widens_in_a_gap_and_outside():
    x, y = dense.sample(2, 400)
    kept = np.abs(x[:, 0] - 0.5) > 0.3
    curve = fit(x[kept], y[kept], **PLAIN).curve([0.1, 0.5, 2.0, np.nan])
    assert curve["se"][2] > curve["se"][1] > 3 * curve["se"][0]
    np.testing.assert_array_equal(curve["outside"], [0, 0, 1, np.nan])


@pytest.mark.parametrize("options", [{}, {"bandwidth": 0.4}, {"tune": "gcv"}], ids=str)
def test_default_band_holds_a_peak_whatever_the_fit(options):
    held, at = 0, np.linspace(0, 1, 80)

    def truth(x):
        return x + np.exp(-(((x - 0.3) / 0.08) ** 2))

    for seed in range(200):
        rng = np.random.default_rng(seed)
        x = np.r_[0, 1, rng.random(250)]
        curve = fit(x, truth(x) + rng.normal(0, 0.2, len(x)), **PLAIN, **options).curve(at)
        held += np.all((curve["lower"] <= truth(at)) & (truth(at) <= curve["upper"]))
    assert held >= 180


@pytest.mark.parametrize("rows", [8, 20, 100, 400])
@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize("smoother", ["auto", "lssvm"])
def test_a_band_around_clean_data_is_tight(rows, noise, smoother):
    x = np.linspace(0, 1, rows)
    curve = fit(
        x, x**2 + np.random.default_rng(0).normal(0, noise, rows), smoother=smoother
    ).curve()
    assert np.max(curve["upper"] - curve["lower"]) < max(0.15, 2 / rows)
