"""One column of NumPy, pandas, Polars or plain Python, as the doubles that the library reads."""

import datetime as dt
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lissom._library import Array
from lissom._times import Time, read_time, seconds_of

# An array, a list, a series, a frame or a dict of columns. Their libraries are never imported here.
Data: TypeAlias = Any


class Column(NamedTuple):
    name: str | None
    values: Array
    time: Time = Time.NONE


class Groups(NamedTuple):
    name: str
    labels: list[str]
    numbers: Array


class RowError(ValueError):
    """A fault in the row of that index."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause

    def __str__(self) -> str:
        return f"row {self.row + 1}, {self.cause}"


def is_from(library: str, data: Data, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, c) for c in classes))


def is_series(data: Data) -> bool:
    return is_from("pandas", data, "Series", "Index") or is_from("polars", data, "Series")


def is_dask(data: Data) -> bool:
    frames = ("DataFrame", "Series", "Index")
    return is_from("dask.array", data, "Array") or is_from("dask.dataframe", data, *frames)


def arguments_of(X: Data, *others: Data) -> list[Data]:
    """Those that were given, a dict's columns one by one."""
    columns = X.values() if isinstance(X, Mapping) else [X]
    return [*columns, *(other for other in others if other is not None)]


def title_of(name: str | None, role: str) -> str:
    return f"column '{name}'" if name else role


def mixed_kinds(title: str) -> ValueError:
    return ValueError(f"{title} mixes numbers, dates, zoned dates or times of day")


def name_of(data: Data) -> str | None:
    return (str(data.name) or None) if is_series(data) and data.name is not None else None


def as_array(data: Data) -> NDArray[Any]:
    if isinstance(data, np.ma.MaskedArray):
        return data
    array = np.asarray(data)
    # NumPy would turn the numbers and missing values of a mixed list into text.
    return np.asarray(data, dtype=object) if array.dtype.kind in "US" else array


def _unwrap(data: Data) -> tuple[NDArray[Any], Time | None]:
    """The values as an array and, where a series knows it, the kind of its dates."""
    if is_from("polars", data, "Series"):
        return data.to_numpy(), Time.UTC if getattr(data.dtype, "time_zone", None) else Time.CIVIL
    if not is_series(data):
        return as_array(data), None
    pandas = sys.modules["pandas"]
    if isinstance(data.dtype, pandas.PeriodDtype):
        return data.array.to_timestamp().to_numpy(), Time.CIVIL
    if isinstance(data.dtype, np.dtype):
        return data.to_numpy(), Time.CIVIL
    if isinstance(data.dtype, pandas.DatetimeTZDtype):
        return data.array.tz_convert(None).to_numpy(), Time.UTC
    if data.dtype.kind in "iuf":
        return data.to_numpy(dtype=np.float64, na_value=np.nan), None
    return data.to_numpy(dtype=object), None


def _is_missing(value: object) -> bool:
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    return value is None or value is pandas_missing or bool(value != value)


def _read_objects(values: NDArray[Any], title: str) -> tuple[Array, Time]:
    numbers, kinds = np.full(len(values), np.nan), set()
    for row, value in enumerate(values):
        if isinstance(value, str | bytes):
            raise RowError(row, f"{title}: {value!r} is text, not a number or a date")
        if not _is_missing(value):
            kind, numbers[row] = read_time(value) or (Time.NONE, float(value))
            kinds.add(kind)
    if len(kinds) > 1:
        raise mixed_kinds(title)
    return numbers, kinds.pop() if kinds else Time.NONE


def _read_values(data: Data, title: str, expected: Time | None) -> tuple[Array, Time]:
    values, dates = _unwrap(data)
    if values.ndim != 1:
        raise ValueError(f"{title} should be a 1d array, but has shape {values.shape}")
    if isinstance(values, np.ma.MaskedArray):
        numbers, time = _read_values(values.data, title, expected)
        return np.where(np.ma.getmaskarray(values), np.nan, numbers), time
    match values.dtype.kind:
        case "b" | "i" | "u" | "f":
            numbers = values.astype(np.float64, copy=False)
            usable = numbers.flags.aligned and numbers.strides[0] % numbers.itemsize == 0
            return numbers if usable else numbers.copy(), Time.NONE
        case "M":  # A bare datetime64 cannot say whether it is in UTC.
            return seconds_of(values), dates or (Time.UTC if expected == Time.UTC else Time.CIVIL)
        case "m" if expected == Time.OF_DAY:
            return seconds_of(values), Time.OF_DAY
        case "m":
            raise ValueError(f"{title} holds durations: divide it by the unit that you want")
        case "c":
            raise ValueError(f"{title}: Complex data not supported")
    numbers, time = _read_objects(values, title)
    return numbers, expected if expected and np.isnan(numbers).all() else time


def read_column(data: Data, name: str | None, role: str, expected: Time | None = None) -> Column:
    """Aligned float64 is viewed, not copied. `expected` is the kind that a fitted model has."""
    return Column(name, *_read_values(data, title_of(name, role), expected))


def _plain(array: NDArray[Any]) -> Data:
    """As Python's own objects. NumPy would give times in nanoseconds as integers."""
    return (array.astype("datetime64[us]") if array.dtype.kind == "M" else array).tolist()


def label_of(value: object) -> str:
    """One label for one value, whatever type holds it.

    A missing value turns integers into floats, and pandas holds a date as its midnight.
    """
    if isinstance(value, np.generic):
        value = _plain(np.asarray(value))
    if isinstance(value, dt.datetime) and value.tzinfo is None and value.time() == dt.time():
        value = value.date()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_groups(data: Data, name: str) -> Groups:
    """Labels come in order of value, or of text if their values cannot be compared."""
    array = data if is_series(data) else as_array(data)
    if len(array.shape) != 1:
        raise ValueError(f"column '{name}' should be a 1d array, but has shape {array.shape}")
    values = data.to_list() if is_series(data) else _plain(array)
    present = [value for value in set(values) if not _is_missing(value)]
    try:
        present.sort()
    except TypeError:
        present.sort(key=str)
    labels: dict[str, int] = {}
    number = {value: labels.setdefault(label_of(value), len(labels)) for value in present}
    numbers = np.fromiter((number.get(value, np.nan) for value in values), float, len(values))
    return Groups(name, list(labels), numbers)
