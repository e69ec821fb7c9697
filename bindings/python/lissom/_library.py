"""The C library through ctypes: its prototypes, its handles, and how it is called."""

import ctypes
import os
import threading
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_ssize_t, c_void_p
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

OK, NUMERIC, MEMORY, CANCELLED = 0, 4, 5, 6
NO_ROW = c_size_t(-1).value

# The tests of a checkout name the library that it has built.
_PATH = os.environ.get("LISSOM_LIBRARY") or str(Path(__file__).with_name("liblissom.so"))


class Error(ctypes.Structure):
    _fields_ = (("message", ctypes.c_char * 512), ("row", c_size_t), ("after_row", c_size_t))


class OptionInfo(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("argument", c_char_p), ("help", c_char_p), ("stage", c_int))


# Each function's result, then its arguments.
_Prototypes = dict[str, tuple[Any, ...]]
_P = c_void_p
_COLUMN = (_P, c_ssize_t, _P)  # values, stride, error

# These keep the GIL: while another thread is busy, getting it back would take 5 ms a call.
_QUICK: _Prototypes = {
    "version": (c_char_p,),
    "option_at": (POINTER(OptionInfo), c_size_t),
    "options_create": (c_int, _P, _P),
    "options_set": (c_int, _P, c_char_p, c_char_p, _P),
    "options_set_plugin": (c_int, _P, _P, _P),
    "options_set_progress": (None, _P, _P),
    "options_free": (None, _P),
    "progress_create": (c_int, _P, _P),
    "progress_stop": (None, _P),
    "progress_draw": (c_char_p, _P, c_int),
    "progress_erase": (c_char_p, _P),
    "progress_begin": (_P, _P, c_char_p, c_size_t),
    "progress_advance": (None, _P, c_size_t),
    "progress_end": (None, _P),
    "progress_free": (None, _P),
    "data_create": (c_int, c_size_t, c_size_t, _P, _P),
    "data_set_input": (c_int, _P, c_size_t, c_char_p, *_COLUMN),
    "data_set_response": (c_int, _P, c_char_p, *_COLUMN),
    "data_set_weights": (c_int, _P, c_char_p, *_COLUMN),
    "data_set_groups": (c_int, _P, c_char_p, _P, c_size_t, *_COLUMN),
    "data_set_time": (c_int, _P, c_size_t, c_int, _P),
    "data_free": (None, _P),
    "model_inputs": (c_size_t, _P),
    "model_input_name": (c_char_p, _P, c_size_t),
    "model_input_time": (c_int, _P, c_size_t),
    "model_response_name": (c_char_p, _P),
    "model_is_additive": (c_int, _P),
    "model_groups": (c_size_t, _P),
    "model_groups_name": (c_char_p, _P),
    "model_group_label": (c_char_p, _P, c_size_t),
    "model_group_status": (c_int, _P, c_size_t, _P),
    "model_free": (None, _P),
    "result_rows": (c_size_t, _P),
    "result_columns": (c_size_t, _P),
    "result_name": (c_char_p, _P, c_size_t),
    "result_values": (_P, _P, c_size_t),
    "result_time": (c_int, _P, c_size_t),
    "result_free": (None, _P),
    "text_free": (None, _P),
    "tally_free": (None, _P),
    "bytes_free": (None, _P),
}

# These release it.
_LONG: _Prototypes = {
    "fit": (c_int, _P, _P, _P, _P),
    "fit_tallies": (c_int, _P, c_size_t, _P, _P, _P, _P, _P),
    "tally_create": (c_int, c_char_p, c_size_t, _P, _P),
    "tally_add": (c_int, _P, _P, c_size_t, _P, _P),
    "tally_merge": (c_int, _P, c_char_p, c_size_t, _P),
    "tally_write": (c_int, _P, _P, _P, _P),
    "model_curve": (c_int, _P, _P, _P, _P, _P),
    "model_terms": (c_int, _P, _P, _P, _P, _P),
    "model_residuals": (c_int, _P, _P, _P, _P, _P),
    "model_rows": (c_int, _P, _P, _P, _P, _P, _P),
    "model_summary": (c_int, _P, _P, c_int, _P, _P, _P),
    "model_group": (c_int, _P, c_size_t, _P, _P, _P),
    "model_save": (c_int, _P, _P, _P, _P),
    "model_load": (c_int, c_char_p, c_size_t, _P, _P, _P),
}


def _declare(loader: type[ctypes.CDLL], prototypes: _Prototypes) -> dict[str, Any]:
    library = loader(_PATH)
    functions = {name: library[f"lissom_{name}"] for name in prototypes}
    for name, (result, *arguments) in prototypes.items():
        functions[name].restype, functions[name].argtypes = result, arguments
    return functions


FUNCTIONS = _declare(ctypes.PyDLL, _QUICK) | _declare(ctypes.CDLL, _LONG)
VERSION: str = FUNCTIONS["version"]().decode()

# An exception cannot pass through the library, so a callback leaves it here as `pending.error`.
pending = threading.local()


class Handle:
    """Owns an object of the library, and keeps alive whatever that object points to."""

    def __init__(self, kind: str, keeps: object = None) -> None:
        self._as_parameter_ = c_void_p()
        self._free = partial(FUNCTIONS[f"{kind}_free"], self._as_parameter_)
        self.keeps = keeps

    # No Python code runs in this finaliser, so it cannot swallow a KeyboardInterrupt.
    __del__ = property(attrgetter("_free"))

    @property
    def out(self) -> object:
        """The argument through which a call delivers the object."""
        place = ctypes.pointer(self._as_parameter_)
        vars(place)["owner"] = self  # A call that was left running still needs its owner.
        return place


def encode(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return None if text is None else text.encode()


def doubles_at(address: int | None, *shape: int) -> Array:
    """A view of the library's memory."""
    layout = {"data": (address, False), "shape": shape, "typestr": "=f8", "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=layout)) if address else np.empty(shape)


def call(name: str, *arguments: object) -> None:
    """Call a function that returns a status, and raise its error."""
    error = Error()
    status = FUNCTIONS[name](*arguments, byref(error))
    if "error" in vars(pending):
        raise vars(pending).pop("error")
    if status != OK:
        kind = {NUMERIC: np.linalg.LinAlgError, MEMORY: MemoryError}.get(status, ValueError)
        raise _describe(kind, error)


def _describe(kind: type[Exception], error: Error) -> Exception:
    exception = kind(error.message.decode(errors="replace"))
    if error.row != NO_ROW:
        exception.add_note(f"Rows are counted from 1: this one has index {error.row}.")
    return exception
