"""Tables: a user's X, y and weights as the library's rows."""

import warnings
from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from dataclasses import dataclass, replace
from typing import Self

from lissom._columns import (
    Column,
    Data,
    Groups,
    as_array,
    is_dask,
    is_from,
    is_series,
    name_of,
    read_column,
    read_groups,
)
from lissom._library import Array, Handle, call, encode
from lissom._times import Time


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows to fit or, without a response, points at which to evaluate."""

    inputs: Sequence[Column]
    groups: Groups | None = None
    response: Column | None = None
    weights: Column | None = None

    def __post_init__(self) -> None:
        columns = (*self.inputs, self.response, self.weights)
        lengths = [len(column.values) for column in columns if column]
        lengths += [len(self.groups.numbers)] if self.groups else []
        if len(set(lengths)) > 1:
            raise ValueError(f"the columns have inconsistent numbers of samples: {lengths}")

    def __len__(self) -> int:
        return len(self.inputs[0].values)

    def with_response(self, y: Data, weights: Data) -> Self:
        require_response(y)
        precisions = None if weights is None else _read_numbers(weights, "sample_weight")
        return replace(self, response=_read_numbers(y, "y"), weights=precisions)

    def view(self) -> Handle:
        """A lissom_data that points into these arrays."""
        data = Handle("data", keeps=self)
        call("data_create", len(self), len(self.inputs), data.out)
        for j, (name, values, time) in enumerate(self.inputs):
            call("data_set_input", data, j, encode(name), *_layout(values))
            if time:
                call("data_set_time", data, j, time)
        for role, column in (("response", self.response), ("weights", self.weights)):
            if column:
                call(f"data_set_{role}", data, encode(column.name), *_layout(column.values))
        if self.groups:
            name, labels, numbers = self.groups
            texts = (c_char_p * len(labels))(*map(encode, labels))
            call("data_set_groups", data, encode(name), texts, len(labels), *_layout(numbers))
        return data


def require_response(y: Data) -> None:
    if y is None:
        raise ValueError("Smoother requires y to be passed, but the target y is None")


def _layout(values: Array) -> tuple[int, int]:
    return values.ctypes.data, values.strides[0] // values.itemsize


def _read_numbers(data: Data, role: str) -> Column:
    table = Table(data, role)
    if role == "y" and len(table.columns) == 1 and not table.flat:
        from sklearn.exceptions import DataConversionWarning

        message = "A column-vector y was passed when a 1d array was expected"
        warnings.warn(message, DataConversionWarning, stacklevel=4)
    elif not table.flat:
        raise ValueError(f"{role} should be a 1d array, not a table")
    column = read_column(table.columns[0], table.names[0] if table.names else None, role)
    if column.time:
        raise ValueError(f"{role} holds dates or times, which can only be inputs")
    return column


def _named_columns(data: Data) -> list[tuple[object, Data]] | None:
    if is_from("polars", data, "DataFrame"):
        return [(column.name, column) for column in data.get_columns()]
    if is_from("pandas", data, "DataFrame") or isinstance(data, Mapping):
        return list(data.items())
    fields = getattr(getattr(data, "dtype", None), "names", None)
    return [(name, data[name]) for name in fields] if fields else None


class Table:
    """The columns of an argument, not yet converted, with their names if they have any."""

    def __init__(self, data: Data, role: str = "X") -> None:
        if is_from("scipy.sparse", data, "sparray", "spmatrix"):
            raise TypeError(f"{role} is sparse, which is not supported: convert it with toarray()")
        if is_dask(data):  # For a result that is held in memory anyway.
            data = data.compute()
        self.names: list[str] = []
        self.flat = is_series(data)
        if self.flat:
            self.columns = [data]
            self.names = [name] if (name := name_of(data)) else []
        elif (named := _named_columns(data)) is not None:
            self.columns = [column for _, column in named]
            self.names = [str(name) for name, _ in named]
        else:
            array = as_array(data)
            if array.ndim not in (1, 2):
                raise ValueError(f"{role} should have 1 or 2 dimensions, not {array.ndim}")
            self.flat = array.ndim == 1
            self.columns = [array] if self.flat else list(array.T)
            if not self.columns:
                raise ValueError(
                    f"{role} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is "
                    "required."
                )

    def find(self, name: str) -> Data:
        if self.names.count(name) > 1:
            raise ValueError(f"X has several columns named '{name}'")
        if name not in self.names:
            found = f"its columns are {self.names}" if self.names else "its columns have no names"
            raise ValueError(f"X has no column '{name}': {found}")
        return self.columns[self.names.index(name)]

    def to_fit(self, by: str | None) -> Rows:
        """Every column is an input, but for that of the groups."""
        groups = None if by is None else read_groups(self.find(by), by)
        if self.names:
            inputs = [read_column(self.find(name), name, "X") for name in self.names if name != by]
        else:
            inputs = [read_column(column, None, "X") for column in self.columns]
        if not inputs:
            raise ValueError("X has no column to be an input")
        return Rows(inputs, groups)

    def to_evaluate(self, model: Mapping[str, Time], by: str | None, named: bool) -> Rows:
        """The model's inputs: by name, unless the table or the fitted data had no names."""
        groups = read_groups(self.find(by), by) if by is not None and by in self.names else None
        if self.names and (named or set(model) <= set(self.names)):
            columns = [self.find(name) for name in model]
        elif len(self.columns) == len(model):
            columns = self.columns
        else:
            advice = " Reshape your data to one row for each point." if self.flat else ""
            raise ValueError(
                f"X has {len(self.columns)} features, but Smoother is expecting {len(model)} "
                f"features as input.{advice}"
            )
        pairs = zip(columns, model.items(), strict=True)
        return Rows([read_column(data, name, "X", time) for data, (name, time) in pairs], groups)
