"""A Python function as the library's plug-in smoother."""

import ctypes
import re
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lissom._library import CANCELLED, OK, Array, doubles_at, pending


@dataclass(frozen=True, eq=False)
class Design:
    """What a smoother of your own is given, in the data's units (seconds, for dates).

    Attributes
    ----------
    x : array of shape (points, inputs)
        The distinct rows of the inputs, in rising order.
    weights : array of shape (points,)
        The sum of the precision weights at each point.
    bandwidth, lower, upper : arrays of shape (inputs,)
        The bandwidths to use, and the data's bounding box.
    cache : dict
        Yours, for work that successive calls with this design share, such as a factorisation.
    """

    x: Array
    weights: Array
    bandwidth: Array
    lower: Array
    upper: Array
    cache: dict[str, Any] = field(default_factory=dict)


RowFunction = Callable[[Design, Array], ArrayLike]

_VERSION, _LONGEST_NAME = 1, 63
_ARRAYS = ("x", "weights", "bandwidth", "lower", "upper")


class _CDesign(ctypes.Structure):
    _fields_ = (("points", c_size_t), ("inputs", c_size_t), *((a, c_void_p) for a in _ARRAYS))


_CRows = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(_CDesign), c_size_t, *[c_void_p] * 3)


class Plugin(ctypes.Structure):
    _fields_ = (
        ("version", c_int),
        ("name", c_char_p),
        ("max_inputs", c_size_t),
        ("thread_safe", c_int),
        ("context", c_void_p),
        ("rows", _CRows),
        ("prepare", c_void_p),
        ("release", c_void_p),
    )


def _read_design(given: _CDesign, last: Design | None) -> Design:
    """The last design again if nothing has changed, so that its cache serves."""
    shapes = {"x": (given.points, given.inputs), "weights": (given.points,)}
    arrays = {a: doubles_at(getattr(given, a), *shapes.get(a, (given.inputs,))) for a in _ARRAYS}
    if last is not None and all(np.array_equal(arrays[a], getattr(last, a)) for a in _ARRAYS):
        return last
    return Design(**{name: array.copy() for name, array in arrays.items()}, cache={})


def plugin_of(function: RowFunction) -> Plugin:
    """The descriptor must outlive the models that use it."""
    title = getattr(function, "__name__", type(function).__name__)
    name = re.sub(r"[^A-Za-z0-9_.-]", "", title)[:_LONGEST_NAME] or "function"
    last: Design | None = None

    def write_rows(_: int, given: Any, count: int, at: int, rows: int, _error: int) -> int:  # noqa: ANN401
        nonlocal last
        try:
            last = design = _read_design(given.contents, last)
            points, inputs = design.x.shape
            found = np.asarray(function(design, doubles_at(at, count, inputs).copy()))
            if found.shape != (count, points):
                raise ValueError(
                    f"the smoother '{name}' returned shape {found.shape}, not {(count, points)}: "
                    "a row for each place, and a column for each point of the design"
                )
            np.copyto(doubles_at(rows, count, points), found)
        except BaseException as error:
            pending.error = error
            return CANCELLED
        return OK

    return Plugin(version=_VERSION, name=name.encode(), rows=_CRows(write_rows))
