"""Usage: time_call.py TASK INPUTS GROUPS DATA AT BUDGET [OPTION VALUE]...

Times a task through the Python package, as time_call.c does through the library.
"""

import sys
import tempfile
import time
from typing import Any

import numpy as np
import pandas as pd
from lissom import Smoother, load


def main(
    task: str, inputs: str, groups: str, data_path: str, at_path: str, budget: str, *pairs: str
) -> None:
    data = np.fromfile(data_path).reshape(int(inputs) + 1, -1)
    x, y, at = data[:-1].T, data[-1], np.fromfile(at_path).reshape(int(inputs), -1).T
    names = [name.replace("-", "_") for name in pairs[::2]]
    band_options: dict[str, Any] = dict(zip(names, pairs[1::2], strict=True))
    fit_options = {n: band_options.pop(n) for n in Smoother().get_params() if n in band_options}
    if int(groups):
        x, at = (pd.DataFrame(table).add_prefix("x") for table in (x, at))
        x["g"], fit_options["by"] = np.arange(len(x)) % int(groups), "g"
    fitted = Smoother(**fit_options).fit(x, y)

    with tempfile.NamedTemporaryFile() as saved:
        deadline = time.perf_counter() + float(budget)
        while True:
            start = time.perf_counter()
            model = Smoother(**fit_options).fit(x, y) if task == "fit" else fitted
            if task == "reload":
                fitted.save(saved.name)
                model = load(saved.name)
            model.band(at, **band_options)
            print(f"{time.perf_counter() - start:.9f}")
            if time.perf_counter() >= deadline:
                return


if __name__ == "__main__":
    main(*sys.argv[1:])
