"""The scikit-learn estimator."""

import os
import warnings
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from lissom._columns import Data, arguments_of, is_dask, label_of
from lissom._files import write_whole
from lissom._library import Array
from lissom._model import Model, Result, Summary
from lissom._options import BAND_OPTIONS, FIT_OPTIONS, BandOptions, describe
from lissom._plugin import RowFunction
from lissom._rows import Rows, Table
from lissom._score import Squares, r_squared, squares_of
from lissom._times import times_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Columns = dict[str, NDArray[Any]]
Source = str | os.PathLike[str] | RowFunction

_FLAGS = ("outside", "unsupported", "aside")


@dataclass(repr=False, eq=False)
class Smoother(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Nonparametric regression with a band that holds the whole curve.

    An option left at None takes the default that is given below. `smoother` may also be a function
    `f(design, at)` that returns a linear smoother's weights: see `Design`.

    Parameters
    ----------
    {options}
    by : str, optional
        The column of X that labels groups, each of which gets a fit of its own.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : array of str
        Their names, if they had any.
    """

    smoother: Source | None = None
    _: KW_ONLY
    kernel: str | None = None
    additive: bool | None = None
    degree: int | None = None
    bandwidth: ArrayLike | None = None
    gamma: float | None = None
    bandwidths: str | None = None
    tune: str | None = None
    folds: int | None = None
    lag: int | None = None
    loss: str | None = None
    search: str | None = None
    variance: str | None = None
    correlation: str | None = None
    robust: str | None = None
    robust_constant: float | None = None
    time_unit: str | None = None
    seed: int | None = None
    threads: int | None = None
    by: str | None = None

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Tune and fit. Rows with a missing value are dropped.

        X is one column or several, of numbers or dates: an array, a list, a series, a frame or a
        dict. Weights are precisions: a row's noise variance is sigma^2 / weight.

        Dask arrays and frames stay where they are: workers summarise their partitions.
        """
        options = {name: getattr(self, name) for name in FIT_OPTIONS}
        if _has_dask(X, y, sample_weight):
            if self.by is not None:
                raise ValueError(
                    "option 'by' needs the rows in memory: compute() them, or fit each group's "
                    "rows in turn"
                )
            from lissom import _dask

            return self._adopt(*_dask.fit(X, y, sample_weight, options), None)
        table = Table(X)
        by = None if self.by is None else str(self.by)
        rows = table.to_fit(by).with_response(y, sample_weight)
        model = _fit(rows, options)
        for cause in model.failures().values():
            warnings.warn(f"no fit: {cause}", RuntimeWarning, stacklevel=2)
        return self._adopt(model, table.names, rows)

    def predict(self, X: Data) -> Data:
        """The curve at the rows of X; NaN where an input is missing or the data give no support.

        It is a NumPy array, but a lazy array for a Dask array and a lazy series for a Dask frame.
        """
        if _has_dask(X):
            from lissom import _dask

            return _dask.predict(self._for_workers(), X)
        return self._predict(self._points(X))

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """R^2 over the rows that have no missing value."""
        if _has_dask(X, y, sample_weight):
            from lissom import _dask

            return r_squared(_dask.squares(self._for_workers(), X, y, sample_weight))
        return r_squared([self._squares(self._points(X).with_response(y, sample_weight))])

    def band(self, X: Data = None, **options: Unpack[BandOptions]) -> Columns:
        """The curve and its band at the rows of X, or on a grid over the data.

        Parameters
        ----------
        {options}

        Returns
        -------
        dict of arrays
            The group if there is one, the inputs, "fit", "se", "lower", "upper", and the flags
            "outside" and "unsupported".
        """
        return self._columns(self._evaluate("curve", X, options))

    def terms(self, X: Data = None, **options: Unpack[BandOptions]) -> Columns:
        """The centred terms of an additive model, at the rows of X or over each input's range.

        For each input NAME there are the columns NAME, NAME_fit, NAME_se, NAME_lower and
        NAME_upper. The options are those of `band`.
        """
        return self._columns(self._evaluate("terms", X, options))

    def summary(self, X: Data = None, **options: Unpack[BandOptions]) -> Summary:
        """What was fitted and found, and the facts of the band that `band` gives for this call."""
        return self._fitted().summary(self._evaluate("curve", X, options))

    def residuals(self, X: Data = None, y: Data = None, sample_weight: Data = None) -> Columns:
        """Each row's "fit", "residual" and final "weight", by default for the fitted rows.

        A robust fit adds the flag "aside", for the rows that it set aside.
        """
        rows = self._needed_rows(X, y, sample_weight)
        return self._columns(self._fitted().evaluate("residuals", rows, self._band_options({})))

    def smoother_matrix(
        self, at: Data = None, *, X: Data = None, y: Data = None, sample_weight: Data = None
    ) -> Array:
        """L such that the fit at the points `at` is L @ y; by default at the fitted rows.

        A model that was loaded or unpickled needs the fitted X, y and weights again.
        """
        rows = self._needed_rows(X, y, sample_weight)
        points = None if at is None else self._points(at)
        return self._fitted().matrix(rows, points, self._band_options({}))

    def plot(
        self,
        ax: "Axes | Sequence[Axes] | NDArray[Any] | None" = None,
        *,
        X: Data = None,
        y: Data = None,
        sample_weight: Data = None,
        style: str | None = None,
        **options: Unpack[BandOptions],
    ) -> Any:  # noqa: ANN401
        """Draw the data, the curve and its band; return the axes, or an array of them.

        Parameters
        ----------
        ax : matplotlib axes, or one for each panel, optional
            Where to draw; a new figure by default.
        X, y, sample_weight : optional
            The rows to show; by default those that were fitted.
        style : contour|surface|slices, optional
            For several inputs. The default is contour for two, and otherwise a panel for each.
        **options
            Those of `band`.
        """
        from lissom._plot import draw

        rows = self._given_rows(X, y, sample_weight)
        return draw(self._fitted(), rows, self._band_options(options), ax, style)

    def group(self, label: object) -> "Smoother":
        """One group's fit, as a model of its own."""
        model, text = self._fitted(), label_of(label)
        if text not in model.labels:
            raise ValueError(f"the model has no group '{text}'")
        own = replace(self, by=None)
        return own._adopt(model.group(model.labels.index(text)), list(model.inputs), None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which `lissom.load` and every other front end open."""
        write_whole(Path(path), self._fitted().save() + b"\n")

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model, and not the rows."""
        state = dict(super().__getstate__())
        state.pop("_rows", None)
        return state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        # The checks of input are our own: scikit-learn's would refuse dates and a flat x.
        tags.no_validation = True
        return tags

    def _adopt(self, model: Model, names: list[str], rows: Rows | None) -> Self:
        self._model, self._rows = model, rows
        self.n_features_in_ = len(model.inputs) + (model.by is not None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This Smoother is not fitted yet: call fit first.")
        return self._model

    def _points(self, X: Data) -> Rows:
        self._fitted()
        return self._points_of(Table(X))

    def _points_of(self, table: Table) -> Rows:
        model = self._fitted()
        return table.to_evaluate(model.inputs, model.by, hasattr(self, "feature_names_in_"))

    def _squares(self, rows: Rows) -> Squares:
        return squares_of(rows, self._predict(rows))

    def _for_workers(self) -> Self:
        """A copy that a later fit leaves alone. Dask gives a task one core."""
        self._fitted()
        own = copy(self)
        own.threads = self.threads or 1
        return own

    def _given_rows(self, X: Data, y: Data, weights: Data) -> Rows | None:
        if X is None and y is None and weights is None:
            self._fitted()
            return getattr(self, "_rows", None)
        return self._points(X).with_response(y, weights)

    def _needed_rows(self, X: Data, y: Data, weights: Data) -> Rows:
        rows = self._given_rows(X, y, weights)
        if rows is None:
            raise ValueError("this model does not hold the rows that were fitted: give X and y")
        return rows

    def _band_options(self, given: Mapping[str, object]) -> dict[str, object]:
        for name in given:
            if name not in BAND_OPTIONS:
                raise TypeError(f"'{name}' is not an option of a band: {', '.join(BAND_OPTIONS)}")
        return {"seed": self.seed, "threads": self.threads, **given}

    def _evaluate(self, what: str, X: Data, options: Mapping[str, object]) -> Result:
        if X is not None and options.get("grid") is not None:
            raise ValueError("grid and X both say where to evaluate; give one of them")
        points = None if X is None else self._points(X)
        return self._fitted().evaluate(what, points, self._band_options(options))

    def _predict(self, points: Rows) -> Array:
        model = self._fitted()
        if model.by is not None and points.groups is None:
            raise ValueError(f"X has no column '{model.by}', which gives each row's group")
        return model.evaluate("curve", points, self._band_options({"interval": "none"})).find("fit")

    def _columns(self, result: Result) -> Columns:
        model, columns = self._fitted(), Columns()
        for j, name in enumerate(result.names):
            _, values, time = result.column(j)
            while name in columns or name in result.names[j + 1 :]:
                name += "_"  # An input called "fit" makes way.
            if j == 0 and model.by is not None:
                labels = np.array([*model.labels, None], dtype=object)
                columns[name] = labels[np.nan_to_num(values, nan=-1).astype(int)]
            else:
                columns[name] = values == 1 if name in _FLAGS else times_of(values, time)
        return columns


def _has_dask(X: Data, *others: Data) -> bool:
    return any(map(is_dask, arguments_of(X, *others)))


def _fit(rows: Rows, options: Mapping[str, object]) -> Model:
    """To the library's refusal, add the words that scikit-learn has for two causes."""
    try:
        return Model.fit(rows, options)
    except ValueError as error:
        if len(rows) == 1:
            error.args = (f"{error} (n_samples=1)",)
        elif rows.weights and len(rows) > 0 and not rows.weights.values.any():
            error.args = (f"{error} (every weight is zero)",)
        raise


def load(path: str | os.PathLike[str], smoother: Source | None = None) -> Smoother:
    """Open a model that any front end saved.

    A file never holds code: if it was fitted with a function or a plug-in, give that again as
    `smoother`. Nor does it hold the options, so a new `fit` of the result takes the defaults.
    """
    model = Model.load(Path(path).read_bytes(), smoother)
    names = [*model.inputs, *([] if model.by is None else [model.by])]
    return Smoother(smoother, by=model.by)._adopt(model, names, None)


for _documented, _names in ((Smoother, FIT_OPTIONS), (Smoother.band, BAND_OPTIONS)):
    _before, _mark, _after = (_documented.__doc__ or "").partition("{options}")
    _documented.__doc__ = _before + describe(_names, len(_before.rpartition("\n")[2])) + _after
Smoother.__module__ = load.__module__ = "lissom"
