"""R^2 from sums that add, so that the rows may come in parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lissom._library import Array
from lissom._rows import Rows


class Squares(NamedTuple):
    rows: int
    weight: float
    mean: float
    about_mean: float
    about_fit: float


def squares_of(rows: Rows, fit: Array) -> Squares:
    """Over the rows that have no missing value."""
    assert rows.response is not None
    given = [c.values for c in (*rows.inputs, rows.response, rows.weights) if c]
    keep = ~np.isnan(given + ([rows.groups.numbers] if rows.groups else [])).any(axis=0)
    y, fit = rows.response.values[keep], fit[keep]
    w = rows.weights.values[keep] if rows.weights else np.ones(len(y))
    if not np.isfinite([y, fit, w]).all():
        raise ValueError("a row has no score: a value is infinite, or the fit there is NaN")
    mean = y[0] + w @ (y - y[0]) / w.sum() if w.any() else 0.0
    return Squares(len(y), w.sum(), mean, *(float(w @ (y - at) ** 2) for at in (mean, fit)))


def r_squared(parts: Sequence[Squares]) -> float:
    """As scikit-learn has it: NaN for one row, and 1 or 0 for a constant response."""
    rows, weight, mean, about_mean, about_fit = np.transpose(parts)
    if not weight.any():
        raise ValueError("no row is complete and has a weight above 0")
    offsets = mean - mean[weight.argmax()]
    total = about_mean.sum() + weight @ (offsets - np.average(offsets, weights=weight)) ** 2
    if rows.sum() < 2:
        return np.nan
    return float(1 - about_fit.sum() / total if total > 0 else not about_fit.any())
