"""What must not matter: units, origin, row order, threads, and a trip through a file."""

import dense
import numpy as np
import pytest

from bench.library import fit, load

MODELS = {
    "default": (300, 1, {}),
    "many rows": (400_000, 1, {}),
    "loo": (300, 1, {"tune": "loo"}),
    "matern": (300, 1, {"kernel": "matern32"}),
    "linear": (300, 2, {"kernel": "linear"}),
    "surface": (6000, 2, {}),
    "dense": (250, 4, {}),
}
OTHER_MODELS = {
    "noise": (3000, 1, {"robust": "myriad", "variance": "varying", "correlation": "serial"}),
    "cv": (400, 1, {"tune": "cv"}),
    "robust-cv": (200, 1, {"tune": "robust-cv"}),
    "block-cv": (400, 1, {"tune": "block-cv"}),
    "annealed": (200, 2, {"smoother": "lssvm", "search": "csa"}),
    "additive": (120_000, 3, {"additive": "true"}),
    "local-poly": (400_000, 1, {"smoother": "local-poly"}),
    "nadaraya-watson": (2000, 2, {"smoother": "nadaraya-watson", "kernel": "epanechnikov"}),
    "priestley-chao": (3000, 1, {"smoother": "priestley-chao"}),
}
ALL_MODELS = MODELS | OTHER_MODELS


@pytest.mark.parametrize(("rows", "inputs", "options"), MODELS.values(), ids=MODELS)
def test_units_origin_and_order(rows, inputs, options):
    x, y = dense.sample(0, rows, inputs)
    scale, order = np.geomspace(1e-9, 1e7, inputs), np.random.default_rng(0).permutation(rows)
    plain = fit(x, y, **options).curve(x[:40])
    moved = fit((x[order] + 50) * scale, 1e12 * y[order] - 3e13, **options)
    curve = moved.curve((x[:40] + 50) * scale)
    for name in ("fit", "lower", "upper"):
        assert np.abs(((curve[name] + 3e13) / 1e12 - plain[name]) / plain["se"]).max() < 0.02


@pytest.mark.parametrize(("rows", "inputs", "options"), ALL_MODELS.values(), ids=ALL_MODELS)
def test_threads_and_saving_change_no_bit(rows, inputs, options):
    x, y = dense.sample(1, rows, inputs)
    model = fit(x, y, threads=1, **options)
    others = (fit(x, y, threads=3, **options), load(model.save(), threads=2))
    for band in ({}, {"bias": "none", "level": 0.8}):
        expected = model.curve(threads=1, **band)
        for other in others:
            for name, values in other.curve(threads=2, **band).items():
                np.testing.assert_array_equal(values, expected[name])
            assert other.summary == model.summary


def test_a_saved_model_does_not_grow_with_the_rows():
    assert len(fit(*dense.sample(2, 1_000_000)).save()) < 200_000


def test_rows_that_do_not_count_change_nothing():
    x, y = dense.sample(3, 200)
    model = fit(np.r_[x[:, 0], np.nan, 9, 9], np.r_[y, 1, np.nan, 99], np.r_[np.ones(202), 0])
    assert (model.summary["rows"], model.summary["dropped"]) == (200, 3)
    assert model.curve()["upper"] == pytest.approx(fit(x, y).curve()["upper"], abs=1e-9)
