"""Criteria against refits by brute force, searches against grids, and what tuning refuses."""

import dense
import numpy as np
import pytest

from bench.library import Refused, fit

PLAIN = {"variance": "constant", "correlation": "none"}
LOCAL = {"smoother": "local-poly"}


def tuned(x, y, w=None, **options):
    return fit(x, y, w, **PLAIN, **options).summary


def value(x, y, w=None, **options):
    return tuned(x, y, w, **options)["criterion"]["value"]


def line_rows(x, at, h, w):
    design = np.c_[np.ones(len(x)), x - at[0]]
    weighted = design.T * w * np.exp(-(((x - at[0]) / h) ** 2).sum(axis=1) / 2)
    return np.linalg.solve(weighted @ design, weighted)[:1]


SMOOTHERS = {
    "lssvm": ({"gamma": 8}, lambda x, at, h, w: dense.lssvm_rows(x, at, h, 8, w=w)),
    "local-poly": ({}, line_rows),
}


def refit_errors(rows_of, x, y, w, h):
    """Each row's error under the fit to the rows at other inputs."""
    others = [(x != point).any(axis=1) for point in x]
    fitted = [rows_of(x[k], x[[i]], h, w[k])[0] @ y[k] for i, k in enumerate(others)]
    return np.sqrt(w) * (y - fitted)


def mean_loss(name, errors, x, y, w):
    if name != "huber":
        return np.mean(np.abs(errors) ** (2 if name == "mse" else 1))
    pilot = np.sqrt(w) * fit(x, y, w, smoother="lssvm", **PLAIN).residuals(x, y, w)["residual"]
    corner = 1.345 * 1.483 * np.median(np.abs(pilot - np.median(pilot)))
    size = np.abs(errors)
    return np.mean(np.where(size < corner, size**2 / 2, corner * (size - corner / 2)))


@pytest.mark.parametrize("loss", ["mse", "mae", "huber"])
@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("smoother", SMOOTHERS)
def test_a_fold_for_each_row_is_leave_one_out(smoother, inputs, loss):
    x, y = dense.sample(1, 50, inputs)
    w = np.random.default_rng(2).uniform(0.5, 3, 50)
    fixed, rows_of = SMOOTHERS[smoother]
    options = {"smoother": smoother, "bandwidth": 0.25, "loss": loss, **fixed}
    expected = mean_loss(loss, refit_errors(rows_of, x, y, w, 0.25), x, y, w)
    assert value(x, y, w, tune="cv", folds=50, **options) == pytest.approx(expected, rel=1e-5)
    assert value(x, y, w, tune="loo", **options) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("smoother", SMOOTHERS)
def test_tied_rows_are_held_out_together(smoother):
    x, y = dense.sample(3, 120)
    x, w = np.round(x, 1), np.ones(120)
    fixed, rows_of = SMOOTHERS[smoother]
    found = value(x, y, smoother=smoother, bandwidth=0.2, tune="cv", folds=11, **fixed)
    assert found == pytest.approx(np.mean(refit_errors(rows_of, x, y, w, 0.2) ** 2), rel=1e-5)


def test_three_folds_are_one_of_the_even_deals():
    x, y = dense.sample(4, 9)

    def cv(deal):
        held = [deal == fold for fold in range(3)]
        errors = [y[k] - dense.lssvm_rows(x[~k], x[k], 0.3, 8) @ y[~k] for k in held]
        return np.mean(np.concatenate(errors) ** 2)

    deals = [np.array([0, *rest]) for rest in np.ndindex((3,) * 8)]
    values = np.array([cv(deal) for deal in deals if list(np.bincount(deal)) == [3, 3, 3]])
    found = [value(x, y, bandwidth=0.3, gamma=8, tune="cv", folds=3, seed=s) for s in (1, 2, 3)]
    assert len(set(found)) > 1
    assert all(np.abs(values / one - 1).min() < 1e-6 for one in found)


@pytest.mark.parametrize("rows", [200, 8000])
@pytest.mark.parametrize(
    "options",
    [
        {"tune": "cv", **LOCAL},
        {"tune": "loo", "loss": "huber", **LOCAL},
        {"tune": "plugin", **LOCAL},
        {"search": "csa"},
    ],
    ids=str,
)
def test_order_units_and_threads_do_not_matter(options, rows):
    x, y = dense.sample(5, rows)
    first = tuned(x, y, threads=1, **options)
    for key in ("bandwidth", "criterion"):
        assert tuned(x, y, threads=3, **options)[key] == first[key]
    moved = tuned(1024 * x[::-1] + 7, 5 - y[::-1] / 300, **options)
    assert moved["df"] == pytest.approx(first["df"], rel=1e-3)


