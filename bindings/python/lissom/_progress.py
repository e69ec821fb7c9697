"""Long calls: their progress bar, and stopping them."""

import contextvars
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache, partial

from lissom._library import FUNCTIONS, Handle, call

WATCH_SECONDS = 0.1


class Progress(Handle):
    """Of one call. Only the main thread draws it, since bars would write over each other."""

    def __init__(self) -> None:
        super().__init__("progress")
        self._begun: int | None = None
        call("progress_create", self.out)

    @contextmanager
    def step(self, name: str, total: int) -> Iterator[None]:
        """A step of Python's own, which `advance` counts up to the total."""
        self._begun = FUNCTIONS["progress_begin"](self, name.encode(), total)
        try:
            yield
        finally:
            FUNCTIONS["progress_end"](self._begun)

    def advance(self, units: int) -> None:
        FUNCTIONS["progress_advance"](self._begun, units)

    def stop(self) -> None:
        FUNCTIONS["progress_stop"](self)

    def draw(self) -> None:
        """A notebook's stream is no terminal, though its descriptor may lead to the server's."""
        with suppress(AttributeError, OSError, ValueError):  # The stream is None, or closed.
            if _on_main_thread() and sys.stderr.isatty():
                _show(FUNCTIONS["progress_draw"](self, sys.stderr.fileno()))

    def erase(self) -> None:
        _show(FUNCTIONS["progress_erase"](self))


def _show(text: bytes) -> None:
    if text:
        with suppress(OSError):
            print(text.decode(), end="", file=sys.stderr, flush=True)


@cache
def _worker() -> ThreadPoolExecutor:
    """It is kept, because a new thread would add a tenth to the time of a small fit."""
    return ThreadPoolExecutor(1, thread_name_prefix="lissom")


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _retire_worker() -> None:
    """Python warns of a fork while other threads exist."""
    if _on_main_thread():
        _worker().shutdown()
        _worker.cache_clear()


os.register_at_fork(before=_retire_worker, after_in_child=_worker.cache_clear)


def _hand_over(work: Callable[[], None]) -> Future[None] | None:
    try:
        return _worker().submit(contextvars.copy_context().run, work)
    except RuntimeError:  # No thread is to be had, as while the interpreter shuts down.
        _worker.cache_clear()
        return None


def run(name: str, *arguments: object, progress: Progress) -> None:
    """Make a long call, whose options report to `progress`.

    Signals are handled only by the main thread, and only between Python's instructions. So that
    thread hands the call to another, and waits. A watcher would have to win the GIL each time,
    and ctypes discards a KeyboardInterrupt that strikes as a callback begins.
    """
    work, job = partial(call, name, *arguments), None
    if not _on_main_thread():
        work()
        return
    try:
        job = _hand_over(work)
        # A signal that another thread receives does not end a wait.
        while job is not None and not job.done():
            if wait([job], WATCH_SECONDS).not_done:
                progress.draw()
        work() if job is None else job.result()
    except BaseException:
        progress.stop()
        # A second interrupt may end this wait: the worker holds all that the library is using.
        if job is not None:
            wait([job])
        raise
    finally:
        progress.erase()
