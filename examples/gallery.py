#!/usr/bin/env python3
"""Draw a picture of each kind of analysis with the lissom command.

The data are simulated, or the public-domain co2, engel and nile that come with statsmodels. With
--paper it redraws Figures 2 to 9 of the StatLSSVM paper instead, from that paper's data sets.
"""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from statsmodels import datasets

Table = dict[str, ArrayLike]

GALLERY = {
    "curve": "bump.csv -x x -y y --truth truth",
    "pointwise": "bump.csv -x x -y y --interval pointwise",
    "varying": "varying.csv -x x -y y --truth truth",
    "prediction": "engel.csv --interval prediction",
    "slope": "co2.csv --deriv 1",
    "surface": "hill.csv -y y --style surface",
    "contour": "hill.csv -y y --style contour",
    "local": "nile.csv --smoother local-poly --bias undersmooth",
    "robust": "outliers.csv -x x -y y --truth truth",
    "additive": "additive.csv -y y --additive",
    "serial": "serial.csv -x t -y y --truth truth",
    "block-cv": "serial.csv -x t -y y --tune block-cv --correlation serial --truth truth",
    "loo": "serial.csv -x t -y y --tune loo --interval none --truth truth",
}

PAPER_DATA = ["lidar", "fossil", "nba", "diabetes", "beluga", "birthrate"]
NBA = "nba.csv -x minutes_per_game,height -y points_per_minute --tune loo --interval none"
BELUGA = "beluga.csv -x period -y nursing_time --interval none"
CORRECTED = "--smoother lssvm --bias double-smooth"
FIGURES = {
    "figure-2": "lidar.csv --tune cv --interval none",
    "figure-3-surface": f"{NBA} --style surface",
    "figure-3-contour": f"{NBA} --style contour",
    "figure-4": "outliers.csv -x x -y y --tune robust-cv --interval none --truth truth",
    "figure-5": f"fossil.csv {CORRECTED} --interval pointwise",
    "figure-6-simulated": f"varying.csv -x x -y y {CORRECTED} --variance varying --truth truth",
    "figure-6-lidar": f"lidar.csv {CORRECTED} --variance varying",
    "figure-7": "additive.csv -y y --additive --interval pointwise",
    "figure-8": "diabetes.csv -y log_c_peptide -x age,base_deficit --additive --interval pointwise",
    "figure-9-beluga-block-cv": f"{BELUGA} --tune block-cv",
    "figure-9-beluga-loo": f"{BELUGA} --tune loo",
    "figure-9-birthrate-block-cv": "birthrate.csv --tune block-cv --interval none",
    "figure-9-birthrate-loo": "birthrate.csv --tune loo --interval none",
}


def bump(random: np.random.Generator) -> Table:
    x = random.uniform(-2, 2, 300)
    truth = np.sin(2 * x) + 2 * np.exp(-16 * x**2)
    return {"x": x, "y": truth + random.normal(0, 0.3, x.size), "truth": truth}


def varying(random: np.random.Generator) -> Table:
    x = np.linspace(-5, 5, 300)
    return {"x": x, "y": random.normal(np.sin(x), np.sqrt(0.05 * x**2 + 0.01)), "truth": np.sin(x)}


def hill(random: np.random.Generator) -> Table:
    a, b = random.uniform(-2, 2, (2, 400))
    return {"a": a, "b": b, "y": random.normal(a * np.exp(-(a**2) - b**2), 0.05)}


def outliers(random: np.random.Generator) -> Table:
    x = random.uniform(-5, 5, 250)
    gross = random.random(x.size) < 0.35
    noise = np.where(gross, random.standard_cauchy(x.size), random.normal(0, 0.1, x.size))
    return {"x": x, "y": np.sinc(x) + noise, "truth": np.sinc(x)}


def additive(random: np.random.Generator) -> Table:
    x = random.random((12, 300))
    truth = 10 * np.sin(np.pi * x[0]) + 20 * (x[1] - 0.5) ** 2 + 10 * x[2] - 5 * x[3]
    return {f"x{j + 1}": column for j, column in enumerate(x)} | {"y": random.normal(truth)}


def serial(random: np.random.Generator) -> Table:
    t = np.arange(300)
    noise = random.normal(0, 0.25, t.size)
    for i in t[1:]:
        noise[i] += 0.7 * noise[i - 1]
    return {"t": t, "y": np.sin(t / 35) + noise, "truth": np.sin(t / 35)}


def simulated() -> dict[str, Table]:
    makers = (bump, varying, hill, outliers, additive, serial)
    return {make.__name__: make(np.random.default_rng(1)) for make in makers}


def public() -> dict[str, Table]:
    co2 = datasets.co2.load_pandas().data.loc["1996":].dropna()
    engel, nile = datasets.engel.load_pandas().data, datasets.nile.load_pandas().data
    return {
        "co2": {"year": co2.index.year + co2.index.day_of_year / 366, "CO2": co2["co2"]},
        "engel": {"income": engel["income"], "food": engel["foodexp"]},
        "nile": {"year": nile["year"], "flow": nile["volume"]},
    }


def of_the_paper(folder: Path) -> dict[str, Table]:
    tables = {}
    for name in PAPER_DATA:
        rows = np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True, deletechars="")
        tables[name] = {column: rows[column] for column in rows.dtype.names}
    tables["diabetes"]["log_c_peptide"] = np.log(tables["diabetes"]["c_peptide"])
    return tables


def write_table(path: Path, table: Table) -> None:
    rows = np.column_stack(list(table.values()))
    np.savetxt(path, rows, fmt="%.10g", delimiter=",", header=",".join(table), comments="")


def shrink(path: Path) -> None:
    """To the width of a page and a small palette."""
    picture = Image.open(path).convert("RGB")
    picture.thumbnail((900, 900), Image.Resampling.LANCZOS)
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the tables and pictures go")
    parser.add_argument(
        "--paper", type=Path, metavar="DATA", help=f"a folder with {', '.join(PAPER_DATA)} as .csv"
    )
    arguments = parser.parse_args()
    folder, paper = arguments.folder, arguments.paper
    command = shutil.which(os.environ.get("LISSOM", "lissom"))
    if command is None:
        parser.error("lissom is not on the PATH, and LISSOM does not name it")
    if paper and paper.resolve() == folder.resolve():
        parser.error("the paper's tables would be overwritten: name another folder")
    if paper and (
        missing := [name for name in PAPER_DATA if not (paper / f"{name}.csv").is_file()]
    ):
        parser.error(f"{paper} has no {missing[0]}.csv")

    folder.mkdir(parents=True, exist_ok=True)
    for name, table in (simulated() | (of_the_paper(paper) if paper else public())).items():
        write_table(folder / f"{name}.csv", table)
    for name, options in (FIGURES if paper else GALLERY).items():
        words = ["fit", *options.split(), "--plot", f"{name}.png"]
        print("lissom", *words, flush=True)
        subprocess.run(
            [Path(command).absolute(), *words], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
        if not paper:
            shrink(folder / f"{name}.png")


if __name__ == "__main__":
    main()
