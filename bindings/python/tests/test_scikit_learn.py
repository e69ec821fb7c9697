"""Smoother as a scikit-learn regressor."""

import inspect
import pickle

import numpy as np
import pytest
from lissom import Smoother
from lissom._options import BAND_OPTIONS, FIT_OPTIONS, BandOptions
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks


def test_check_estimator():
    excused = {"check_sample_weight_equivalence_on_dense_data": "weights are precisions"}
    estimator_checks.check_estimator(Smoother(), expected_failed_checks=excused, on_skip=None)


@pytest.mark.parametrize(
    "name",
    [
        "complex_data",
        "dtype_object",
        "estimators_empty_data_messages",
        "supervised_y_2d",
        "n_features_in",
        "n_features_in_after_fitting",
        "fit2d_predict1d",
        "requires_y_none",
    ],
)
def test_checks_that_the_tag_no_validation_skips(name):
    """All but check_fit1d, which demands that a flat x be refused."""

    class Validating(Smoother):
        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.no_validation = False
            return tags

    getattr(estimator_checks, f"check_{name}")("Smoother", Validating(bandwidth=1, gamma=1))


def test_signature_and_help_follow_the_table():
    assert set(inspect.signature(Smoother).parameters) == {*FIT_OPTIONS, "by"}
    assert set(BandOptions.__annotations__) == set(BAND_OPTIONS)
    assert all(f"{name} : " in Smoother.__doc__ for name in FIT_OPTIONS)
    assert all(f"{name} : " in Smoother.band.__doc__ for name in BAND_OPTIONS)
    assert repr(Smoother(kernel="rbf")) == "Smoother(kernel='rbf')"


def test_grid_search_over_a_pipeline_with_missing_values(sample):
    x, y = sample
    x[3], y[7] = np.nan, np.nan
    pipeline = make_pipeline(StandardScaler(), Smoother(gamma=10))
    search = GridSearchCV(pipeline, {"smoother__bandwidth": [0.4, 50]}, error_score="raise")
    assert search.fit(x[:, None], y).best_params_ == {"smoother__bandwidth": 0.4}
    assert search.best_score_ > 0.8


def test_a_pickle_gives_the_same_bits_without_the_rows(sample):
    x, y = sample
    model = Smoother("lssvm").fit(x, y)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_equal(copy.band(), model.band())
    np.testing.assert_equal(copy.residuals(x, y), model.residuals())
    np.testing.assert_equal(clone(copy).fit(x, y).predict(x), model.predict(x))
    with pytest.raises(ValueError, match="give X and y"):
        copy.residuals()
