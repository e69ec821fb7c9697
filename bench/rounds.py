"""What a fit with Dask moves and costs, for docs/dask.md: python -m bench.rounds [ROWS PARTS]."""

import sys
import time
from collections.abc import Iterator
from typing import Any

import dask.array as da
import numpy as np
from dask import config
from dask.local import get_sync

import bench.library  # noqa: F401  It makes the package importable.

# isort: split
import lissom


def cases(rows: int) -> Iterator[tuple[str, Any, Any, dict[str, Any]]]:
    random = np.random.default_rng(1)
    X, noise = random.uniform(size=(rows, 4)), random.normal(scale=0.3, size=rows)
    x, terms = np.sort(X[:, 0]), np.sin(6 * X)
    yield "Plain", X[:, 0], terms[:, 0] + noise, {}
    yield "Varying variance", X[:, 0], terms[:, 0] + noise * (0.2 + 2 * X[:, 0]), {}
    yield "Outliers", X[:, 0], terms[:, 0] + noise + 10 * (X[:, 1] < 0.03), {}
    yield "Serial, sorted", x, np.sin(6 * x) + np.convolve(noise, 0.7 ** np.arange(40))[:rows], {}
    yield "Two inputs", X[:, :2], terms[:, 0] * terms[:, 1] + noise, {}
    yield "Additive, four inputs", X, terms.sum(axis=1) + noise, {"additive": True}


class Meter:
    """A scheduler that runs the tasks in turn, and notes the bytes and time of the summaries."""

    def __init__(self) -> None:
        self.rounds = self.questions = self.tallies = 0
        self.seconds = self._began = 0.0

    def __call__(self, graph: dict[Any, Any], keys: list[Any], **_: object) -> object:
        asked = [node.value[0] for key, node in graph.items() if "lissom-question" in key]
        self.rounds += len(asked)
        self.questions += sum(map(len, asked))
        callbacks = [(None, None, self._before, self._after, None)]
        return get_sync(graph, keys, callbacks=callbacks)

    def _before(self, *_: object) -> None:
        self._began = time.thread_time()

    def _after(self, key: tuple[str, int], result: bytes, *_: object) -> None:
        if "lissom-tally" in key[0]:
            self.tallies += len(result)
            self.seconds += time.thread_time() - self._began


def main(rows: int = 4_000_000, parts: int = 4) -> None:
    print("| Data | Rounds | Questions, kB | Tallies, kB | Workers, ns a row | Client, s |")
    print("|---|---|---|---|---|---|")
    cut: Any = da.from_array
    for title, X, y, options in cases(rows):
        meter, model = Meter(), lissom.Smoother(threads=1, **options)
        arrays = [cut(v, (rows // parts, -1)[: v.ndim], name=False) for v in (X, y)]
        began = time.process_time()
        with config.set(scheduler=meter):
            model.fit(*arrays)
        print(
            f"| {title} | {meter.rounds} | {meter.questions / 1e3:,.0f} "
            f"| {meter.tallies / parts / 1e3:,.0f} | {1e9 * meter.seconds / rows:.0f} "
            f"| {time.process_time() - began - meter.seconds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
