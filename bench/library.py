"""The shared library through ctypes: the least that simulations and tests need of it."""

import ctypes
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Handle = ctypes.c_void_p
Size = ctypes.c_size_t
EPOCH = np.datetime64("1970-01-01")
TIME_NONE, TIME_CIVIL = 0, 1


class Refused(Exception):
    """The library gave a status other than success."""


class Error(ctypes.Structure):
    _fields_ = (("message", ctypes.c_char * 512), ("row", Size), ("after_row", Size))


@cache
def library() -> ctypes.CDLL:
    command = Path(os.environ.get("LISSOM", "build/lissom")).resolve()
    loaded = ctypes.CDLL(str(command.with_name("liblissom.so")))
    loaded.lissom_result_rows.restype = loaded.lissom_result_columns.restype = Size
    loaded.lissom_result_name.restype = ctypes.c_char_p
    loaded.lissom_result_values.restype = ctypes.POINTER(ctypes.c_double)
    return loaded


def call(name: str, *arguments: object) -> None:
    error = Error()
    if getattr(library(), f"lissom_{name}")(*arguments, ctypes.byref(error)):
        raise Refused(error.message.decode())


def make(name: str, *arguments: object) -> Handle:
    handle = Handle()
    call(name, *arguments, ctypes.byref(handle))
    return handle


def make_text(name: str, *arguments: object) -> str:
    text = make(name, *arguments)
    copy = ctypes.string_at(text).decode()
    library().lissom_text_free(text)
    return copy


@contextmanager
def options_of(values: dict[str, object]) -> Iterator[Handle]:
    options = make("options_create")
    try:
        for name, value in values.items():
            text = ",".join(map(str, np.atleast_1d(np.asarray(value)))).encode()
            call("options_set", options, name.replace("_", "-").encode(), text)
        yield options
    finally:
        library().lissom_options_free(options)


@contextmanager
def data_of(
    x: ArrayLike | None, y: ArrayLike | None = None, w: ArrayLike | None = None
) -> Iterator[Handle]:
    if x is None:
        yield Handle()
        return
    dated = np.asarray(x).dtype.kind == "M"
    table = (np.asarray(x) - EPOCH) / np.timedelta64(1, "s") if dated else np.asarray(x, float)
    columns = np.ascontiguousarray(table.reshape(len(table), -1).T)
    named = {"response": y, "weights": w}
    others = {key: np.ascontiguousarray(v, float) for key, v in named.items() if v is not None}
    data = make("data_create", Size(columns.shape[1]), Size(len(columns)))
    try:
        for j, column in enumerate(columns):
            call("data_set_input", data, Size(j), None, Handle(column.ctypes.data), Size(1))
            call("data_set_time", data, Size(j), TIME_CIVIL if dated else TIME_NONE)
        for key, column in others.items():
            call(f"data_set_{key}", data, None, Handle(column.ctypes.data), Size(1))
        yield data
    finally:
        library().lissom_data_free(data)


def take_columns(result: Handle) -> dict[str, Array]:
    """Copy a result's columns, and free it."""
    rows, columns = library().lissom_result_rows(result), {}
    for j in map(Size, range(library().lissom_result_columns(result))):
        values = np.ctypeslib.as_array(library().lissom_result_values(result, j), (rows,))
        columns[library().lissom_result_name(result, j).decode()] = values.copy()
    library().lissom_result_free(result)
    return columns


class Model:
    """`summary` describes the model and the curve that was asked of it last."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.describe(Handle())

    def __del__(self) -> None:
        library().lissom_model_free(self.handle)

    def describe(self, curve: Handle) -> None:
        self.summary: dict[str, Any] = json.loads(make_text("model_summary", self.handle, curve, 1, None))
        self.text = make_text("model_summary", self.handle, curve, 0, None)

    def curve(self, at: ArrayLike | None = None, **options: object) -> dict[str, Array]:
        with data_of(at) as points, options_of(options) as chosen:
            result = make("model_curve", self.handle, points, chosen)
        self.describe(result)
        return take_columns(result)

    def terms(self, at: ArrayLike | None = None, **options: object) -> dict[str, Array]:
        with data_of(at) as points, options_of(options) as chosen:
            return take_columns(make("model_terms", self.handle, points, chosen))

    def residuals(self, x: ArrayLike, y: ArrayLike, w: ArrayLike | None = None) -> dict[str, Array]:
        with data_of(x, y, w) as data:
            return take_columns(make("model_residuals", self.handle, data, None))

    def save(self) -> str:
        return make_text("model_save", self.handle, None)


def fit(x: ArrayLike, y: ArrayLike, w: ArrayLike | None = None, **options: object) -> Model:
    with data_of(x, y, w) as data, options_of(options) as chosen:
        return Model(make("fit", data, chosen))


def load(text: str, **options: object) -> Model:
    with options_of(options) as chosen:
        return Model(make("model_load", text.encode(), Size(len(text.encode())), chosen))
