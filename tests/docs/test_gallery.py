"""The gallery's script runs the commands that its page shows, and draws the page's pictures."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def run(*words):
    script = ROOT / "examples" / "gallery.py"
    done = subprocess.run([sys.executable, script, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_page_matches_the_script(tmp_path):
    page = (ROOT / "docs" / "gallery.md").read_text()
    assert run(tmp_path) == re.findall(r"^lissom .*", page, re.MULTILINE)
    pictures = set(re.findall(r"\(images/(.*?)\)", page))
    assert pictures == {path.name for path in tmp_path.glob("*.png")}
    assert all((ROOT / "docs" / "images" / name).is_file() for name in pictures)


def test_the_figures_are_drawn_from_tables_of_the_right_shape(tmp_path):
    tables = dict.fromkeys(["lidar", "fossil", "birthrate"], "x,y") | {
        "nba": "height,minutes_per_game,points_per_minute",
        "diabetes": "age,base_deficit,c_peptide",
        "beluga": "period,nursing_time",
    }
    for name, header in tables.items():
        rows = np.random.default_rng(0).uniform(1, 2, (40, header.count(",") + 1))
        np.savetxt(tmp_path / f"{name}.csv", rows, delimiter=",", header=header, comments="")
    run(tmp_path / "figures", "--paper", tmp_path)
    numbers = {path.stem.split("-")[1] for path in tmp_path.glob("figures/*.png")}
    assert numbers == set("23456789")
