"""Coverage, width and error of the default 95% band in simulation, beside mgcv's."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterable
from multiprocessing import Pool
from pathlib import Path

import numpy as np

from bench.library import fit
from bench.settings import CURVES, HELD_OUT, NOISES, Array, Setting

Draw = tuple[Array, Array, Array, Array]


def groups(held_out: bool) -> dict[str, list[Setting]]:
    """Each group is one row of the table: the same problem on every curve of one half."""
    chosen = [name for name in CURVES if (name in HELD_OUT) == held_out]
    curves = [name for name in chosen if CURVES[name].__code__.co_argcount == 1]
    sizes = {f"{n} rows": [Setting(c, n) for c in curves] for n in (30, 200, 2000, 100_000)}
    noises = {
        f"noise {noise}": [Setting(c, 300, noise=noise) for c in curves]
        for noise in NOISES
        if noise != "normal"
    }
    return sizes | noises | {
        "low noise": [Setting(c, sigma=0.05) for c in curves],
        "high noise": [Setting(c, sigma=1) for c in curves],
        "skewed design": [Setting(c, design="skewed") for c in curves],
        "several inputs": [Setting(c, 400) for c in chosen if c not in curves],
    }  # fmt: skip


def score(truth: Array, centre: Array, lower: Array, upper: Array) -> list[float]:
    held = np.all((lower <= truth) & (truth <= upper))
    return [float(held), float(np.mean(upper - lower)), float(np.mean((centre - truth) ** 2))]


def score_lissom(draws: Iterable[Draw]) -> Array:
    curves = ((truth, fit(x, y, threads=1).curve(at, threads=1)) for x, y, at, truth in draws)
    scores = [score(t, c["fit"], c["lower"], c["upper"]) for t, c in curves]
    return np.array(np.mean(scores, axis=0))


def write_samples(path: Path, tables: list[Array], names: list[str]) -> None:
    rows = np.vstack([np.c_[np.full(len(table), k), table] for k, table in enumerate(tables)])
    np.savetxt(path, rows, "%.10g", ",", header=",".join(["sample", *names]), comments="")


def score_mgcv(draws: list[Draw]) -> Array:
    names = [f"x{j + 1}" for j in range(draws[0][0].shape[1])]
    with tempfile.TemporaryDirectory() as folder:
        data, at, out = (Path(folder, name) for name in ("data", "at", "out"))
        write_samples(data, [np.c_[draw[0], draw[1]] for draw in draws], [*names, "y"])
        write_samples(at, [draw[2] for draw in draws], names)
        script = Path(__file__).with_name("mgcv_bands.R")
        subprocess.run(
            ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", script, data, at, out], check=True
        )
        bands = np.loadtxt(out, delimiter=",", skiprows=1).reshape(len(draws), -1, 2)
    scores = [
        score(draw[3], band[:, 0], band[:, 0] - band[:, 1], band[:, 0] + band[:, 1])
        for draw, band in zip(draws, bands, strict=True)
    ]
    return np.array(np.mean(scores, axis=0))


def measure(setting: Setting, samples: int, alone: bool) -> Array:
    """Coverage, width and error, for Lissom and then, unless `alone`, mgcv on the same samples."""
    draws = [setting.draw(k) for k in range(samples if setting.rows < 10_000 else samples // 4)]
    return np.array([score_lissom(draws)] + ([] if alone else [score_mgcv(draws)]))


def compare(found: Array) -> list[str]:
    """Lissom's own width and error or, if mgcv was run, its coverage and the ratios to it."""
    means = np.exp(np.log(found[:, :, 1:]).mean(axis=0))
    if len(means) == 1:
        return [f"{means[0, 0]:.3f}", f"{means[0, 1]:.2g}"]
    return [f"{value:.2f}" for value in (found[:, 1, 0].mean(), *(means[0] / means[1]))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.coverage", description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="run only the groups whose names have one of these"
    )
    parser.add_argument("--samples", type=int, default=100, help="for each curve")
    parser.add_argument(
        "--development", action="store_true", help="use the other half of the curves"
    )
    parser.add_argument("--alone", action="store_true", help="leave out mgcv, which is slow")
    arguments = parser.parse_args()

    beside = ["mgcv's coverage", "Width / mgcv's", "Error / mgcv's"]
    names = ["Width", "Error"] if arguments.alone else beside
    print("| Problem | Coverage | Worst curve |", " | ".join(names), "|")
    print("|---|--:|---|" + "--:|" * len(names))
    with Pool() as pool:
        for name, settings in groups(not arguments.development).items():
            if arguments.words and not set(arguments.words) & set(name.split()):
                continue
            tasks = [(setting, arguments.samples, arguments.alone) for setting in settings]
            found = np.array(pool.starmap(measure, tasks, 1))
            held = found[:, 0, 0]
            worst = f"{held.min():.2f} ({settings[int(held.argmin())].curve})"
            cells = [name, f"{held.mean():.2f}", worst, *compare(found)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
