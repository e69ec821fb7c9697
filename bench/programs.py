"""Runs Lissom and the peers on a sample, and measures them."""

import json
import subprocess
import time
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import median

import numpy as np

from bench.fronts import Command, front_ends
from bench.jobs import Job
from bench.sample import Sample

PEERS_SCRIPT = Path(__file__).with_name("peers.R")


@dataclass(frozen=True)
class Measurement:
    """Median seconds to a tuned fit with its uncertainty, the fit's error, and peak memory."""

    program: str
    seconds_from_file: float
    seconds_in_memory: float
    rmse: float
    peak_megabytes: float


def run(command: Command) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_for_peak_memory(command: Command, folder: Path) -> tuple[str, float]:
    """The output and the peak megabytes. A direct child would inherit this process's peak."""
    report = folder / "peak"
    output = run(["time", "--format=%M", f"--output={report}", *command])
    return output, int(report.read_text()) * 1024 / 1e6


def median_seconds(command: Command, budget: float) -> float:
    runs: list[float] = []
    while not runs or sum(runs) < budget:
        start = time.perf_counter()
        run(command)
        runs.append(time.perf_counter() - start)
    return median(runs)


def seconds_through(front: str, job: Job, sample: Sample, build: Path, budget: float) -> float:
    call: Command = [
        *front_ends(build)[front],
        *(str(job.curve.inputs), sample.data.raw, sample.at.raw, str(budget)),
        *chain.from_iterable(job.options.items()),
    ]
    return median(map(float, run(call).split()))


def measure_lissom(job: Job, sample: Sample, build: Path, budget: float) -> Measurement:
    curve = sample.folder / "curve.csv"
    flags = (f"--{name}={value}" for name, value in job.options.items())
    command: Command = [
        *(build / "lissom", "fit", sample.data.csv, "-y", "y"),
        *("--at", sample.at.csv, "--curve", curve),
        *flags,
    ]
    _, peak_megabytes = run_for_peak_memory(command, sample.folder)
    return Measurement(
        program="Lissom",
        seconds_from_file=median_seconds(command, budget),
        seconds_in_memory=seconds_through("C", job, sample, build, budget),
        rmse=sample.rmse(np.genfromtxt(curve, delimiter=",", names=True)["fit"]),
        peak_megabytes=peak_megabytes,
    )


def measure_peer(peer: str, sample: Sample, budget: float) -> Measurement:
    command: Command = ["Rscript", PEERS_SCRIPT, peer, sample.data.csv, sample.at.csv]
    fit, peak_megabytes = run_for_peak_memory(command, sample.folder)
    seconds = json.loads(run([*command, str(budget)]))
    return Measurement(
        program=peer,
        seconds_from_file=seconds["from_file"],
        seconds_in_memory=seconds["in_memory"],
        rmse=sample.rmse(np.array(fit.split(), dtype=float)),
        peak_megabytes=peak_megabytes,
    )
