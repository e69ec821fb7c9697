"""Usage: time_call.py INPUTS DATA AT BUDGET [OPTION VALUE]...

Times a fit and its band through the Python package, as time_call.c does through the library.
"""

import sys
import time
from typing import Any

import numpy as np
from lissom import Smoother


def main(inputs: str, data_path: str, at_path: str, budget: str, *pairs: str) -> None:
    data = np.fromfile(data_path).reshape(int(inputs) + 1, -1)
    at = np.fromfile(at_path).reshape(int(inputs), -1).T
    names = [name.replace("-", "_") for name in pairs[::2]]
    band_options: dict[str, Any] = dict(zip(names, pairs[1::2], strict=True))
    fit_options = {n: band_options.pop(n) for n in Smoother().get_params() if n in band_options}

    deadline = time.perf_counter() + float(budget)
    while True:
        start = time.perf_counter()
        Smoother(**fit_options).fit(data[:-1].T, data[-1]).band(at, **band_options)
        print(f"{time.perf_counter() - start:.9f}")
        if time.perf_counter() >= deadline:
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
