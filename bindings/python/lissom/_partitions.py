"""Dask collections as pieces of rows: X, y and weights lined up, however each is cut."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import isnan
from typing import Any, NamedTuple, Self, TypeAlias
from uuid import uuid4

from dask.task_spec import DataNode, Task, TaskRef
from dask.typing import Key

from lissom._columns import Data, RowError, arguments_of, is_dask, is_from
from lissom._rows import Rows, Table

Graph: TypeAlias = dict[Key, Any]


def new_name(title: str) -> str:
    return f"lissom-{title}-{uuid4().hex}"


def new_keys(title: str, count: int) -> list[Key]:
    name = new_name(title)
    return [(name, k) for k in range(count)]


def whole_rows(array: Data) -> Data:
    """The Dask array, with all the columns in each block."""
    if array.ndim not in (1, 2):
        raise ValueError(f"a Dask array should have 1 or 2 dimensions, not {array.ndim}")
    return array.rechunk({1: -1}) if array.ndim == 2 and array.numblocks[1] > 1 else array


def _cut(data: Data, start: int, stop: int) -> Data:
    return (data.iloc if hasattr(data, "iloc") else data)[start:stop]


class Slice(NamedTuple):
    """Rows of one of a task's blocks, which held `length` when they were counted."""

    block: int
    member: int | None  # its place in the block, where that is a tuple of several partitions
    start: int
    stop: int
    length: int

    def take(self, blocks: Sequence[Data]) -> Data:
        data = blocks[self.block] if self.member is None else blocks[self.block][self.member]
        if len(data) != self.length:
            raise ValueError(
                f"a partition that had {self.length} rows now has {len(data)}: the fit reads the "
                "data several times, so persist() it or make it repeatable"
            )
        return _cut(data, self.start, self.stop)


@dataclass(frozen=True)
class Piece:
    """What one task reads: runs of rows, each with its first row and a slice of every source."""

    names: list[object] | None  # of the sources that make X, if it is a dict
    runs: list[tuple[int, list[Slice]]]

    def read(
        self, blocks: Sequence[Data], convert: Callable[[Table], Rows]
    ) -> Iterator[tuple[int, Rows]]:
        for first, slices in self.runs:
            parts = [part.take(blocks) for part in slices]
            count = 1 if self.names is None else len(self.names)
            X = parts[0] if self.names is None else dict(zip(self.names, parts, strict=False))
            y, weights = [*parts[count:], None, None][:2]
            try:
                rows = convert(Table(X))
                yield first, rows if y is None else rows.with_response(y, weights)
            except RowError as error:
                raise RowError(first + error.row, error.cause) from None


@dataclass
class _Source:
    """X, one of its columns, y or the weights: the keys of its blocks, and their lengths."""

    keys: list[Key]
    lengths: list[int] | None = None
    member: int | None = None

    @classmethod
    def of_array(cls, array: Data, graph: Graph) -> Self:
        # Optimised one by one, X and y would each do the work that they share.
        keys = _adopt(whole_rows(array).to_delayed(optimize_graph=False).ravel(), graph)
        return cls(keys, None if isnan(array.shape[0]) else list(array.chunks[0]))

    @classmethod
    def of_local(cls, data: Data, ends: Sequence[int], graph: Graph) -> Self:
        spans = list(pairwise([0, *ends]))
        keys = new_keys("rows", len(spans))
        graph.update({k: DataNode(k, _cut(data, *s)) for k, s in zip(keys, spans, strict=True)})
        return cls(keys, [stop - start for start, stop in spans])


def _adopt(blocks: Sequence[Any], graph: Graph) -> list[Key]:
    graph.update(blocks[0].__dask_graph__())
    return [block.key for block in blocks]


def _bundle(*partitions: Data) -> tuple[Data, ...]:
    return partitions


def _sources_of_frames(frames: Sequence[Data], graph: Graph) -> list[_Source]:
    """Frames with as many partitions go as one, so that a file which they share is read once."""
    sources: dict[int, _Source] = {}
    for count in {frame.npartitions for frame in frames}:
        places = [k for k, frame in enumerate(frames) if frame.npartitions == count]
        first, *others = (frames[k].clear_divisions() for k in places)
        bundles = first.map_partitions(
            _bundle, *others, meta=(None, object), enforce_metadata=False, align_dataframes=False
        )
        keys = _adopt(bundles.to_delayed(), graph)
        sources |= {k: _Source(keys, member=member) for member, k in enumerate(places)}
    return [sources[k] for k in range(len(frames))]


