"""More than three inputs: the search, the fixed-size fit, the choice of kernel and the ranking."""

import dense
import numpy as np
import pytest

from bench.library import fit, load

PLAIN = {"smoother": "lssvm", "variance": "constant", "correlation": "none"}


def surface(x):
    return np.sin(3 * x[:, 0] * x[:, 1]) + 2 * (x[:, 2] - 0.5) ** 2


def sample(seed, rows, inputs, truth=surface, noise=0.2):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    return x, truth(x) + rng.normal(0, noise, rows)


def neighbours(h, gamma, step):
    """Each parameter moved each way, and then all along the ridge where they trade off."""
    for way in (np.exp(step), np.exp(-step)):
        yield from ((h * way ** (np.arange(len(h)) == j), gamma) for j in range(len(h)))
        yield h, gamma * way**3
        yield h * way, gamma * way**4


@pytest.mark.parametrize("kernel", ["gauss", "gauss4", "matern32", "matern52"])
def test_the_search_ends_at_a_minimum_of_the_dense_reml(kernel):
    x, y = sample(1, 200, 4)
    found = fit(x, y, kernel=kernel, **PLAIN).summary
    h, gamma = np.array(found["bandwidth"]), found["gamma"]
    best = dense.reml(x, y, h, gamma, kernel)
    assert found["criterion"]["value"] == pytest.approx(best, abs=1e-5)
    assert min(dense.reml(x, y, *near, kernel) for near in neighbours(h, gamma, 0.2)) > best - 0.3


def test_a_bandwidth_for_each_input_beats_a_shared_one():
    x, y = sample(2, 1300, 6, lambda x: surface(x) + np.cos(2 * x[:, 3:].sum(axis=1)))
    each, shared = (
        fit(x, y, bandwidths=way, **PLAIN).summary["criterion"]["value"]
        for way in ("each", "shared")
    )
    assert each < shared


@pytest.fixture(scope="module")
def large():
    x, y = sample(3, 5200, 6)
    return x, y, fit(x, y)


def test_a_fixed_size_fit_is_close_to_the_dense_posterior(large):
    x, y, model = large
    at = np.random.default_rng(4).random((50, 6))
    summary = model.summary
    assert summary["df"] < summary["approximation"]["rank"] < 1000
    assert f"{summary['approximation']['rank']} basis functions" in model.text
    h, gamma, kernel = np.array(summary["bandwidth"]), summary["gamma"], summary["kernel"]
    rows = dense.lssvm_rows(x, at, h, gamma, kernel)
    curve = model.curve(at, interval="pointwise", bias="none")
    assert np.abs((curve["fit"] - rows @ y) / curve["se"]).max() < 0.25
    assert curve["se"] == pytest.approx(0.2 * np.linalg.norm(rows, axis=1), rel=0.06)


def test_its_intervals_hold_new_rows_and_its_band_the_curve(large):
    at, new = sample(5, 4000, 6)
    rows, band = large[2].curve(at, interval="prediction"), large[2].curve(at)
    assert 0.935 < np.mean((rows["lower"] < new) & (new < rows["upper"])) < 0.965
    assert np.all((band["lower"] < surface(at)) & (surface(at) < band["upper"]))


def test_it_depends_on_neither_order_nor_threads_nor_saving(large):
    x, y, model = large
    curve = model.curve(x[:20], interval="pointwise")
    for same in (fit(x, y, threads=1), load(model.save())):
        assert np.array_equal(same.curve(x[:20], interval="pointwise")["upper"], curve["upper"])
        assert same.summary["relevance"] == model.summary["relevance"]
    moved = fit(1e3 * x[::-1] + 7, y[::-1]).curve(1e3 * x[:20] + 7, interval="pointwise")
    assert moved["upper"] == pytest.approx(curve["upper"], abs=1e-5)


def test_a_weak_input_that_few_rows_cannot_show_is_found():
    x, y = sample(6, 11000, 5, lambda x: surface(x) + 0.06 * x[:, 4])
    ends = fit(x, y).curve(np.array([[0.5] * 4 + [0], [0.5] * 4 + [1]]), interval="none")["fit"]
    assert ends[1] - ends[0] == pytest.approx(0.06, abs=0.035)


def test_rows_without_noise_show_no_pattern_of_noise():
    x, y = sample(10, 5100, 4, lambda x: x.sum(axis=1), 0)
    model = fit(x, y)
    assert model.summary["noise"] == {
        "variance": "constant",
        "correlation": "none",
        "robust": "none",
    }
    assert model.curve(x[:50] / 2, interval="none")["fit"] == pytest.approx(y[:50] / 2, abs=1e-4)


def test_outliers_among_many_rows_are_set_aside():
    x, y = sample(11, 5400, 4)
    y[::25] += 3
    model = fit(x, y)
    assert model.summary["noise"]["aside"] == pytest.approx(216, abs=10)
    assert np.mean(model.curve(x, interval="none")["fit"] - surface(x)) == pytest.approx(
        0, abs=0.02
    )


def test_a_named_fit_of_low_rank_stays_exact():
    x, y = sample(7, 5100, 4)
    model = fit(x, y, bandwidth=2.5, gamma=1e4, **PLAIN)
    assert "approximation" not in model.summary
    assert model.curve(x[:20], interval="none")["fit"] == pytest.approx(
        dense.lssvm_rows(x, x[:20], 2.5, 1e4) @ y, abs=1e-6 * y.std()
    )


def test_the_evidence_picks_a_rough_kernel_for_corners_only():
    corners = sample(8, 500, 4, lambda x: np.abs(x[:, 0] - 0.4) + np.abs(x[:, 1] - x[:, 2]), 0.01)
    waves = sample(
        8, 500, 4, lambda x: np.sin(5 * x[:, 0] + 3 * x[:, 1]) * np.cos(4 * x[:, 2]), 0.01
    )
    assert fit(*corners).summary["kernel"].startswith("matern")
    assert fit(*waves).summary["kernel"] == "gauss"


def test_relevance_is_the_total_effect_whatever_the_units():
    """For x2 + 2 x0 x3 on a centred cube, the variances of the two terms are as 3 to 1."""
    x, y = sample(9, 500, 4, lambda x: x[:, 2] + 2 * (x[:, 0] - 0.5) * (x[:, 3] - 0.5), 0.02)
    model = fit(x * [1e3, 1, 1e-3, 1], y)
    names = [each["name"] for each in model.summary["inputs"]]
    ranked = {each["name"]: each["share"] for each in model.summary["relevance"]}
    assert [ranked[name] for name in names] == pytest.approx([0.25, 0, 0.75, 0.25], abs=0.06)
    assert list(ranked.values()) == sorted(ranked.values(), reverse=True)
    assert f"%  {names[2]}\n" in model.text


@pytest.mark.parametrize("seed", [0, 1])
def test_a_supple_fit_sets_aside_the_outliers_and_not_half_of_the_rows(seed):
    """With little noise on a rough surface, a fit can pass through all the rows that it keeps."""
    rng = np.random.default_rng(seed)
    x = rng.random((400, 4))
    y = np.abs(x[:, 0] - x[:, 1]) + np.abs(np.sin(5 * x[:, 2] * x[:, 3]))
    y += 0.01 * rng.standard_t(5, 400) + 5 * (np.arange(400) < 12)
    assert 12 <= fit(x, y).summary["noise"]["aside"] <= 20
