"""A Python function as the smoother."""

import pickle

import lissom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal


def kernel_mean(design, at):
    distances = (at[:, None] - design.x) / design.bandwidth
    weights = design.weights * np.exp(-0.5 * (distances**2).sum(axis=2))
    with np.errstate(invalid="ignore"):
        return weights / weights.sum(axis=1, keepdims=True)


def test_it_matches_the_built_in_smoother(plane):
    x, y = plane
    own, built_in = (
        lissom.Smoother(smoother, bandwidth=[0.1, 0.3]).fit(x, y, 1 + x[:, 0])
        for smoother in (kernel_mean, "nadaraya-watson")
    )
    assert_allclose(own.predict(x), built_in.predict(x), atol=1e-6)


def test_it_is_tuned_saved_and_pickled(sample, tmp_path):
    model = lissom.Smoother(kernel_mean).fit(*sample)
    built_in = lissom.Smoother("nadaraya-watson").fit(*sample)
    assert_allclose(model.summary()["bandwidth"], built_in.summary()["bandwidth"], rtol=0.02)
    assert_equal(pickle.loads(pickle.dumps(model)).band(), model.band())
    model.save(tmp_path / "model.json")
    assert_equal(lissom.load(tmp_path / "model.json", kernel_mean).band(), model.band())
    with pytest.raises(ValueError, match="plug-in 'kernel_mean'"):
        lissom.load(tmp_path / "model.json")


def test_the_cache_belongs_to_one_design(sample):
    repeats = []

    def caching(design, at):
        repeats.append(bool(design.cache))
        assert design.cache.setdefault("bandwidth", design.bandwidth[0]) == design.bandwidth[0]
        return kernel_mean(design, at)

    lissom.Smoother(caching).fit(*sample).band()
    assert set(repeats) == {True, False}


@pytest.mark.parametrize("by", [None, "half"])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_its_exception_reaches_the_caller(sample, error, by):
    def failing(design, at):
        raise error("mine")

    x, y = sample
    with pytest.raises(error, match="mine"):
        lissom.Smoother(failing, by=by).fit({"x": x, "half": x > 5}, y)


def test_a_wrong_shape_is_refused(sample):
    with pytest.raises(ValueError, match=r"returned shape \(120,\)"):
        lissom.Smoother(lambda design, at: design.weights).fit(*sample)


def test_groups_are_pickled_with_it(sample):
    x, y = sample
    model = lissom.Smoother(kernel_mean, bandwidth=1, by="half").fit({"x": x, "half": x > 5}, y)
    assert_equal(pickle.loads(pickle.dumps(model)).band(), model.band())
