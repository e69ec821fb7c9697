"""The local smoothers on every path against their definitions, and where windows are thin."""

import itertools

import dense
import numpy as np
import pytest

from bench.library import Refused, fit, load

WINDOWS = ["gauss", "epanechnikov", "biweight", "tricube"]
PLAIN = {"variance": "constant"}
TEXTBOOK = {"interval": "pointwise", "bias": "none"}


def window(kernel, u):
    s, inputs = (u**2).sum(axis=-1), u.shape[-1]
    if kernel.startswith("gauss"):
        return np.exp(-s / 2) * ((inputs + 2 - s) / 2 if kernel == "gauss4" else 1)
    power, exponent = {"epanechnikov": (1, 1), "biweight": (1, 2), "tricube": (1.5, 3)}[kernel]
    return np.maximum(0, 1 - s**power) ** exponent


def local_rows(x, at, h, degree, kernel, w=1):
    every = itertools.product(range(degree + 1), repeat=x.shape[1])
    powers = [p for p in every if sum(p) <= degree]
    rows = []
    for point in at:
        u = (x - point) / h
        design = np.column_stack([(u**p).prod(axis=1) for p in powers])
        weighted = design.T * window(kernel, u) * w
        rows.append(np.linalg.solve(weighted @ design, weighted)[0])
    return np.array(rows)


def local(x, y, w=None, **options):
    return fit(x, y, w, smoother="local-poly", **PLAIN, **options)


def values(model, at, **options):
    return model.curve(at, interval="none", **options)["fit"]


@pytest.mark.parametrize(
    ("inputs", "degree", "kernel", "h"),
    [(1, p, k, 0.15) for p in (0, 1, 3) for k in WINDOWS]
    + [(1, 5, "tricube", 0.4), (1, 2, "gauss", 50), (1, 0, "gauss4", 0.1), (1, 1, "biweight", 9)]
    + [(2, 2, "gauss", 0.3), (2, 0, "gauss4", 0.4), (2, 1, "tricube", 0.4)]
    + [(3, 1, "gauss", 0.5), (5, 1, "gauss", 0.5), (4, 2, "epanechnikov", 1.5)],
)
def test_fit_se_and_df_match_the_definition(inputs, degree, kernel, h):
    x, y = dense.sample(degree, 400, inputs, skew=1.5)
    x[:40] = x[40:80]
    w = np.random.default_rng(1).uniform(0.3, 3, len(y))
    at = (x[:30] + x[100:130]) / 2
    model = local(x, y, w, degree=degree, kernel=kernel, bandwidth=h)
    curve = model.curve(at, **TEXTBOOK)
    rows, smoother = (local_rows(x, p, h, degree, kernel, w) for p in (at, x))
    freedom = len(y) - 2 * np.trace(smoother) + w @ smoother**2 @ (1 / w)
    sigma = np.sqrt(w @ (y - smoother @ y) ** 2 / freedom)
    assert curve["fit"] == pytest.approx(rows @ y, abs=1e-6 * y.std())
    assert curve["se"] == pytest.approx(sigma * np.sqrt(rows**2 @ (1 / w)), rel=1e-5)
    assert model.summary["df"] == pytest.approx(np.trace(smoother), rel=1e-5)


@pytest.mark.parametrize(
    ("inputs", "degree", "kernel", "h"),
    [(1, 1, "gauss", 0.01), (1, 3, "gauss", 0.05), (1, 0, "gauss4", 0.02), (2, 1, "gauss", 0.1)]
    + [(2, 2, "gauss", 0.3), (1, 1, "epanechnikov", 0.03), (2, 1, "biweight", 0.2)],
)
def test_many_rows_match_and_survive_saving(inputs, degree, kernel, h):
    x, y = dense.sample(2, 12000, inputs, skew=2)
    at = x[:25]
    model = local(x, y, degree=degree, kernel=kernel, bandwidth=h)
    curve, rows = model.curve(at, **TEXTBOOK), local_rows(x, at, h, degree, kernel)
    binned = not kernel.startswith("gauss")
    assert ("approximated" in model.text) == binned
    limit = 0.25 * curve["se"] if binned else 1e-6 * y.std()
    assert np.all(np.abs(curve["fit"] - rows @ y) < limit)
    norms = np.linalg.norm(rows, axis=1)
    assert curve["se"] / model.summary["sigma"] == pytest.approx(
        norms, rel=0.02 if binned else 1e-5
    )
    again = load(model.save(), threads=1).curve(at, **TEXTBOOK)
    assert all(np.array_equal(curve[name], again[name]) for name in ("fit", "se"))