def _length(block: Data, member: int | None) -> int:
    return len(block if member is None else block[member])


def _count_rows(
    sources: Sequence[_Source], graph: Graph, compute: Callable[[Graph, list[Key]], list[Any]]
) -> None:
    unknown = [source for source in sources if source.lengths is None]
    blocks = [(key, source.member) for source in unknown for key in source.keys]
    keys = new_keys("count", len(blocks))
    tasks = {k: Task(k, _length, TaskRef(b), m) for k, (b, m) in zip(keys, blocks, strict=True)}
    lengths = iter(compute(graph | tasks, keys) if keys else [])
    for source in unknown:
        source.lengths = [next(lengths) for _ in source.keys]


class Partitions:
    """A piece for each partition of the first Dask collection, but for the empty ones.

    Rows are matched by position, as in memory. `compute` is used if lengths are unknown.
    """

    def __init__(
        self,
        X: Data,
        y: Data,
        weights: Data,
        compute: Callable[[Graph, list[Key]], list[Any]],
    ) -> None:
        self.graph: Graph = {}
        self._names = list(X) if isinstance(X, Mapping) else None
        given = dict(enumerate(arguments_of(X, y, weights)))
        lazy = {k: data for k, data in given.items() if is_dask(data)}
        frames = {k: data for k, data in lazy.items() if not is_from("dask.array", data, "Array")}
        found = dict(zip(frames, _sources_of_frames([*frames.values()], self.graph), strict=True))
        found |= {k: _Source.of_array(lazy[k], self.graph) for k in lazy if k not in frames}
        _count_rows([*found.values()], self.graph, compute)

        totals = [sum(found[k].lengths or ()) if k in lazy else len(given[k]) for k in given]
        if len(set(totals)) > 1:
            raise ValueError(f"the columns have inconsistent numbers of samples: {totals}")
        self.rows = totals[0]
        ends = sorted(set(accumulate(found[min(lazy)].lengths or ())) - {0}) or [0]
        self._sources = [
            found.get(k) or _Source.of_local(given[k], ends, self.graph) for k in given
        ]
        self._starts = [[0, *accumulate(source.lengths or ())] for source in self._sources]
        self._pieces = [self._piece(start, stop) for start, stop in pairwise([0, *ends])]

    def __len__(self) -> int:
        return len(self._pieces)

    def _piece(self, row: int, stop: int) -> tuple[Piece, list[Key]]:
        """A run ends where any source's block does, so that no rows are copied."""
        needed: dict[Key, int] = {}
        runs: list[tuple[int, list[Slice]]] = []
        while row < stop or not runs:
            blocks = [
                min(bisect_right(starts, row), len(starts) - 1) - 1 for starts in self._starts
            ]
            end = min(stop, *(s[b + 1] for s, b in zip(self._starts, blocks, strict=True)))
            slices = []
            for source, starts, b in zip(self._sources, self._starts, blocks, strict=True):
                place, first = needed.setdefault(source.keys[b], len(needed)), starts[b]
                length = starts[b + 1] - first
                slices.append(Slice(place, source.member, row - first, end - first, length))
            runs.append((row, slices))
            row = end
        return Piece(self._names, runs), list(needed)

    def tasks(
        self, function: Callable[..., Any], *shared: DataNode, chosen: slice = slice(None)
    ) -> tuple[Graph, list[Key]]:
        """A graph, and the keys of function(*shared, piece, *blocks) for the chosen pieces."""
        pieces = self._pieces[chosen]
        keys = new_keys(function.__name__.strip("_"), len(pieces))
        graph = self.graph | {node.key: node for node in shared}
        common = [TaskRef(node.key) for node in shared]
        for key, (piece, blocks) in zip(keys, pieces, strict=True):
            graph[key] = Task(key, function, *common, piece, *map(TaskRef, blocks))
        return graph, keys
