"""Tallies: the summaries of rows that answer a fit's questions, and add."""

import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import byref, c_int, c_size_t, c_void_p
from queue import Empty, SimpleQueue

from lissom._library import CANCELLED, FUNCTIONS, Handle, call
from lissom._options import Options
from lissom._progress import WATCH_SECONDS
from lissom._rows import Rows

_Ask = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p)


class Tally(Handle):
    def __init__(self, question: bytes) -> None:
        super().__init__("tally")
        call("tally_create", question, len(question), self.out)

    def add(self, rows: Rows, first_row: int, options: Options) -> None:
        call("tally_add", self, rows.view(), first_row, options)

    def merge(self, answer: bytes) -> None:
        call("tally_merge", self, answer, len(answer))

    def write(self) -> bytes:
        written, size = Handle("bytes"), c_size_t()
        call("tally_write", self, written.out, byref(size))
        return ctypes.string_at(written._as_parameter_, size.value)


def fit_by_asking(
    columns: Rows, rows: int, answer: Callable[[bytes], bytes], options: Options
) -> Handle:
    """A lissom_model of the rows that `answer` tallies.

    The library works on a thread of its own and `answer` on the caller's, which has Dask's settings
    and hears Ctrl-C. None in either queue means that there is no more to come.
    """
    questions: SimpleQueue[bytes | None] = SimpleQueue()
    answers: SimpleQueue[bytes | None] = SimpleQueue()
    model = Handle("model", keeps=options.plugin)

    def ask(_: int, question: int, size: int, tally: int, error: int) -> int:
        questions.put(ctypes.string_at(question, size))
        if (given := answers.get()) is None:
            answers.put(None)
            return CANCELLED
        return int(FUNCTIONS["tally_merge"](tally, given, len(given), error))

    def next_question() -> bytes | None:
        while True:
            with suppress(Empty):
                return questions.get(timeout=WATCH_SECONDS)
            options.progress.draw()

    with ThreadPoolExecutor(1, thread_name_prefix="lissom") as pool:
        try:
            arguments = columns.view(), rows, _Ask(ask), None, options, model.out
            job = pool.submit(call, "fit_tallies", *arguments)
            job.add_done_callback(lambda _: questions.put(None))
            for question in iter(next_question, None):
                answers.put(answer(question))
            job.result()
        finally:
            options.progress.stop()
            answers.put(None)
    return model