@pytest.mark.parametrize(
    ("rows", "inputs", "degree", "h", "limit"),
    [(8000, 2, 1, 0.03, 0.01), (8000, 2, 3, 0.04, 0.01), (8000, 3, 1, 0.1, 0.01)]
    + [(40000, 2, 1, 0.02, 0.3)],
)
def test_a_narrow_window_in_several_inputs_is_within_its_se(rows, inputs, degree, h, limit):
    x, y = dense.sample(5, rows, inputs)
    at = (x[:20] + x[20:40]) / 2
    model = local(x, y, degree=degree, bandwidth=h)
    curve, exact = model.curve(at, **TEXTBOOK), local_rows(x, at, h, degree, "gauss")
    assert "approximated" in model.text
    assert np.all(np.abs(curve["fit"] - exact @ y) < limit * curve["se"])
    norms = np.linalg.norm(exact, axis=1)
    assert curve["se"] / model.summary["sigma"] == pytest.approx(norms, rel=0.02)
    again = load(model.save(), threads=1).curve(at, **TEXTBOOK)
    assert all(np.array_equal(curve[name], again[name]) for name in ("fit", "se"))


def test_bins_do_not_serve_a_fit_with_a_gross_bias():
    x, y = dense.sample(5, 40000, 2)
    y += 2 * np.sin(12 * x[:, 0])
    curve = local(x, y, degree=1, bandwidth=0.04).curve(x[:20], **TEXTBOOK)
    exact = local_rows(x, x[:20], 0.04, 1, "gauss") @ y
    assert curve["fit"] == pytest.approx(exact, abs=1e-6 * y.std())


def test_the_trend_within_bins_is_not_taken_for_noise():
    random = np.random.default_rng(3)
    x = random.random((6000, 2))
    y = np.sin(3 * x[:, 0]) * np.cos(4 * x[:, 1]) + random.normal(0, 0.03, len(x))
    level, steep = (local(x, y + slope * x[:, 0]).summary for slope in (0, 40))
    assert steep["bandwidth"] == pytest.approx(level["bandwidth"], rel=0.1)
    assert steep["sigma"] == pytest.approx(0.03, rel=0.04)


def test_thin_tails_of_two_inputs_are_exact():
    rng = np.random.default_rng(3)
    x, y = rng.lognormal(0, 1, (2500, 2)), rng.normal(0, 1, 2500)
    at = x[np.argsort(x.max(axis=1))[:-20:20]]
    expected = local_rows(x, at, 1.5, 1, "gauss") @ y
    assert values(local(x, y, bandwidth=1.5), at) == pytest.approx(expected, abs=1e-6)


def test_rows_in_a_sliver_of_their_cell_are_exact():
    x, y = dense.sample(3, 8000)
    x[0] = 300
    model = local(x, y, degree=2, bandwidth=20)
    expected = local_rows(x, x[1:20], 20, 2, "gauss") @ y
    assert values(model, x[1:20]) == pytest.approx(expected, abs=1e-6 * y.std())
    assert np.array_equal(values(load(model.save()), x[:20]), values(model, x[:20]))


@pytest.mark.parametrize("kernel", WINDOWS)
@pytest.mark.parametrize(("inputs", "degree"), [(1, 0), (1, 2), (2, 1)])
def test_slopes_are_the_derivatives_of_the_rows(inputs, degree, kernel):
    x, y = dense.sample(4, 300, inputs)
    at, step = 0.1 + 0.8 * x[:20], 1e-6 * np.eye(inputs)[0]
    model = local(x, y, degree=degree, kernel=kernel, bandwidth=0.3)
    curve = model.curve(at, deriv=1, **TEXTBOOK)
    above, below = (local_rows(x, at + s, 0.3, degree, kernel) for s in (step, -step))
    rows = (above - below) / 2e-6
    assert curve["fit"] == pytest.approx(rows @ y, abs=1e-5)
    norms = np.linalg.norm(rows, axis=1)
    assert curve["se"] == pytest.approx(model.summary["sigma"] * norms, rel=1e-5)