@pytest.mark.parametrize("search", ["auto", "csa"])
@pytest.mark.parametrize("name", ["gcv", "loo", "aicc"])
@pytest.mark.parametrize("inputs", [1, 2])
def test_searches_reach_the_best_of_a_grid(inputs, name, search):
    x, y = dense.sample(6, 60, inputs)
    widths = np.geomspace(0.05, 1, 24 if inputs == 1 else 7)
    best = min(
        dense.criterion(name, dense.lssvm_rows(x, x, widths[list(k)], gamma), y)
        for k in np.ndindex((len(widths),) * inputs)
        for gamma in np.geomspace(1, 1e3, 7)
    )
    assert value(x, y, tune=name, search=search) <= best + 1e-3 * abs(best)


@pytest.mark.parametrize("options", [{}, {"tune": "loo"}, {"tune": "gcv", **LOCAL}], ids=str)
def test_copied_rows_are_tuned_as_if_they_came_once(options):
    x, y = dense.sample(7, 100)
    thrice = tuned(np.tile(x, (3, 1)), np.tile(y, 3), **options)
    assert thrice["df"] == pytest.approx(tuned(x, y, **options)["df"], rel=0.02)


@pytest.mark.parametrize("name", ["loo", "cv"])
@pytest.mark.parametrize("kernel", ["gauss", "epanechnikov"])
@pytest.mark.parametrize("smoother", ["local-poly", "nadaraya-watson"])
def test_one_far_row_does_not_flatten_the_curve(smoother, kernel, name):
    x, y = dense.sample(8, 200)
    options = {"smoother": smoother, "kernel": kernel, "tune": name}
    with_far = tuned(np.append(x, 20), np.append(y, 1), **options)
    assert with_far["bandwidth"] == pytest.approx(tuned(x, y, **options)["bandwidth"], rel=0.5)


def test_loo_is_the_mean_over_the_rows_that_others_predict():
    x, y = dense.sample(8, 80)
    expected = np.mean(refit_errors(line_rows, x, y, np.ones(80), 0.1) ** 2)
    found = value(np.append(x, 20), np.append(y, 1), tune="loo", bandwidth=0.1, **LOCAL)
    assert found == pytest.approx(expected, rel=1e-6)


def test_the_plug_in_rule_nears_the_asymptotic_optimum():
    random = np.random.default_rng(9)
    x = random.random(50000)
    y = np.sin(2 * np.pi * x) + random.normal(0, 0.3, x.size)
    best = (0.3**2 / (2 * np.sqrt(np.pi) * x.size * (2 * np.pi) ** 4 / 2)) ** 0.2
    assert tuned(x, y, tune="plugin", **LOCAL)["bandwidth"] == pytest.approx([best], rel=0.05)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"tune": "gcv", "folds": 5}, "folds"),
        ({"tune": "cv", "folds": 31}, "folds"),
        ({"tune": "cv", "folds": 1}, "folds"),
        ({"tune": "aicc", "loss": "mae"}, "loss"),
        ({"tune": "cv", "loss": "cubic"}, "loss"),
        ({"tune": "plugin"}, "plugin"),
        ({"tune": "plugin", "degree": 2, **LOCAL}, "plugin"),
        ({"tune": "plugin", "search": "csa", **LOCAL}, "search"),
        ({"tune": "reml", **LOCAL}, "reml"),
        ({"search": "csa", "bandwidth": 1, "gamma": 1}, "search"),
    ],
)
def test_choices_that_do_not_apply_are_refused_by_name(options, word):
    with pytest.raises(Refused, match=word):
        tuned(*dense.sample(10, 30), **options)


@pytest.mark.parametrize("inputs", [1, 2])
def test_a_far_row_among_many_does_not_defeat_leave_one_out(inputs):
    (x, y), (_, truth) = dense.sample(0, 6000, inputs), dense.sample(0, 6000, inputs, noise=0)
    x[0] = 1e6
    curve = fit(x, y, tune="loo").curve(x[1:200], interval="none")
    assert np.std(curve["fit"] - truth[1:200]) < 0.05
