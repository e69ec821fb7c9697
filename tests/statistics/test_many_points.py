"""The default curve at very many points, against the same points asked for a few at a time."""

import numpy as np
import pytest

from bench.library import fit

SHAPES = {
    "wave": lambda x: np.sin(9 * x),
    "cusp": lambda x: np.sqrt(np.abs(x - 0.37)) * 4,
    "line": lambda x: x,
}
REQUESTS = [{}, {"deriv": 1}, {"interval": "prediction"}, {"bias": "none"}]


def model_of(shape):
    rng = np.random.default_rng(5)
    x = rng.uniform(size=150) ** 2
    return fit(x, SHAPES[shape](x) + 0.1 * rng.normal(size=x.size))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("asked", REQUESTS)
def test_many_points_agree_with_few(shape, asked):
    model = model_of(shape)
    at = np.random.default_rng(6).normal(0.4, 0.4, size=20000)
    at[:4] = [np.nan, -50, 1e9, 3]
    many, few = model.curve(at, **asked), model.curve(at[:1500], **asked)
    assert np.isnan(many["fit"][0])
    for column in ("fit", "se"):
        gap = np.abs(many[column][1:1500] - few[column][1:])
        assert np.all(gap <= 0.003 * few["se"][1:])


def test_a_point_does_not_depend_on_its_neighbours():
    model = model_of("cusp")
    at = np.linspace(-0.1, 1.1, 301)
    order = np.random.default_rng(7).permutation(at.size)
    rising, mixed = model.curve(at), model.curve(at[order])
    for column in ("fit", "se"):
        np.testing.assert_array_equal(rising[column][order], mixed[column])
    np.testing.assert_array_equal(model.curve(at, interval="none")["fit"], rising["fit"])
