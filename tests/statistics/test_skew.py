"""Noise with a long tail, and responses with two values."""

import json

import numpy as np
import pytest

from bench.library import Refused, fit, load
from bench.settings import Setting
from tests.fixtures.checksum import sealed

GRID = np.linspace(0, 1, 41)


def lognormal(seed):
    x = np.linspace(0, 1, 300)
    return x, (1 + x) * np.exp(1.2 * np.random.default_rng(seed).normal(size=300))


def chance(x):
    return 1 / (1 + np.exp(-14 * (x - 0.5)))


def binary(rows, low=0.0, high=1.0):
    x = np.linspace(0, 1, rows)
    return x, np.where(np.random.default_rng(0).random(rows) < chance(x), high, low)


def test_a_few_large_values_do_not_shape_the_variance():
    ratios = []
    for seed in range(60):
        noise = json.loads(fit(*lognormal(seed), variance="varying").save())["noise"]
        ratios.append(np.exp(np.ptp(noise["variance"][0]["log_variance"]) / 2))
    assert np.quantile(ratios, 0.9) < 5  # the true deviation doubles


def test_variance_weights_keep_the_mean_of_skewed_noise():
    truth = np.exp(0.72) * (1 + GRID)
    curves = [fit(*lognormal(seed), variance="varying").curve(GRID) for seed in range(100)]
    assert np.mean([curve["fit"] / truth for curve in curves]) == pytest.approx(1, abs=0.04)
    assert sum(np.all((c["lower"] <= truth) & (truth <= c["upper"])) for c in curves) >= 82


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-0.3, 0.7)])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_a_new_row_of_two_values_is_held_everywhere(low, high, level):
    curve = fit(*binary(3000, low, high)).curve(GRID, interval="prediction", level=level)
    holds_low, holds_high = ((curve["lower"] <= y) & (y <= curve["upper"]) for y in (low, high))
    assert np.all(holds_low * (1 - chance(GRID)) + holds_high * chance(GRID) >= level)
    assert not holds_high[2]
    assert not holds_low[-3]
    assert (curve["lower"][20], curve["upper"][20]) == (low, high)


def test_only_rows_in_use_count_as_a_third_value():
    x, y = binary(500)
    y[-1] = 0.5
    assert "outcomes" not in json.loads(fit(x, y).save())["noise"]
    assert json.loads(fit(x, y, np.r_[np.ones(499), 0]).save())["noise"]["outcomes"] == [0, 1]


def test_the_two_values_are_stored():
    model = fit(*binary(500, 0.1, 0.7))
    before, after = (m.curve(GRID, interval="prediction") for m in (model, load(model.save())))
    assert all(np.array_equal(before[name], after[name]) for name in before)
    stored = json.loads(model.save())
    stored["noise"]["outcomes"].reverse()
    with pytest.raises(Refused):
        load(sealed(stored))
    del stored["noise"]["outcomes"]
    assert np.array_equal(load(sealed(stored)).curve(GRID)["fit"], before["fit"])


def test_the_band_allows_for_the_tail_that_a_bend_keeps_of_lognormal_noise():
    held = 0
    for sample in range(100):
        x, y, at, truth = Setting("twin", 300, noise="lognormal").draw(sample)
        band = fit(x, y).curve(at)
        held += np.all((band["lower"] <= truth) & (truth <= band["upper"]))
    assert held >= 91
