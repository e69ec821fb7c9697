"""The Python package on the library of a build folder: the least that simulations and tests need.

It skips the estimator, so that neither a wheel nor scikit-learn is needed.
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from numpy.typing import ArrayLike

_BUILT = Path(os.environ.get("LISSOM", "build/lissom")).resolve().with_name("liblissom.so")
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "bindings" / "python"))

with patch.dict(os.environ, LISSOM_LIBRARY=str(_BUILT)):
    from lissom import _model
    from lissom._library import Array
    from lissom._rows import Rows, Table

Refused = ValueError


def _points(at: ArrayLike | None) -> Rows | None:
    return None if at is None else Table(at).to_fit(None)


def _rows(x: ArrayLike, y: ArrayLike, w: ArrayLike | None) -> Rows:
    return Table(x).to_fit(None).with_response(y, w)


def _columns(result: _model.Result) -> dict[str, Array]:
    return {name: result.column(j).values for j, name in enumerate(result.names)}


class Model:
    """`summary` and `text` describe the model and the curve that was asked of it last."""

    def __init__(self, model: _model.Model) -> None:
        self._model = model
        self.summary = model.summary()

    @property
    def text(self) -> str:
        return self.summary.text + "\n"

    def curve(self, at: ArrayLike | None = None, **options: object) -> dict[str, Array]:
        result = self._model.evaluate("curve", _points(at), options)
        self.summary = self._model.summary(result)
        return _columns(result)

    def terms(self, at: ArrayLike | None = None, **options: object) -> dict[str, Array]:
        return _columns(self._model.evaluate("terms", _points(at), options))

    def residuals(self, x: ArrayLike, y: ArrayLike, w: ArrayLike | None = None) -> dict[str, Array]:
        return _columns(self._model.evaluate("residuals", _rows(x, y, w), {}))

    def matrix(
        self, x: ArrayLike, y: ArrayLike, w: ArrayLike | None, at: ArrayLike | None = None
    ) -> Array:
        return self._model.matrix(_rows(x, y, w), _points(at), {})

    def save(self) -> str:
        return self._model.save().decode()


def fit(x: ArrayLike, y: ArrayLike, w: ArrayLike | None = None, **options: object) -> Model:
    return Model(_model.Model.fit(_rows(x, y, w), options))


def load(text: str, smoother: object = None, **options: object) -> Model:
    return Model(_model.Model.load(text.encode(), smoother, **options))
