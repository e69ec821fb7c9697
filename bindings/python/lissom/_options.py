"""Options, passed by name to the library's table, which also gives their help."""

import os
import textwrap
from collections.abc import Iterable, Mapping
from ctypes import byref
from itertools import count, takewhile
from typing import TypedDict

import numpy as np

from lissom._library import FUNCTIONS, Handle, call, encode
from lissom._plugin import Plugin, plugin_of
from lissom._progress import Progress

_STAGE_FIT, _STAGE_BAND = 0, 1
_TABLE = {
    row.contents.name.decode().replace("-", "_"): row.contents
    for row in takewhile(bool, map(FUNCTIONS["option_at"], count()))
}
FIT_OPTIONS = tuple(name for name, row in _TABLE.items() if row.stage != _STAGE_BAND)
BAND_OPTIONS = tuple(name for name, row in _TABLE.items() if row.stage != _STAGE_FIT)


class BandOptions(TypedDict, total=False):
    """The options that can change without a new fit."""

    interval: str | None
    level: float | None
    bias: str | None
    tube_terms: int | None
    deriv: int | None
    along: str | int | None
    grid: int | None
    time_unit: str | None
    seed: int | None
    threads: int | None


def describe(names: Iterable[str], indent: int) -> str:
    """The entries of a docstring's Parameters section, less the first line's indent."""
    lines = []
    for name in names:
        row = _TABLE[name]
        lines.append(f"{name} : {(row.argument or b'bool').decode()}, optional")
        lines += [f"    {line}" for line in textwrap.wrap(row.help.decode(), 80)]
    return ("\n" + " " * indent).join(lines)


def _text_of(name: str, value: object) -> str:
    if isinstance(value, str | os.PathLike):
        # A path is known by its slash, which pathlib drops from "./name".
        return value if isinstance(value, str) else os.path.abspath(value)  # noqa: PTH100
    items = np.ravel(np.asarray(value)).tolist()
    if _TABLE[name].argument is not None:
        items = [int(item) if isinstance(item, bool) else item for item in items]
    return ",".join(map(str, items))


class Options(Handle):
    """The options of one call. None leaves the library's default."""

    def __init__(self, values: Mapping[str, object]) -> None:
        super().__init__("options")
        self.progress = Progress()
        self.plugin: Plugin | None = None
        call("options_create", self.out)
        FUNCTIONS["options_set_progress"](self, self.progress)
        for name, value in values.items():
            if name == "smoother" and callable(value):
                self.plugin = plugin_of(value)
                call("options_set_plugin", self, byref(self.plugin))
            elif value is not None:
                text = _text_of(name, value)
                call("options_set", self, encode(name.replace("_", "-")), encode(text))
