"""Dates and times to and from the library's seconds."""

import datetime as dt
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lissom._library import Array

_EPOCH = np.datetime64(0, "s")
_SECOND = np.timedelta64(1, "s")


class Time(IntEnum):
    """lissom_time."""

    NONE = 0
    CIVIL = 1
    UTC = 2
    OF_DAY = 3


def seconds_of(times: NDArray[Any]) -> Array:
    """Of datetime64 or timedelta64. Whole seconds are taken apart, so that they stay exact."""
    if times.dtype.kind == "m":
        return np.asarray(times / _SECOND)
    whole = times.astype("datetime64[s]")
    return np.asarray((whole - _EPOCH) / _SECOND + (times - whole) / _SECOND)


def read_time(value: object) -> tuple[Time, float] | None:
    """The kind and the seconds of one object, if it is a date or a time."""
    if isinstance(value, np.datetime64):
        return Time.CIVIL, float(seconds_of(np.asarray(value)))
    if isinstance(value, dt.datetime):
        if value.utcoffset() is not None:
            return Time.UTC, value.timestamp()
        return Time.CIVIL, value.replace(tzinfo=dt.UTC).timestamp()
    if isinstance(value, dt.date):
        return read_time(dt.datetime.combine(value, dt.time()))
    if isinstance(value, dt.time) and value.tzinfo is None:
        moment = dt.datetime.combine(dt.date(1970, 1, 1), value, dt.UTC)
        return Time.OF_DAY, moment.timestamp()
    return None


def times_of(seconds: Array, kind: Time) -> NDArray[Any]:
    """datetime64, or timedelta64 since midnight; plain numbers stay as they are."""
    if kind == Time.NONE:
        return seconds
    elapsed = np.rint(seconds * 1e6).astype("timedelta64[us]")
    return elapsed if kind == Time.OF_DAY else _EPOCH + elapsed
