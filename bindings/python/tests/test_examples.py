"""The Python blocks of each page run in order, in a folder that holds data.csv."""

import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).resolve().parents[3]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/dask.md"])
def test_python_blocks_run(page, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.csv", np.transpose(sample), delimiter=",", header="x,y", comments="")
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    exec("".join(blocks), {})
    pyplot.close("all")
