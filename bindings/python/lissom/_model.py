"""A fitted model of the library, and what can be asked of it. Times are still in seconds here."""

import ctypes
import json
from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from lissom._columns import Column
from lissom._library import FUNCTIONS, Array, Handle, call, doubles_at
from lissom._options import Options
from lissom._progress import run
from lissom._rows import Rows
from lissom._times import Time


class Format(IntEnum):
    """lissom_format."""

    TEXT = 0
    JSON = 1
    CAPTION = 2


class Summary(dict[str, Any]):
    """The fields of the JSON summary, as a dict that prints as the text summary."""

    text = ""

    def __repr__(self) -> str:
        return self.text


class Result(Handle):
    """Named columns. Only those that are read are copied out of the library."""

    def __init__(self) -> None:
        super().__init__("result")

    @cached_property
    def names(self) -> list[str]:
        count = FUNCTIONS["result_columns"](self)
        return [FUNCTIONS["result_name"](self, j).decode() for j in range(count)]

    def column(self, j: int) -> Column:
        values = doubles_at(FUNCTIONS["result_values"](self, j), FUNCTIONS["result_rows"](self))
        return Column(self.names[j], values.copy(), Time(FUNCTIONS["result_time"](self, j)))

    def find(self, name: str) -> Array:
        """The last column of that name, so that an input called "fit" hides nothing."""
        return self.column(len(self.names) - 1 - self.names[::-1].index(name)).values


def _make_text(name: str, *arguments: object) -> bytes:
    text, options = Handle("text"), Options({})
    run(name, *arguments, options, text.out, progress=options.progress)
    return ctypes.string_at(text._as_parameter_)


class Model:
    """It never changes. `smoother` is the user's function or plug-in, which loading needs again."""

    def __init__(self, handle: Handle, smoother: object) -> None:
        self._handle = handle
        self._smoother = smoother
        self.inputs: dict[str, Time] = {
            self._name("input_name", j): Time(FUNCTIONS["model_input_time"](handle, j))
            for j in range(FUNCTIONS["model_inputs"](handle))
        }
        self.response = self._name("response_name")
        self.additive = bool(FUNCTIONS["model_is_additive"](handle))
        groups = range(FUNCTIONS["model_groups"](handle))
        self.labels = [self._name("group_label", group) for group in groups]
        self.by = self._name("groups_name") if groups else None

    def _name(self, what: str, *index: int) -> str:
        return str(FUNCTIONS[f"model_{what}"](self._handle, *index).decode())

    @classmethod
    def _make(cls, name: str, *arguments: object, values: Mapping[str, object]) -> Self:
        options = Options(values)
        handle = Handle("model", keeps=options.plugin)
        run(name, *arguments, options, handle.out, progress=options.progress)
        return cls(handle, values.get("smoother"))

    @classmethod
    def fit(cls, rows: Rows, options: Mapping[str, object]) -> Self:
        return cls._make("fit", rows.view(), values=options)

    @classmethod
    def load(cls, text: bytes, smoother: object, **options: object) -> Self:
        return cls._make("model_load", text, len(text), values={"smoother": smoother, **options})

    def save(self) -> bytes:
        return _make_text("model_save", self._handle)

    def __reduce__(self) -> tuple[object, ...]:
        text = self.save()
        plugged = "plugin" in json.loads(text)
        return Model.load, (text, self._smoother if plugged else None)

    def failures(self) -> dict[str, str]:
        """Why each group that has no fit has none, by its label."""
        causes = {}
        for group, label in enumerate(self.labels):
            try:
                call("model_group_status", self._handle, group)
            except ValueError as error:
                causes[label] = str(error)
        return causes

    def group(self, number: int) -> "Model":
        own, options = Handle("model", keeps=self._handle.keeps), Options({})
        run("model_group", self._handle, number, options, own.out, progress=options.progress)
        return Model(own, self._smoother)

    def evaluate(self, what: str, at: Rows | None, values: Mapping[str, object]) -> Result:
        """The "curve", the "terms" or the "residuals"."""
        result, options = Result(), Options(values)
        points = None if at is None else at.view()
        run(f"model_{what}", self._handle, points, options, result.out, progress=options.progress)
        return result

    def matrix(self, rows: Rows, at: Rows | None, values: Mapping[str, object]) -> Array:
        matrix, options = np.empty((len(rows if at is None else at), len(rows))), Options(values)
        views = rows.view(), None if at is None else at.view()
        run("model_rows", self._handle, *views, options, matrix.ctypes, progress=options.progress)
        return matrix

    def describe(self, form: Format, curve: Result | None = None) -> str:
        return _make_text("model_summary", self._handle, curve, form).decode().rstrip()

    def summary(self, curve: Result | None = None) -> Summary:
        summary = Summary(json.loads(self.describe(Format.JSON, curve)))
        summary.text = self.describe(Format.TEXT, curve)
        return summary
