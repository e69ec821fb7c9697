"""Critical values for several inputs, against known constants and the process's own maximum."""

import dense
import numpy as np
import pytest
from scipy.stats import qmc

from bench.library import fit

PLAIN = {"variance": "constant", "correlation": "none"}


def tube_of(x, y, w=None, asked=None, **options):
    model = fit(x, y, w, **PLAIN, **options)
    model.curve(x[:1], **({"bias": "none"} if asked is None else asked))
    return model.summary["tube"]


def box_points(x, count):
    spread = qmc.Sobol(x.shape[1], seed=0).random(count)
    return x.min(axis=0) + np.ptp(x, axis=0) * np.clip(1.2 * spread - 0.1, 0, 1)


def coverage(rows, tube, draws=4000):
    rng = np.random.default_rng(0)
    unit = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
    largest = np.abs(unit @ rng.standard_normal((rows.shape[1], draws), np.float32)).max(axis=0)
    scale = np.sqrt(rng.chisquare(tube["nu"], draws) / tube["nu"])
    return np.mean(largest / scale < tube["critical"])


@pytest.mark.parametrize(
    ("side", "inputs", "h", "known"),
    [
        (100, 1, 0.05, {"kappa0": 19.618, "zeta0": 2}),
        (15, 2, 0.15, {"kappa0": 40.587, "zeta0": 25.483, "kappa2": -40.587, "m0": 6.2832}),
    ],
)
def test_nadaraya_watson_on_a_grid(side, inputs, h, known):
    x = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * inputs), axis=-1).reshape(-1, inputs)
    y = np.random.default_rng(0).normal(size=len(x))
    tube = tube_of(x, y, smoother="nadaraya-watson", kernel="gauss", bandwidth=h / np.sqrt(2))
    assert {key: tube[key] for key in known} == pytest.approx(known, rel=2e-3)
    assert tube.get("zeta1", 0) == pytest.approx(0, abs=0.02)
    assert tube["nu"] == pytest.approx([88.141, 207.29][inputs - 1], rel=1e-4)
    assert tube["critical"] == pytest.approx([3.2076, 3.5405][inputs - 1], abs=1e-3)


@pytest.mark.parametrize(
    "h",
    [
        [0.3, 0.3],
        [0.2, 1e4],
        [1e6, 1e6],
        [0.5, 0.5, 0.5],
        [0.2, 0.3, 1e3],
        [0.2, 5, 1e6],
        [0.2, 30, 30, 30],
        [0.3, 0.5, 5, 30, 30],
    ],
    ids=str,
)
def test_critical_value_holds_the_maximum(h):
    x, y = dense.sample(1, 120, len(h))
    tube = tube_of(x, y, smoother="lssvm", bandwidth=h, gamma=50)
    assert tube["simulated"] == (len(h) > 3)
    assert 0.935 < coverage(dense.lssvm_rows(x, box_points(x, 4096), h, 50), tube) < 0.968


@pytest.mark.parametrize("inputs", [2, 3, 4])
def test_a_slope_has_its_own_critical_value(inputs):
    x, y = dense.sample(2, 120, inputs)
    h, at, step = [0.3, 0.5, 5, 30][:inputs], box_points(x, 4096), 1e-4 * np.eye(inputs)[0]
    asked = {"bias": "none", "deriv": 1}
    tube = tube_of(x, y, asked=asked, smoother="lssvm", bandwidth=h, gamma=50)
    rows = dense.lssvm_rows(x, at + step, h, 50) - dense.lssvm_rows(x, at - step, h, 50)
    assert 0.93 < coverage(rows, tube) < 0.968


@pytest.mark.parametrize(
    ("rows", "h", "within"),
    [(150, 0.1, 1e-6), (150, 0.6, 1e-6), (700, 0.2, 2e-3), (700, 0.03, 0.05)],
)
def test_nu_is_satterthwaites(rows, h, within):
    x, y = dense.sample(3, rows, 2)
    w = np.random.default_rng(0).uniform(0.5, 2, rows)
    smoother = dense.lssvm_rows(x, x, h, 50, w=w) * np.sqrt(np.divide.outer(w, w))
    m = (np.eye(rows) - smoother) @ (np.eye(rows) - smoother).T
    tube = tube_of(x, y, w, smoother="lssvm", bandwidth=h, gamma=50)
    assert tube["nu"] == pytest.approx(np.trace(m) ** 2 / np.sum(m * m), rel=within)


@pytest.mark.parametrize("inputs", [2, 3, 5])
def test_critical_value_ignores_units_order_and_threads(inputs):
    x, y = dense.sample(4, 150, inputs)
    unit = 10.0 ** np.arange(-2, inputs - 2)

    def critical(x, y, threads):
        return tube_of(x, y, asked={"threads": threads}, smoother="lssvm")["critical"]

    assert critical(x, y, 1) == critical(x, y, 3)
    assert critical((x[::-1] + 100) * unit, y[::-1], 1) == pytest.approx(
        critical(x, y, 1), abs=1e-3
    )