@pytest.mark.parametrize("rows", [300, 8000])
@pytest.mark.parametrize("kernel", ["gauss", "epanechnikov"])
def test_tuning_does_not_bridge_a_gap_or_reach_for_a_far_point(kernel, rows):
    x, y = dense.sample(5, rows)
    alone = local(x, y, kernel=kernel).summary["bandwidth"][0]
    x, y = np.r_[x, [[500]]], np.r_[y, 7]
    model = local(x, y, kernel=kernel)
    assert model.summary["bandwidth"][0] == pytest.approx(alone, rel=0.25)
    assert np.isfinite(values(model, x)).all()
    assert values(model, [500]) == pytest.approx(7)
    assert np.isnan(values(model, [-3, 3, 250, 500.01, 600])).all()


@pytest.mark.parametrize("kernel", WINDOWS)
def test_ties_leave_a_curve_between_their_levels(kernel):
    x = np.repeat(np.arange(6.0), 50)
    y = np.cos(2 * x) + np.random.default_rng(6).normal(0, 0.1, len(x))
    assert np.abs(values(local(x, y, kernel=kernel), np.linspace(0, 5, 41))).max() < 1.2


@pytest.mark.parametrize("kernel", WINDOWS)
@pytest.mark.parametrize("degree", [0, 1, 3])
def test_thin_windows_give_no_wild_value(degree, kernel):
    rng = np.random.default_rng(7)
    x, y = rng.random(60), rng.normal(50, 1, 60)
    found = values(
        local(x, y, degree=degree, kernel=kernel, bandwidth=0.03), np.arange(-1, 2, 1e-3)
    )
    assert np.isfinite(found).any()
    assert np.isnan(found[:700]).all()
    assert np.nanmax(np.abs(found - 50)) < 20


def test_priestley_chao_shares_spacings_among_ties():
    rng = np.random.default_rng(8)
    levels = np.sort(rng.random(150))
    x, y, at = np.repeat(levels, 2), rng.normal(10, 1, 300), np.linspace(0.1, 0.9, 9)
    model = fit(x, y, smoother="priestley-chao", kernel="tricube", bandwidth=0.1, **PLAIN)
    spacing = np.repeat(np.diff(levels, prepend=levels[0]), 2) / 2
    rows, smoother = (
        spacing * 70 / 81 * window("tricube", (p[:, None] - x)[..., None] / 0.1) / 0.1
        for p in (at, x)
    )
    freedom = len(y) - 2 * np.trace(smoother) + (smoother**2).sum()
    sigma = np.linalg.norm(y - smoother @ y) / np.sqrt(freedom)
    curve = model.curve(at, **TEXTBOOK)
    assert curve["fit"] == pytest.approx(rows @ y, rel=1e-9)
    assert curve["se"] == pytest.approx(sigma * np.linalg.norm(rows, axis=1), rel=1e-7)
    assert np.isnan(values(model, [-0.09, 1.5])).all()


@pytest.mark.parametrize("side", [20, 75])
def test_priestley_chao_takes_a_grid_and_nothing_else(side):
    x = np.array(list(itertools.product(np.linspace(0, 1, side), np.linspace(0, 2, side))))
    y = np.random.default_rng(side).normal(np.cos(x).sum(axis=1), 0.3)
    at = np.array([[0.4, 1.1]])
    options = {"smoother": "priestley-chao", "kernel": "epanechnikov", "bandwidth": 0.3}
    volumes = (x > 0).all(axis=1) * 2 / (side - 1) ** 2
    expected = volumes * 2 / np.pi * window("epanechnikov", (x - at) / 0.3) / 0.09 @ y
    assert values(fit(x, y, **options), at) == pytest.approx(expected, rel=1e-9)
    with pytest.raises(Refused, match="full grid"):
        fit(x[1:], y[1:], **options)


def test_options_that_do_not_apply_are_refused():
    x, y = dense.sample(9, 50)
    with pytest.raises(Refused, match="matern32"):
        local(x, y, kernel="matern32")
    with pytest.raises(Refused, match="gamma"):
        local(x, y, gamma=1)
