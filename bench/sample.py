"""Simulates a job's data and writes it in the forms that the programs read."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from bench.jobs import Array, Source

NOISE = 0.25
GROSS_SHARE, GROSS_NOISE = 0.1, 5.0
CORRELATION = 0.6
ROWS_PER_WRITE = 100_000


@dataclass(frozen=True)
class Table:
    """The same columns as text, and as raw doubles with one column after another."""

    csv: Path
    raw: Path


def write_table(stem: Path, columns: dict[str, Array], groups: int = 0) -> Table:
    """Row i is in group i mod `groups`, which only the text spells out."""
    table = Table(stem.with_suffix(".csv"), stem.with_suffix(".raw"))
    values, names = np.array(list(columns.values())), list(columns)
    values.tofile(table.raw)
    if groups:
        values, names = np.vstack([values, np.arange(values.shape[1]) % groups]), [*names, "g"]
    row_format = ",".join(["%.9g"] * len(names)) + "\n"
    with table.csv.open("w") as file:
        file.write(",".join(names) + "\n")
        for start in range(0, values.shape[1], ROWS_PER_WRITE):
            rows = values[:, start : start + ROWS_PER_WRITE].T
            file.write(row_format * len(rows) % tuple(rows.ravel().tolist()))
    return table


def draw_noise(kind: str, random: np.random.Generator, x: Array) -> Array:
    noise = random.normal(scale=NOISE, size=len(x))
    if kind == "gross":
        return np.where(random.random(len(x)) < GROSS_SHARE, noise * GROSS_NOISE / NOISE, noise)
    if kind == "serial":
        return np.asarray(lfilter([np.sqrt(1 - CORRELATION**2)], [1, -CORRELATION], noise))
    return noise * (0.3 + 2 * x) if kind == "varying" else noise


def name_inputs(x: Array) -> dict[str, Array]:
    return {f"x{number + 1}": column for number, column in enumerate(x)}


@cache
def simulate(source: Source, rows: int, folder: Path, seed: int) -> Table:
    random = np.random.default_rng([seed, rows, *source.name.encode()])
    x = random.random((source.inputs, rows)) ** source.skew
    if source.noise == "serial":
        x.sort()
    y = source.mean(*x) + draw_noise(source.noise, random, x[0])
    return write_table(folder / f"{source.name}-{rows}", name_inputs(x) | {"y": y}, source.groups)


@cache
def new_points(source: Source, count: int, folder: Path) -> tuple[Table, Array]:
    """Where to predict, and the true mean there."""
    x = np.random.default_rng(count).random((source.inputs, count)) ** source.skew
    return write_table(folder / f"{source.name}-at-{count}", name_inputs(x)), source.mean(*x)
