"""Finds the fastest peer for a job. One R and one Python process serve all the jobs."""

import json
import re
import select
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from math import nan
from pathlib import Path

import numpy as np

from bench.fronts import HERE, Command
from bench.jobs import Job
from bench.programs import Setup

# A peer is stopped once it is this many times slower than Lissom, but gets at least LEAST_CAP.
HOPELESS = 3
LEAST_CAP = 4.0
WARM_UP = 1.0

# Beyond this only the first peer runs: the others are slower by far, and stopping one costs time.
MANY_ROWS = 10**5


@dataclass(frozen=True)
class Result:
    """If it did not finish, the times are those that it was allowed."""

    peer: str
    from_file: float
    in_memory: float
    finished: bool = False
    megabytes: float = nan
    rmse: float = nan


class Server:
    """A running peers.R or peers.py. It is started when needed, and ended if it takes too long."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.process: subprocess.Popen[str] | None = None

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def ask(self, request: list[str], cap: float) -> tuple[float, float, float] | None:
        """Seconds from the file and in memory, and peak megabytes."""
        if not self.process:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        print(*request, sep="\t", file=requests, flush=True)
        answers.readline()
        facts = Path("/proc", str(self.process.pid))
        (facts / "clear_refs").write_text("5")  # Forget the peak so far.
        print(file=requests, flush=True)
        if not select.select([answers], [], [], cap)[0]:
            self.stop()
            return None
        from_file, in_memory = map(float, answers.readline().split())
        (peak,) = re.findall(r"VmHWM:\s*(\d+)", (facts / "status").read_text())
        return from_file, in_memory, int(peak) * 1024 / 1e6


class Peers:
    """Jobs that ask the same of a peer share one result, which `reuse` keeps between runs."""

    def __init__(self, setup: Setup, reuse: bool) -> None:
        self.setup = setup
        self.r = Server(["Rscript", HERE / "peers.R"])
        self.python = Server([sys.executable, "-P", HERE / "peers.py"])
        self.path = setup.folder / f"peers-{setup.seed}.json"
        self.known: dict[str, Result] = {}
        with suppress(FileNotFoundError):
            saved = json.loads(self.path.read_text()) if reuse else {}
            self.known = {key: Result(**fields) for key, fields in saved.items()}

    def close(self) -> None:
        self.r.stop()
        self.python.stop()
        self.path.write_text(json.dumps({key: asdict(known) for key, known in self.known.items()}))

    def measure(self, peer: str, job: Job, cap: float) -> Result:
        data, at = self.setup.tables(job)
        fit = self.setup.folder / "fit.raw"
        server = self.python if peer.startswith(("sklearn", "statsmodels")) else self.r
        request = [peer, job.topic.task, data.csv, at.csv, fit, self.setup.budget]
        answer = server.ask(list(map(str, request)), cap + WARM_UP)
        if answer is None:
            return Result(peer, cap, cap)
        rmse = self.setup.rmse(job, np.fromfile(fit)) if job.topic.task == "fit" else nan
        return Result(peer, answer[0], answer[1], True, answer[2], rmse)

    def result(self, peer: str, job: Job, cap: float) -> Result:
        """What a peer could not do in time for fewer rows, it is not asked to do for more."""
        keys = [
            f"{peer} {job.topic.task} {job.topic.source.name} {rows}"
            for rows in job.topic.sizes
            if rows <= job.rows
        ]
        for key in keys:
            known = self.known.get(key)
            enough = cap if key == keys[-1] else min(cap, LEAST_CAP)
            if known and (key == keys[-1] if known.finished else known.from_file >= enough):
                return known
        self.known[keys[-1]] = self.measure(peer, job, cap)
        return self.known[keys[-1]]

    def fastest(self, job: Job, lissom_seconds: float) -> Result | None:
        """Each peer gets no longer than the best so far took."""
        cap = min(max(LEAST_CAP, HOPELESS * lissom_seconds), self.setup.cap)
        best: Result | None = None
        for peer in job.topic.peers:
            if best and job.rows > MANY_ROWS:
                break
            found = self.result(peer, job, best.from_file if best and best.finished else cap)
            if not best or (found.finished and found.in_memory < best.in_memory):
                best = found
        return best
