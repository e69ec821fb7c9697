"""Running a graph on whichever scheduler Dask would use, with a progress bar and Ctrl-C."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from dask.base import get_scheduler
from dask.callbacks import Callback
from dask.typing import Key

from lissom._columns import Data, is_from
from lissom._partitions import Graph
from lissom._progress import WATCH_SECONDS, Progress


class Rounds:
    def __init__(self, collections: Sequence[Data], progress: Progress) -> None:
        self._get: Any = get_scheduler(collections=collections)  # type: ignore[no-untyped-call]
        self._progress = progress
        self._count = 0

    def compute(
        self, graph: Graph, wanted: list[Key], counted: list[Key] | None = None
    ) -> list[Any]:
        """The values of the keys `wanted`. The bar shows how many of `counted` are done."""
        counted = counted or wanted
        on_cluster = is_from("distributed", getattr(self._get, "__self__", None), "Client")
        self._count += 1
        with self._progress.step(f"round {self._count}", len(counted)):
            return list((self._on_cluster if on_cluster else self._here)(graph, wanted, counted))

    def _here(self, graph: Graph, wanted: list[Key], counted: list[Key]) -> Any:  # noqa: ANN401
        keys, due = set(counted), 0.0

        def after_task(key: Key, *_: object) -> None:
            nonlocal due
            self._progress.advance(key in keys)
            if time.monotonic() > due:
                due = time.monotonic() + WATCH_SECONDS
                self._progress.draw()

        own = (None, None, None, after_task, None)
        return self._get(graph, wanted, callbacks=[*Callback.active, own])

    def _on_cluster(self, graph: Graph, wanted: list[Key], counted: list[Key]) -> Any:  # noqa: ANN401
        """A counted task's future is let go once it is done, or its result would stay in memory."""
        client, results = self._get.__self__, set(wanted)
        keys = [*wanted, *(key for key in counted if key not in results)]
        futures = dict(zip(keys, client.get(graph, keys, sync=False), strict=True))
        running, waited = counted, [futures[key] for key in wanted]
        try:
            while not all(future.done() for future in waited):
                with client.as_current(), suppress(TimeoutError):
                    sys.modules["distributed"].wait(waited, WATCH_SECONDS)
                done = {key for key in running if futures[key].done()}
                running = [key for key in running if key not in done]
                for key in done - results:
                    futures.pop(key).release()
                self._progress.advance(len(done))
                self._progress.draw()
            return client.gather(waited)
        finally:
            # The scheduler drops the tasks that nobody wants, so this cancels a round cut short.
            for future in futures.values():
                future.release()
