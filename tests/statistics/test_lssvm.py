"""LS-SVM on every path against its dense definition."""

import dense
import numpy as np
import pytest

from bench.library import fit

KERNELS = ["gauss", "rbf", "gauss4", "linear", "matern32", "matern52"]
TEXTBOOK = {"interval": "pointwise", "bias": "none"}
PLAIN = {"smoother": "lssvm", "variance": "constant", "correlation": "none"}


def check(x, y, at, h, gamma, kernel="gauss", w=None, tolerance=1e-6):
    model = fit(x, y, w, kernel=kernel, bandwidth=h, gamma=gamma, **PLAIN)
    curve = model.curve(at, **TEXTBOOK)
    both = dense.lssvm_rows(x, np.r_[at, x], h, gamma, kernel, w)
    rows, smoother = both[: len(at)], both[len(at) :]
    w = np.ones(len(y)) if w is None else w
    freedom = len(y) - 2 * np.trace(smoother) + w @ smoother**2 @ (1 / w)
    sigma = np.sqrt(w @ (y - smoother @ y) ** 2 / freedom)
    assert np.abs(curve["fit"] - rows @ y).max() < tolerance * y.std()
    assert curve["se"] == pytest.approx(sigma * np.sqrt(rows**2 @ (1 / w)), rel=10 * tolerance)
    assert model.summary["df"] == pytest.approx(np.trace(smoother), rel=10 * tolerance)
    return model


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("inputs", [1, 2, 3, 5])
def test_every_kernel_with_weights(kernel, inputs):
    x, y = dense.sample(inputs, 700, inputs, skew=2)
    rng = np.random.default_rng(0)
    h = np.linspace(0.15, 0.3, inputs) * inputs
    check(x, y, rng.random((40, inputs)), h, 30, kernel, rng.lognormal(3, 1, len(y)))


@pytest.mark.parametrize("seed", range(24))
def test_random_problems_also_in_gaps_and_outside(seed):
    rng = np.random.default_rng([7, seed])
    inputs = 1 + seed % 3
    x, y = dense.sample(seed, int(rng.choice([20, 300, 1500])), inputs, rng.choice([1, 4]))
    x[:, 0] += 0.5 * (x[:, 0] > 0.6)
    x = np.round(x, 2) if seed % 4 == 0 else x
    h = np.exp(rng.uniform(np.log(0.01 * inputs**2), np.log(2), inputs))
    check(x, y, rng.uniform(-0.2, 1.7, (50, inputs)), h, 10 ** rng.uniform(-1, 4))


@pytest.mark.parametrize("inputs", [1, 2])
def test_more_rows_than_are_kept_exactly(inputs):
    x, y = dense.sample(1, 5200, inputs, skew=2)
    at = np.random.default_rng(2).random((30, inputs))
    curve = fit(x, y, bandwidth=0.03 * inputs**3, gamma=20, **PLAIN).curve(at, interval="none")
    expected = dense.lssvm_rows(x, at, 0.03 * inputs**3, 20) @ y
    assert np.abs(curve["fit"] - expected).max() < 1e-6 * y.std()


@pytest.mark.parametrize("kernel", ["matern32", "matern52"])
def test_matern_beyond_the_dense_limit_is_close_and_says_so(kernel):
    x, y = dense.sample(1, 5200)
    at = np.linspace(0, 1, 50)[:, None]
    model = fit(x, y, kernel=kernel, bandwidth=0.3, gamma=10, **PLAIN)
    curve = model.curve(at, **TEXTBOOK)
    expected = dense.lssvm_rows(x, at, 0.3, 10, kernel) @ y
    assert np.abs((curve["fit"] - expected) / curve["se"]).max() < 0.01
    assert "approximation" in model.summary


def test_copies_of_rows_are_weights():
    """Forty thousand rows on the summary's path equal a hundred on the exact one."""
    x, y = dense.sample(3, 100)
    many = fit(np.tile(x, (400, 1)), np.tile(y, 400), bandwidth=0.1, gamma=2, **PLAIN)
    assert many.curve(x)["fit"] == pytest.approx(dense.lssvm_rows(x, x, 0.1, 800) @ y, abs=1e-6)


@pytest.mark.parametrize("name", ["reml", "loo", "gcv"])
@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_tuning_reports_its_criterion_and_no_neighbour_is_better(name, inputs):
    x, y = dense.sample(11, 150, inputs)
    summary = fit(x, y, tune=name, **PLAIN).summary

    def deviance(h, gamma):
        if name == "reml":
            return dense.reml(x, y, h, gamma)
        return len(y) * np.log(dense.criterion(name, dense.lssvm_rows(x, x, h, gamma), y))

    h, gamma, value = (
        np.array(summary["bandwidth"]),
        summary["gamma"],
        summary["criterion"]["value"],
    )
    found = deviance(h, gamma)
    assert (value if name == "reml" else len(y) * np.log(value)) == pytest.approx(found, abs=1e-2)
    for step in np.exp(np.random.default_rng(0).normal(0, 0.3, (30, inputs + 1))):
        assert deviance(h * step[1:], gamma * step[0]) > found - 0.3


