"""Arrays, frames and dates are read as they were meant, or refused."""

import datetime as dt
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lissom import Smoother
from numpy.testing import assert_allclose, assert_equal

X = np.arange(1.0, 41.0)
Y = np.sin(X / 6) + 0.1 * np.sin(X**2)
DAYS = [dt.date(2024, 1, 1) + dt.timedelta(days=day) for day in X]
FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])


def fixed(**options):
    return Smoother(**{"bandwidth": 5, "gamma": 10, **options})


def packed(values):
    records = np.zeros(len(values), dtype=[("pad", "u1"), ("x", "f8")])
    records["x"] = values
    return records["x"]


@pytest.mark.parametrize(
    "x",
    [
        *(X.astype(kind) for kind in ("u1", "i8", "f2", "f4", ">f8", "g", "O")),
        X.tolist(),
        range(1, 41),
        X[:, None],
        X[::-1].copy()[::-1],
        np.repeat(X, 3)[::3],
        packed(X),
        pd.Series(X, dtype="Int64"),
        pd.Series(X, dtype="category"),
        pd.Index(X),
        pl.Series(X).cast(pl.Decimal(10, 2)),
    ],
)
def test_numbers_of_any_type_and_stride(x):
    assert_equal(fixed().fit(x, Y).predict(x), fixed().fit(X, Y).predict(X))


@pytest.mark.parametrize(
    "x",
    [
        [None, *X[1:]],
        [pd.NA, *X[1:]],
        np.ma.masked_equal(X, 1),
        pd.Series([None, *X[1:]], dtype="Int64"),
        pl.Series([None, *range(2, 41)]),
        pl.Series([None, *DAYS[1:]]),
        pd.Series([None, *DAYS[1:]]),
        pd.to_datetime([None, *DAYS[1:]], utc=True),
    ],
)
def test_missing_values(x):
    model = fixed().fit(x, Y)
    assert model.summary()["dropped"] == 1
    assert_allclose(
        model.predict(x), [np.nan, *fixed().fit(X[1:], Y[1:]).predict(X[1:])], atol=1e-9
    )


@pytest.mark.parametrize(
    ("x", "kind"),
    [
        (DAYS, "civil"),
        *((np.array(DAYS, f"datetime64[{unit}]"), "civil") for unit in ("D", "s", "ns")),
        (pd.PeriodIndex(DAYS, freq="D"), "civil"),
        (pl.Series(DAYS), "civil"),
        (pd.Series(pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo")), "utc"),
        (list(pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo")), "utc"),
        (pl.Series(DAYS).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Asia/Tokyo"), "utc"),
    ],
)
def test_dates(x, kind):
    model = fixed().fit(x, Y)
    assert model.summary()["inputs"][0]["time"]["kind"] == kind
    dates, slopes = list(model.band(x, deriv=1, time_unit="week").values())[:2]
    assert_equal(dates, np.array(DAYS, "datetime64[us]"))
    assert_allclose(slopes, 7 * fixed().fit(X, Y).band(X, deriv=1)["fit"], atol=1e-9)
    assert_equal(model.predict(dates), model.predict(x))


def test_times_of_day():
    times = [dt.time(9, int(minute)) for minute in X]
    model = fixed(time_unit="minute").fit(pl.Series(times), Y)
    assert_allclose(model.predict(times), fixed().fit(X, Y).predict(X), atol=1e-9)
    assert_equal(model.predict(model.band(times)["x"]), model.predict(times))


@pytest.mark.parametrize("points", [X, DAYS, pd.to_datetime(DAYS)])
def test_points_of_another_kind_are_refused(points):
    with pytest.raises(ValueError, match="but the model was fitted to"):
        fixed().fit(pd.to_datetime(DAYS, utc=True), Y).predict(points)


@FRAMES
def test_columns_are_matched_by_name(frame, plane):
    x, y = plane
    a, b = x.T
    model = fixed(bandwidth=[0.3, 1]).fit(frame({"a": a, "b": b}), y)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert_equal(model.predict(frame({"y": y, "b": b, "a": a})), model.predict(x))
    with pytest.raises(ValueError, match="no column 'b'"):
        model.predict(frame({"a": a, "c": b}))


def test_numbered_columns_are_names_too(plane):
    frame = pd.DataFrame(plane[0])
    model = fixed(bandwidth=[0.3, 1]).fit(frame, plane[1])
    assert_equal(model.predict(frame[[1, 0]]), model.predict(frame))


def test_an_input_called_fit_hides_nothing():
    model = fixed().fit({"fit": X}, Y)
    assert_equal(model.band(X)["fit_"], X)
    assert_equal(model.band(X)["fit"], fixed().fit(X, Y).predict(X))


@FRAMES
def test_float64_is_not_copied(frame):
    x = np.linspace(0, 40, 200_000)
    table, y, model = (
        frame({"x": x}),
        np.sin(x) + np.sin(x**3),
        fixed(correlation="none", variance="constant"),
    )
    tracemalloc.start()
    model.fit(table, y, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, Y[1:]), "inconsistent numbers of samples"),
        ((X, Y, -X), "row 1, column 'w': the weight -1 is negative"),
        (([1, np.inf, *X[2:]], Y), "row 2, column 'x': the value is infinite"),
        (({"a": [1, "b", *X[2:]]}, Y), "row 2, column 'a': 'b' is text"),
        (([1, *DAYS[1:]], Y), "mixes"),
        ((X.astype("timedelta64[s]"), Y), "durations"),
        ((X, DAYS), "can only be inputs"),
        ((X, np.c_[Y, Y]), "1d array"),
        ((X.reshape(2, 4, 5), Y), "1 or 2 dimensions"),
        ((pd.DataFrame(np.c_[X, Y], columns=["a", "a"]), Y), "several columns named 'a'"),
        (({"a\0b": X}, Y), "null character"),
        (({}, Y), "no column"),
    ],
)
def test_bad_data(arguments, message):
    with pytest.raises(ValueError, match=message):
        fixed().fit(*arguments)


def test_bad_options():
    with pytest.raises(ValueError, match="option 'kernel': 'box' is not one of"):
        Smoother(kernel="box").fit(X, Y)
    model = fixed().fit(X, Y)
    with pytest.raises(ValueError, match="option 'level'"):
        model.band(level=95)
    with pytest.raises(ValueError, match="grid and X"):
        model.band(X, grid=5)
    with pytest.raises(TypeError, match="'kernel' is not an option of a band"):
        model.band(kernel="rbf")


@FRAMES
def test_a_group_has_one_label_in_every_type(frame):
    days = np.array(DAYS[:2] * 20, dtype="datetime64[ns]")
    model = fixed(by="day").fit(frame({"x": X, "day": days}), Y)
    assert list(model.band(grid=2)["day"][::2]) == ["2024-01-02", "2024-01-03"]
    expected = model.predict({"x": [3], "day": DAYS[:1]})
    assert_equal(model.group(days[0]).predict([3]), expected)
    numbers = (1 - X % 2).astype(np.float32)
    model = fixed(by="number").fit(frame({"x": X, "number": numbers}), Y)
    assert_equal(model.group(numbers[0]).predict([3]), expected)
