"""Run a program on a terminal of its own.

As a script, `terminal.py PROGRAM...` is the check that every front end shares: the program shows
a progress bar, Ctrl-C ends it, and no bar is left on the screen.
"""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

BAR = re.compile(r"\d+:\d\d [a-z]+")
PATIENCE = 30


def take_terminal(descriptor):
    """A background job ignores Ctrl-C, and its children would too."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(descriptor, termios.TIOCSCTTY, struct.pack("i", 0))


class Terminal:
    def __init__(self, words, columns=80, **streams):
        self.keyboard, own = pty.openpty()
        termios.tcsetwinsize(own, (24, columns))
        self.output = ""
        self.deadline = time.monotonic() + PATIENCE
        self.process = subprocess.Popen(
            words,
            **{"stdin": own, "stdout": own, "stderr": own} | streams,
            start_new_session=True,
            preexec_fn=lambda: take_terminal(own),
        )
        os.close(own)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)

    def read(self, seconds=1):
        """False once the program has closed the terminal."""
        assert time.monotonic() < self.deadline, f"the program goes on: {self.screen()}"
        if not select.select([self.keyboard], [], [], seconds)[0]:
            return True
        try:
            self.output += os.read(self.keyboard, 1 << 16).decode(errors="replace")
        except OSError:
            return False
        return True

    def wait_for(self, pattern):
        while not re.search(pattern, self.output):
            assert self.read(), f"no {pattern} in {self.output!r}"

    def interrupt(self):
        os.write(self.keyboard, b"\x03")

    def finish(self):
        while self.read():
            pass
        return self.process.wait(PATIENCE)

    def screen(self):
        """What is left to see, once carriage returns have had their effect."""
        lines = []
        for written in self.output.split("\n"):
            line = ""
            for part in written.split("\r"):
                line = part + line[len(part) :]
            lines.append(line.rstrip())
        return "\n".join(lines).strip()


def check_interrupt(words, bar=BAR):
    with Terminal(words) as terminal:
        terminal.wait_for(bar)
        terminal.interrupt()
        assert terminal.finish() != 0, terminal.screen()
        assert not BAR.search(terminal.screen()), terminal.screen()
        return terminal.screen()


if __name__ == "__main__":
    print(check_interrupt(sys.argv[1:]))
