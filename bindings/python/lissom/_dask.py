"""Fitting, predicting and scoring with Dask collections. It is imported only when one is given."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from dask.delayed import delayed
from dask.task_spec import DataNode, Task, TaskRef
from dask.typing import Key

from lissom._columns import Column, Data, arguments_of, is_dask, is_from, mixed_kinds, title_of
from lissom._library import Array
from lissom._model import Model
from lissom._options import Options
from lissom._partitions import Graph, Partitions, Piece, new_keys, new_name, whole_rows
from lissom._progress import Progress
from lissom._rounds import Rounds
from lissom._rows import Rows, Table, require_response
from lissom._score import Squares
from lissom._tally import Tally, fit_by_asking
from lissom._times import Time

if TYPE_CHECKING:
    from lissom._smoother import Smoother

_FAN_IN = 8


@contextmanager
def _opened(progress: Progress, *data: Data) -> Iterator[tuple[Partitions, Rounds]]:
    X, y, weights = data
    require_response(y)
    rounds = Rounds([given for given in arguments_of(*data) if is_dask(given)], progress)
    try:
        yield Partitions(X, y, weights, rounds.compute), rounds
    finally:
        progress.erase()


def _to_fit(table: Table) -> Rows:
    return table.to_fit(None)


def _emptied(column: Column | None) -> Any:  # noqa: ANN401
    return column and column._replace(values=np.empty(0))


def _describe(piece: Piece, *blocks: Data) -> tuple[Rows, list[Time | None]]:
    """The columns with no rows, and each input's kind of time: None if it has no value to tell."""
    runs = [rows for _first, rows in piece.read(blocks, _to_fit)]
    kinds = [
        next((column.time for column in columns if not np.isnan(column.values).all()), None)
        for columns in zip(*(rows.inputs for rows in runs), strict=True)
    ]
    rows = runs[0]
    inputs = [_emptied(column) for column in rows.inputs]
    return Rows(inputs, None, _emptied(rows.response), _emptied(rows.weights)), kinds


def _find_columns(partitions: Partitions, rounds: Rounds) -> Rows:
    """The first piece nearly always tells. Dask's own types cannot, for a column of objects."""
    found: list[tuple[Rows, list[Time | None]]]
    found = rounds.compute(*partitions.tasks(_describe, chosen=slice(1)))
    columns, kinds = found[0]
    if None in kinds and len(partitions) > 1:
        found = rounds.compute(*partitions.tasks(_describe))
        each = zip(*(own for _, own in found), strict=True)
        kinds = [next((kind for kind in own if kind is not None), None) for own in each]
    pairs = zip(columns.inputs, kinds, strict=True)
    return replace(columns, inputs=[c._replace(time=kind or Time.NONE) for c, kind in pairs])


def _conform(column: Column, time: Time) -> Column:
    if column.time != time and not np.isnan(column.values).all():
        raise mixed_kinds(title_of(column.name, "X"))
    return column._replace(time=time)


def _tally(shared: tuple[bytes, list[Time]], piece: Piece, *blocks: Data) -> bytes:
    """On one thread, since Dask runs as many tasks as it has cores."""
    question, times = shared
    tally, options = Tally(question), Options({"threads": 1})
    for first, rows in piece.read(blocks, _to_fit):
        inputs = [_conform(*pair) for pair in zip(rows.inputs, times, strict=True)]
        tally.add(replace(rows, inputs=inputs), first, options)
    return tally.write()


def _merge(shared: tuple[bytes, list[Time]], *answers: bytes) -> bytes:
    tally = Tally(shared[0])
    for answer in answers:
        tally.merge(answer)
    return tally.write()


def _add_tree(graph: Graph, keys: list[Key], shared: Key) -> list[Key]:
    """Merge neighbours down to one key. The order is fixed, so no bit depends on the scheduler."""
    while len(keys) > 1:
        groups = [keys[first : first + _FAN_IN] for first in range(0, len(keys), _FAN_IN)]
        keys = new_keys("merge", len(groups))
        for key, group in zip(keys, groups, strict=True):
            graph[key] = Task(key, _merge, *map(TaskRef, [shared, *group]))
    return keys


def fit(X: Data, y: Data, weights: Data, values: Mapping[str, object]) -> tuple[Model, list[str]]:
    """The model, and the names of X's columns."""
    options = Options(values)
    with _opened(options.progress, X, y, weights) as (partitions, rounds):
        columns = _find_columns(partitions, rounds)
        times = [column.time for column in columns.inputs]

        def answer(question: bytes) -> bytes:
            shared = DataNode(new_name("question"), (question, times))
            graph, tallies = partitions.tasks(_tally, shared)
            return bytes(rounds.compute(graph, _add_tree(graph, tallies, shared.key), tallies)[0])

        handle = fit_by_asking(columns, partitions.rows, answer, options)
    return Model(handle, values.get("smoother")), [c.name for c in columns.inputs if c.name]


def _score(fitted: "Smoother", piece: Piece, *blocks: Data) -> list[Squares]:
    return [fitted._squares(rows) for _, rows in piece.read(blocks, fitted._points_of)]


def squares(fitted: "Smoother", X: Data, y: Data, weights: Data) -> list[Squares]:
    with _opened(Progress(), X, y, weights) as (partitions, rounds):
        found = rounds.compute(*partitions.tasks(_score, DataNode(new_name("model"), fitted)))
    return [run for piece in found for run in piece]


def _predict_frame(frame: Data, fitted: "Smoother") -> Data:
    import pandas as pd

    return pd.Series(fitted.predict(frame), frame.index, name="fit")


def _predict_block(block: Data, fitted: "Smoother") -> Array:
    return np.asarray(fitted.predict(block))


def predict(fitted: "Smoother", X: Data) -> Data:
    """The model is one node of the graph, so that a worker opens it once."""
    if not is_dask(X):
        raise TypeError("predict takes one Dask array or frame, not a dict of them")
    model = delayed(fitted, name=new_name("model"), traverse=False)
    if not is_from("dask.array", X, "Array"):
        fitted.predict(X._meta)
        return X.map_partitions(_predict_frame, model, meta=("fit", float))
    fitted.predict(np.empty((0, *X.shape[1:]), X.dtype))
    return whole_rows(X).map_blocks(
        _predict_block, model, drop_axis=list(range(1, X.ndim)), meta=np.empty(0)
    )
