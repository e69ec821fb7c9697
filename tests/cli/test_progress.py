"""The progress bar, and Ctrl-C."""

import contextlib
import os
import random
import subprocess
import time

import pytest

from tests.terminal import BAR, Terminal, check_interrupt

ROWS = "".join(f"{i % 997},{i % 997 // 100 + i % 7}\n" for i in range(40000)).encode()
SLOW = ["-y", "y", "--tune", "cv", "--folds", "400", "--search", "csa", "--robust", "huber"]


@pytest.fixture
def tangle(write_table):
    """Groups that take seconds each with the options SLOW."""
    draw = random.Random(2)
    columns = {name: [draw.random() for _ in range(2000)] for name in "abcdy"}
    return write_table(columns | {"g": [i % 4 for i in range(2000)]})


def feed(process, enough):
    """Send rows slowly, so that reading lasts however fast the machine is."""
    with contextlib.closing(process.stdin):
        process.stdin.write(b"x,y\n")
        while not enough():
            process.stdin.write(ROWS)
            time.sleep(0.1)


def test_groups_show_their_share_and_ctrl_c_erases_it(command, tangle):
    words = [command, "fit", tangle, *SLOW, "--by", "g", "--save", "model.json"]
    assert check_interrupt(words, r"fitting the groups +\d+% \[") == ""
    assert os.listdir() == [tangle.name]  # noqa: PTH208


def test_the_bar_fits_the_terminal_and_leaves_only_the_output(command):
    words = [command, "fit", "-", "--bandwidth", "99", "--gamma", "1", "--json"]
    with Terminal(words, columns=30, stdin=subprocess.PIPE) as terminal:
        feed(terminal.process, lambda: terminal.read(0) and "reading" in terminal.output)
        assert terminal.finish() == 0
        drawings = [part for part in terminal.output.split("\r") if BAR.match(part)]
        assert max(map(len, drawings)) < 30
        assert terminal.screen().startswith("{\n")
        assert not BAR.search(terminal.screen())


def test_a_pipe_gets_no_bar(command):
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    words = [command, "fit", "-", "--bandwidth", "99", "--gamma", "1"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, **pipes) as process:
        end = time.monotonic() + 1.5
        feed(process, lambda: time.monotonic() > end)
        assert process.stderr.read() == b""
    assert process.returncode == 0
