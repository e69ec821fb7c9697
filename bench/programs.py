"""Runs Lissom on a job through each front end, and measures it."""

import os
import signal
import subprocess
import time
from dataclasses import dataclass, field
from itertools import chain
from math import inf, nan
from pathlib import Path
from statistics import median

import numpy as np

from bench.fronts import Command, front_ends
from bench.jobs import Array, Job
from bench.sample import Table, new_points, simulate


@dataclass(frozen=True)
class Setup:
    """Each timing repeats for `budget` seconds, and a run is stopped after `cap`."""

    build: Path
    budget: float
    cap: float
    seed: int
    fronts: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return self.build / "bench"

    def tables(self, job: Job) -> tuple[Table, Table]:
        at, _ = new_points(job.topic.source, job.points, self.folder)
        return simulate(job.topic.source, job.rows, self.folder, self.seed), at

    def rmse(self, job: Job, fit: Array) -> float:
        """Groups have the same truth, and are predicted one after another."""
        _, truth = new_points(job.topic.source, job.points, self.folder)
        return float(np.sqrt(np.nanmean((fit.reshape(-1, len(truth)) - truth) ** 2)))


@dataclass
class Measurement:
    """Median seconds by front end, infinite for a run that was stopped."""

    seconds: dict[str, float] = field(default_factory=dict)
    megabytes: float = nan
    rmse: float = nan


def run(command: Command, cap: float) -> str:
    """The output. Whatever stops the wait also ends the program and its children."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            output, _ = process.communicate(timeout=cap)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return output


def median_seconds(command: Command, budget: float) -> float:
    """With no cap: waiting with a time limit polls, which would add to short times."""
    runs: list[float] = []
    while not runs or sum(runs) < budget:
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        runs.append(time.perf_counter() - start)
    return median(runs)


def start_up_seconds(setup: Setup) -> float:
    return median_seconds([setup.build / "lissom", "--version"], setup.budget)


def time_call(front: str, job: Job, setup: Setup) -> float:
    source, (data, at) = job.topic.source, setup.tables(job)
    call: Command = [
        *front_ends(setup.build)[front],
        *(job.topic.task, str(source.inputs), str(source.groups), data.raw, at.raw),
        *(str(setup.budget), *chain.from_iterable(job.options)),
    ]
    runs = [float(line) for line in run(call, setup.cap).split()]
    return median(runs[1:] or runs)


def command_line(job: Job, setup: Setup, curve: Path) -> Command:
    """For a task that starts from a model, this fits and saves one."""
    lissom, (data, at) = setup.build / "lissom", setup.tables(job)
    flags = [f"--{name}={value}" for name, value in job.options]
    fit: Command = [lissom, "fit", data.csv, "-y", "y", *flags]
    fit = [*fit, "--by", "g"] if job.topic.source.groups else fit
    if job.topic.task == "plot":
        return [*fit, "--plot", setup.folder / "plot.png"]
    if job.topic.task == "fit":
        return [*fit, "--at", at.csv, "--curve", curve]
    model = setup.folder / "model.json"
    run([*fit, "--save", model], setup.cap)
    band_flags = (flag for flag in flags if flag.startswith("--interval"))
    return [lissom, "predict", model, *band_flags, "--at", at.csv, "--curve", curve]


def time_command(job: Job, setup: Setup, result: Measurement) -> float:
    """Its first run gives the memory and the error. A direct child would inherit our peak."""
    curve, peak = setup.folder / "curve.csv", setup.folder / "peak"
    command = command_line(job, setup, curve)
    start = time.perf_counter()
    run(["time", "--format=%M", f"--output={peak}", *command], setup.cap)
    first = time.perf_counter() - start
    result.megabytes = int(peak.read_text()) * 1024 / 1e6
    if job.topic.task == "fit" and "deriv" not in job.topic.options:
        result.rmse = setup.rmse(job, np.genfromtxt(curve, delimiter=",", names=True)["fit"])
    return first if first > 2 * setup.budget else median_seconds(command, setup.budget)


def measure_lissom(job: Job, setup: Setup) -> Measurement:
    fronts = ["command"] if job.topic.task == "plot" else ["command", "C"]
    fronts += ["Python", "R", "Octave"] if job.topic.packages else []
    result = Measurement()
    for front in (front for front in fronts if front in setup.fronts):
        try:
            result.seconds[front] = (
                time_command(job, setup, result)
                if front == "command"
                else time_call(front, job, setup)
            )
        except subprocess.TimeoutExpired:
            result.seconds[front] = inf
            break
    return result
