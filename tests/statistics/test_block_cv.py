"""Block cross-validation against refits without each block."""

import dense
import numpy as np
import pytest
from scipy.signal import lfilter

from bench.library import Refused, fit, load

BLOCKS = {"smoother": "lssvm", "tune": "block-cv"}


def series(seed, rows, rho):
    x = np.linspace(0, 1, rows)
    noise = lfilter(
        [0.3 * np.sqrt(1 - rho**2)], [1, -rho], np.random.default_rng(seed).normal(size=rows)
    )
    return x, np.sin(6 * x) + noise


def refit_errors(x, y, w, lag, predict):
    rank = np.unique(x[:, 0], return_inverse=True)[1]
    kept = np.abs(rank - rank[:, None]) > lag
    return np.sqrt(w) * (y - [predict(x[k], y[k], w[k], at) for k, at in zip(kept, x, strict=True)])


def tied_sample(inputs):
    x, y = dense.sample(0, 120, inputs)
    x[:, 0] = x[:, 0].round(2)
    return x, y, np.random.default_rng(1).uniform(0.5, 3, 120)


@pytest.mark.parametrize(("inputs", "lag"), [(1, 0), (1, 5), (2, 3), (4, 2)])
@pytest.mark.parametrize(("loss", "power"), [("mse", 2), ("mae", 1)])
def test_lssvm_equals_its_refits(inputs, lag, loss, power):
    x, y, w = tied_sample(inputs)
    h = 0.15 * inputs
    errors = refit_errors(
        x, y, w, lag, lambda x, y, w, at: dense.lssvm_rows(x, at[None], h, 20, w=w)[0] @ y
    )
    model = fit(x, y, w, bandwidth=h, gamma=20, lag=lag, loss=loss, **BLOCKS)
    assert model.summary["criterion"]["value"] == pytest.approx(np.mean(abs(errors) ** power), 1e-5)


def test_an_additive_model_equals_its_refits():
    def predict(x, y, w, at):
        every = np.r_[x, at[None]]
        k = sum(dense.kernel_matrix("gauss", column, column, 0.3) for column in every.T)
        system = np.block(
            [[k[:-1, :-1] + np.diag(1 / (20 * w)), np.ones((len(y), 1))], [np.ones(len(y)), 0]]
        )
        return np.r_[k[-1, :-1], 1] @ np.linalg.solve(system, np.r_[y, 0])

    x, y, w = tied_sample(3)
    model = fit(x, y, w, additive="true", bandwidth=0.3, gamma=20, lag=3, **BLOCKS)
    expected = np.mean(refit_errors(x, y, w, 3, predict) ** 2)
    assert model.summary["criterion"]["value"] == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_a_local_polynomial_equals_its_refits(degree):
    def predict(x, y, w, at):
        t = (x[:, 0] - at) / 0.08
        return np.polyfit(t, y, degree, w=np.sqrt(w * np.exp(-t * t / 2)))[-1]

    x, y, w = tied_sample(1)
    model = fit(
        x, y, w, smoother="local-poly", degree=degree, bandwidth=0.08, tune="block-cv", lag=4
    )
    expected = np.mean(refit_errors(x, y, w, 4, predict) ** 2)
    assert model.summary["criterion"]["value"] == pytest.approx(expected, 1e-6)


def test_running_sums_are_close_to_the_definition():
    x, y = series(0, 6000, 0.9)
    offsets = np.arange(-900, 901)
    window = np.exp(-((offsets / 5999 / 0.02) ** 2) / 2)
    squares = [
        np.mean((y - np.convolve(y, k, "same") / np.convolve(y * 0 + 1, k, "same")) ** 2)
        for k in (window, window * (abs(offsets) > 25))
    ]
    model = fit(x, y, smoother="nadaraya-watson", bandwidth=0.02, tune="block-cv", lag=25)
    found = model.summary["criterion"]["value"]
    assert found - squares[0] == pytest.approx(squares[1] - squares[0], 0.1)


@pytest.mark.parametrize(
    ("rows", "smoother"), [(400, "lssvm"), (400, "local-poly"), (8000, "lssvm")]
)
def test_correlation_is_not_taken_for_the_curve(rows, smoother):
    x, y = series(1, rows, 0.7)
    model = fit(x, y, smoother=smoother, tune="block-cv")
    assert 2 <= model.summary["lag"] <= 30
    assert model.summary["df"] < 0.5 * fit(x, y, smoother=smoother, tune="loo").summary["df"]
    assert np.std(model.curve(x, interval="none")["fit"] - np.sin(6 * x)) < 0.15


def test_a_search_on_runs_ends_at_the_minimum_of_the_reported_value():
    random = np.random.default_rng(8)
    x = np.sort(random.random(40000))
    y = np.sin(9 * x) + np.convolve(random.normal(0, 0.1, len(x) + 7), np.ones(8), "valid")
    given = {"smoother": "local-poly", "tune": "block-cv", "lag": 8, "correlation": "none"}
    tuned = fit(x, y, **given).summary
    for factor in (0.85, 1.18):
        other = fit(x, y, bandwidth=factor * tuned["bandwidth"][0], **given).summary
        assert tuned["criterion"]["value"] < other["criterion"]["value"]


def test_order_ties_and_threads_change_nothing():
    x, y = series(2, 200, 0.7)
    model = fit(x, y, threads=1, **BLOCKS)
    order = np.random.default_rng(0).permutation(400) % 200
    assert fit(x[order], y[order], **BLOCKS).summary["lag"] == model.summary["lag"]
    assert fit(x, y, threads=3, **BLOCKS).summary == model.summary
    assert load(model.save()).text == model.text


def test_outliers_do_not_hide_the_lag():
    x, y = series(1, 400, 0.8)
    y[::37] += 100
    assert fit(x, y, robust="hampel", **BLOCKS).summary["lag"] > 1


def test_where_a_lag_applies():
    x, y = series(0, 50, 0.5)
    assert fit(x, y, correlation="serial", lag=2).summary["criterion"]["name"] == "block-cv"
    assert "lag" not in fit(x, y, tune="loo").summary
    for options in ({"lag": 2}, {"lag": 2, "tune": "loo"}, {"lag": 25, "tune": "block-cv"}):
        with pytest.raises(Refused, match="lag"):
            fit(x, y, **options)
