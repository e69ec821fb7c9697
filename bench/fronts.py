"""The programs that time one call through each front end. `make bench` installs the packages."""

import sys
from collections.abc import Sequence
from pathlib import Path

Command = Sequence[str | Path]

HERE = Path(__file__).parent
FRONTS = ("C", "command", "Python", "R", "Octave")


def front_ends(build: Path) -> dict[str, Command]:
    """Each takes the arguments of time_call.c."""
    octave = ["octave-cli", "--no-init-file", "--no-history", "--quiet"]
    for folder in (build / "octave" / "installed").glob("lissom-*/**/"):
        if folder.name != "private":
            octave += ["--path", str(folder)]
    return {
        "C": [build / "time_call"],
        "Python": ["env", f"PYTHONPATH={build / 'wheel' / 'installed'}", sys.executable]
        + [HERE / "time_call.py"],
        "R": ["env", f"R_LIBS={build / 'r' / 'library'}", "Rscript", HERE / "time_call.R"],
        "Octave": [*octave, HERE / "time_call.m"],
    }
