"""Additive models against dense algebra, on exact points and on the tally of axes."""

import json

import numpy as np
import pytest
from dense import kernel_matrix

from bench.library import Refused, fit, load
from tests.fixtures.checksum import sealed, unpacked

MANY = 12000  # too many rows to keep as points


def sample(rows, inputs, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    truth = 3 * np.sin(np.pi * x[:, 0]) + 2 * x[:, -1]
    return x, truth + 0.3 * rng.normal(size=rows), truth


def effects(model):
    return [term["effect"] for term in model.summary["terms"]]


def dense_terms(x, y, w, at, h, gamma):
    """The level, and each term at `at`, centred; then each term's df."""
    own = [kernel_matrix("gauss", x[:, j], x[:, j], h[j]) for j in range(len(h))]
    z = np.linalg.inv(sum(own) + np.diag(1 / (gamma * w)))
    contrast = z - np.outer(z.sum(1), z.sum(0)) / z.sum()
    alpha = contrast @ y
    terms = [
        kernel_matrix("gauss", at[:, j], x[:, j], h[j]) @ alpha - np.average(k @ alpha, weights=w)
        for j, k in enumerate(own)
    ]
    return np.average(y, weights=w), terms, [np.sum(k * contrast) for k in own]


@pytest.mark.parametrize("inputs", [1, 2, 5])
def test_terms_are_the_textbook_ones_also_outside_the_data(inputs):
    x, y, _ = sample(150, inputs)
    rng = np.random.default_rng(1)
    w, at = rng.uniform(0.5, 3, 150), rng.uniform(-0.3, 1.3, (40, inputs))
    h = [0.3, 0.05, 1, 20, 0.2][:inputs]
    model = fit(x, y, w, additive=True, bandwidth=h, gamma=30)
    level, terms, df = dense_terms(x, y, w, at, h, 30)
    found = list(model.terms(at).values())[1::5]
    np.testing.assert_allclose(found, terms, atol=1e-6)
    np.testing.assert_allclose(model.curve(at)["fit"], level + sum(terms), atol=1e-6)
    np.testing.assert_allclose([term["df"] for term in model.summary["terms"]], df, atol=1e-6)


def test_a_term_has_the_textbook_standard_error_and_slope():
    x, y, _ = sample(80, 3)
    h, at, w = [0.3, 0.5, 1], x[:9], np.ones(80)
    model = fit(x, y, additive=True, bandwidth=h, gamma=10, variance="constant")
    rows = np.array([dense_terms(x, unit, w, at, h, 10)[1][1] for unit in np.eye(80)])
    se = list(model.terms(at, bias="none").values())[7]
    np.testing.assert_allclose(se, model.summary["sigma"] * np.linalg.norm(rows, axis=0), 1e-6)
    below, above = (dense_terms(x, y, w, at + step, h, 10)[1][1] for step in (-1e-4, 1e-4))
    slope = model.curve(at, deriv=1, along=2)["fit"]
    np.testing.assert_allclose(slope, (above - below) / 2e-4, atol=1e-6)


def test_many_rows_give_the_exact_fit_with_skewed_tied_and_repeated_inputs():
    x, y, _ = sample(MANY, 5)
    rng = np.random.default_rng(2)
    x[:, 1], x[:, 2], x[:, 3] = rng.lognormal(size=MANY), x[:, 2] > 0.8, x[:, 0]
    w, h = rng.uniform(0.5, 2, MANY), [0.1, 3, 0.5, 1, 0.4]
    # The Gaussian kernel is an integral over features, for which the trapezoid rule is exact.
    columns = [
        np.exp(-(np.subtract.outer(v / b, np.arange(-6, v.max() / b + 6, 0.35)) ** 2))
        for v, b in zip(x.T, h, strict=True)
    ]
    features = np.hstack(columns) * np.sqrt(0.35 / np.pi)
    features -= np.average(features, axis=0, weights=w)
    gram = features.T @ (w[:, None] * features) + np.eye(features.shape[1]) / 5
    expected = np.average(y, weights=w) + features @ np.linalg.solve(gram, features.T @ (w * y))
    model = fit(x, y, w, additive=True, bandwidth=h, gamma=5)
    assert "approximation" not in model.summary
    np.testing.assert_allclose(model.residuals(x, y, w)["fit"], expected, atol=1e-6 * y.std())


def test_no_nearby_setting_has_a_better_reml():
    x, y, _ = sample(200, 4)
    found = fit(x, y, additive=True).summary
    for moved in np.exp(np.r_[np.eye(5), -np.eye(5)] / 2) * [*found["bandwidth"], found["gamma"]]:
        other = fit(x, y, additive=True, bandwidth=moved[:4], gamma=moved[4]).summary
        assert other["criterion"]["value"] > found["criterion"]["value"] - 0.3


@pytest.mark.parametrize("rows", [400, MANY])
def test_a_wiggly_term_is_found_and_idle_ones_go_flat(rows):
    x, y, truth = sample(rows, 6)
    wiggle = 0.5 * np.sin(60 * x[:, 1])
    model = fit(x, y + wiggle, additive=True)
    error = model.residuals(x, y)["fit"] - truth - wiggle
    assert np.sqrt(np.mean(error**2)) < 0.3 * np.sqrt(70 / rows)
    assert [effects(model)[j] for j in (0, 1, 5)] == [True] * 3
    assert all(term["df"] < 2 for term in model.summary["terms"][2:5])


def test_bands_hold_the_sum_and_seldom_flag_an_idle_term():
    held = flagged = 0
    for seed in range(30):
        x, y, truth = sample(150, 5, seed)
        model = fit(x, y, additive=True)
        curve = model.curve(x)
        held += np.all((curve["lower"] <= truth) & (truth <= curve["upper"]))
        flagged += sum(effects(model)[1:4])
        assert effects(model)[::4] == [True, True]
    assert held >= 25
    assert flagged <= 10


@pytest.mark.parametrize("rows", [200, MANY])
@pytest.mark.parametrize(
    "options",
    [{"tune": "loo"}, {"tune": "cv"}, {"bandwidths": "shared"}, {"robust": "huber"}],
    ids=str,
)
def test_other_ways_to_tune_find_the_curve(rows, options):
    x, y, truth = sample(rows, 4)
    error = fit(x, y, additive=True, **options).residuals(x, y)["fit"] - truth
    assert np.sqrt(np.mean(error**2)) < 0.3 * np.sqrt(30 / rows)


def test_a_large_model_is_small_and_the_same_on_any_threads_and_when_loaded():
    x, y, _ = sample(80000, 4)
    model = fit(x, y, additive=True, threads=1)
    saved = model.save()
    assert len(saved) < 500_000
    assert saved == fit(x, y, additive=True, threads=3).save()
    np.testing.assert_equal(load(saved).curve(), model.curve())
    np.testing.assert_equal(load(saved).terms(), model.terms())
    broken = json.loads(saved)
    cuts = broken["tallies"][0]["cuts"] = unpacked(broken["tallies"][0]["cuts"])
    cuts[3] += 1
    with pytest.raises(Refused, match="damaged"):
        load(sealed(broken))


def test_what_does_not_apply_is_refused_by_name():
    x, y, _ = sample(50, 2)
    for options in ({"smoother": "local-poly"}, {"kernel": "matern32"}):
        with pytest.raises(Refused, match="'additive' does not apply"):
            fit(x, y, additive=True, **options)
    with pytest.raises(Refused, match="'additive'"):
        fit(x, y).terms()
    for name, value in (("interval", "prediction"), ("bias", "undersmooth"), ("deriv", 1)):
        with pytest.raises(Refused, match=name):
            fit(x, y, additive=True).terms(**{name: value})


def test_the_grid_of_terms_has_the_limit_of_any_grid():
    x, y, _ = sample(50, 4)
    with pytest.raises(Refused, match=r"the limit is 7\.5e\+06"):
        fit(x, y, additive=True).terms(grid=10**7)


def test_a_far_point_or_a_long_tail_spoils_no_term():
    random = np.random.default_rng(2)
    x = np.c_[random.lognormal(0, 1.5, 800), random.normal(size=800)]
    x[5, 1] = 3000
    parts = np.c_[np.sin(np.log(x[:, 0])), np.tanh(2 * x[:, 1])]
    model = fit(x, parts.sum(axis=1) + random.normal(0, 0.2, 800), additive="true")
    terms = model.terms(x)
    for name, part in zip(("x1", "x2"), (parts - parts.mean(axis=0)).T, strict=True):
        assert np.sqrt(np.mean((terms[f"{name}_fit"] - part) ** 2)) < 0.06
        assert np.mean((terms[f"{name}_lower"] < part) & (part < terms[f"{name}_upper"])) > 0.98


def test_a_term_is_smooth_between_the_far_values_of_a_lopsided_input_with_ties():
    random = np.random.default_rng(3)
    days = np.repeat([1, 3, 7, 14, 28, 56, 90, 180, 365], [20, 80, 80, 40, 200, 60, 70, 30, 20])
    x = np.c_[days, random.random(600)]
    y = 1 - np.exp(-days / 8) + x[:, 1] + random.normal(0, 0.1, 600)
    terms = fit(x, y, additive=True).terms(np.c_[np.arange(60, 360, 10), np.zeros(30)])
    assert np.ptp(terms["x1_fit"]) < 0.1
    assert np.max(terms["x1_upper"] - terms["x1_lower"]) < 0.3
