"""Simulates a job's data and writes it in the forms that the programs read."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.jobs import Array, Job

NOISE = 0.25
TEST_POINTS = 200
ROWS_PER_WRITE = 100_000


@dataclass(frozen=True)
class Table:
    """The same columns as text, and as raw doubles with one column after another."""

    csv: Path
    raw: Path


@dataclass(frozen=True)
class Sample:
    """The rows to fit, the points at which to predict, and the true mean at those points."""

    folder: Path
    data: Table
    at: Table
    truth: Array

    def rmse(self, fit: Array) -> float:
        return float(np.sqrt(np.mean((fit - self.truth) ** 2)))


def write_table(stem: Path, names: list[str], columns: Array) -> Table:
    table = Table(stem.with_suffix(".csv"), stem.with_suffix(".raw"))
    columns.tofile(table.raw)
    row_format = ",".join(["%.9g"] * len(names)) + "\n"
    with table.csv.open("w") as file:
        file.write(",".join(names) + "\n")
        for start in range(0, columns.shape[1], ROWS_PER_WRITE):
            rows = columns[:, start : start + ROWS_PER_WRITE].T
            file.write(row_format * len(rows) % tuple(rows.ravel().tolist()))
    return table


def simulate(job: Job, folder: Path) -> Sample:
    random = np.random.default_rng(list(job.name.encode()))
    x = job.design.place(random.random((job.curve.inputs, job.rows)))
    y = job.curve.mean(*x) + random.normal(scale=NOISE, size=job.rows)
    points = job.design.place(random.random((job.curve.inputs, TEST_POINTS)))
    names = [f"x{number + 1}" for number in range(job.curve.inputs)]
    return Sample(
        folder=folder,
        data=write_table(folder / "data", [*names, "y"], np.vstack([x, y])),
        at=write_table(folder / "at", names, points),
        truth=job.curve.mean(*points),
    )