def test_weighted_leave_one_out_on_cells_and_ties():
    x, y = dense.sample(5, 1200)
    x, w = np.round(x, 3), np.random.default_rng(1).lognormal(0, 1, 1200)
    summary = fit(x, y, w, bandwidth=0.1, gamma=9, tune="loo", **PLAIN).summary
    expected = dense.criterion("loo", dense.lssvm_rows(x, x, 0.1, 9, w=w), y, w)
    assert summary["criterion"]["value"] == pytest.approx(expected, rel=1e-6)


def test_shared_bandwidths_follow_the_spreads():
    x, y = dense.sample(2, 200, 2)
    x *= [1, 1000]
    h = np.array(fit(x, y, bandwidths="shared", **PLAIN).summary["bandwidth"]) / x.std(axis=0)
    assert h[0] == pytest.approx(h[1])


@pytest.mark.parametrize(("rows", "cycles"), [(300, 25), (3000, 90), (200_000, 150)])
def test_a_fast_wiggle_is_not_taken_for_noise(rows, cycles):
    rng = np.random.default_rng(rows)
    x = rng.random(rows)
    truth = np.sin(2 * np.pi * cycles * x)
    curve = fit(x, truth + rng.normal(0, 0.3, rows), **PLAIN).curve(x[:300], interval="none")
    assert np.std(curve["fit"] - truth[:300]) < 0.25


def test_a_far_point_does_not_flatten_the_rest():
    x, y = dense.sample(4, 20_000)
    near = fit(x, y, **PLAIN).curve(x[:50])
    far = fit(np.r_[x, [[1e6]]], np.r_[y, 0], **PLAIN).curve(x[:50])
    assert np.abs((far["fit"] - near["fit"]) / near["se"]).max() < 1


def test_data_without_noise():
    x = np.linspace(0, 1, 400)
    assert fit(x, 0 * x + 7, **PLAIN).curve(x)["upper"] == pytest.approx(7, abs=1e-12)
    assert fit(x, 3 * x - 1, **PLAIN).curve(x)["fit"] == pytest.approx(3 * x - 1, abs=1e-4)
    assert fit(x, np.sin(9 * x), **PLAIN).curve(x)["fit"] == pytest.approx(np.sin(9 * x), abs=1e-4)


@pytest.mark.parametrize(("inputs", "gamma"), [(2, 1), (2, 1e4), (3, 1e3)])
def test_wide_products_are_exact_far_outside(inputs, gamma):
    """These take a product basis, whose sums come from moments."""
    x, y = dense.sample(5, 1300, inputs, skew=2)
    at = np.random.default_rng(0).uniform(-0.7, 1.7, (50, inputs))
    check(x, y, at, np.linspace(0.5, 1.9, inputs), gamma, w=1 + x[:, 0], tolerance=3e-7)


@pytest.mark.parametrize(("inputs", "kernel"), [(2, "gauss"), (3, "gauss"), (2, "gauss4")])
def test_reml_on_cells_and_points_ends_at_the_dense_minimum(inputs, kernel):
    """Skewed rows crowd some cells, and leave others their points."""
    x, y = dense.sample(4, 900, inputs, skew=2.5)
    summary = fit(x, y, kernel=kernel, **PLAIN).summary
    found = np.r_[summary["bandwidth"], summary["gamma"]]
    least = dense.reml(x, y, found[:-1], found[-1], kernel)
    assert summary["criterion"]["value"] == pytest.approx(least, abs=1e-3)
    for step in np.r_[np.eye(inputs + 1), -np.eye(inputs + 1)]:
        moved = found * 1.1**step
        assert dense.reml(x, y, moved[:-1], moved[-1], kernel) > least - 0.1


@pytest.mark.parametrize(("rows", "inputs", "seed"), [(100, 3, 0), (1500, 2, 4), (7000, 2, 2)])
def test_a_flat_fit_keeps_wide_bandwidths_and_the_error_of_a_mean(rows, inputs, seed):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    model = fit(x, rng.normal(size=rows))
    assert min(model.summary["bandwidth"]) > 0.25
    assert np.median(model.curve(x[:20], interval="pointwise")["se"]) < 2 / np.sqrt(rows)
