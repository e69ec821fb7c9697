"""The code in README.md and docs/ works as written.

A page's `sh` blocks run in order in one scratch folder, which holds `data.csv` (columns x and y),
`examples/` and `build/lissom`. Lines that fetch, build or install Lissom are left out (see SET_UP).
A `c` block with a `main` is compiled against an installed copy, and run.
"""

import re
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SET_UP = re.compile(r"^(git|cd|make|sudo|bash \.ci/run)\b(.*\\\n)*.*", re.MULTILINE)


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def page_scripts():
    for page in PAGES:
        script = SET_UP.sub("", "".join(code_blocks(page, "sh")))
        if script.strip():
            yield pytest.param(script, id=page.name)


def c_programs():
    for page in PAGES:
        for number, block in enumerate(code_blocks(page, "c"), start=1):
            if "int main(" in block:
                yield pytest.param(block, id=f"{page.name}-{number}")


def write_data(path):
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 300)
    y = np.sin(x) + random.normal(scale=0.2, size=x.size)
    np.savetxt(path, np.column_stack([x, y]), fmt="%.6f", delimiter=",", header="x,y", comments="")


@pytest.mark.parametrize("script", list(page_scripts()))
def test_shell_blocks_run(shell, prefix, tmp_path, script):
    write_data(tmp_path / "data.csv")
    (tmp_path / "build").symlink_to(prefix / "bin")
    shell(script)


@pytest.mark.parametrize("program", list(c_programs()))
def test_c_programs_run(shell, tmp_path, program):
    (tmp_path / "main.c").write_text(program)
    shell("cc -Wall -Wextra -Werror main.c $(pkg-config --cflags --libs lissom) -lm -o main")
    shell("./main")
